/** Messages and packs over a pair of byte streams. A message is a marked line of JSON. */

import { StewardError } from "../../base/errors.ts";
import { concatBytes } from "../../base/files/read.ts";
import { asText, type JsonObject, parseObject } from "../../base/json.ts";

/** A shell's profile may print anything, so only what follows this on a line is a message. */
const MARK = "steward-transfer ";

const MAX_LINE_BYTES = 16_000_000;
const MOST_NOISE = 20;

/** The other side has gone. */
export class ChannelClosedError extends StewardError {
  constructor() {
    super("the connection was lost", { fix: "Nothing is lost on either side. Run this again." });
  }
}

/** A failure that the other side has reported. */
export class RemoteError extends StewardError {}

export function encodeMessage(type: string, fields: object = {}): Uint8Array {
  return new TextEncoder().encode(`${MARK}${JSON.stringify({ type, ...fields })}\n`);
}

/** The reading half. */
export class MessageReader {
  /** The last lines that were no messages. */
  readonly noise: string[] = [];
  readonly #chunks: AsyncIterator<Uint8Array>;
  #held: Uint8Array = new Uint8Array();

  constructor(input: AsyncIterable<Uint8Array>) {
    this.#chunks = input[Symbol.asyncIterator]();
  }

  /** The next message, which must have one of these types. */
  async receive(...types: string[]): Promise<JsonObject> {
    for (;;) {
      const line = await this.#readLine();
      const at = line.indexOf(MARK);
      const message = at < 0 ? undefined : parseObject(line.slice(at + MARK.length));
      if (!message) {
        if (this.noise.push(line) > MOST_NOISE) this.noise.shift();
      } else if (message.type === "error") {
        throw new RemoteError(asText(message.message) ?? "it failed", { fix: asText(message.fix) });
      } else if (types.includes(asText(message.type) ?? "")) return message;
      else throw new StewardError(`expected ${types.join(" or ")} from the other side`);
    }
  }

  /** The bytes that {@linkcode Channel.sendBytes} sends. */
  async *receiveBytes(): AsyncGenerator<Uint8Array> {
    for (let left; (left = Number((await this.receive("bytes")).size)) > 0;) {
      while (left > 0) {
        const chunk = await this.#take(left);
        if (!chunk) throw new ChannelClosedError();
        left -= chunk.length;
        yield chunk;
      }
    }
  }

  /** All that follows, to the end of the input. */
  async *rest(): AsyncGenerator<Uint8Array> {
    for (let chunk; (chunk = await this.#take(Infinity));) yield chunk;
  }

  async #fill(): Promise<boolean> {
    while (this.#held.length === 0) {
      const next = await this.#chunks.next();
      if (next.done) return false;
      this.#held = next.value;
    }
    return true;
  }

  async #take(most: number): Promise<Uint8Array | undefined> {
    if (!await this.#fill()) return undefined;
    const chunk = this.#held.subarray(0, most);
    this.#held = this.#held.subarray(chunk.length);
    return chunk;
  }

  async #readLine(): Promise<string> {
    const parts: Uint8Array[] = [];
    for (let size = 0; size <= MAX_LINE_BYTES;) {
      const part = await this.#fill() && await this.#take(this.#held.indexOf(0x0a) + 1 || Infinity);
      if (!part) throw new ChannelClosedError();
      parts.push(part);
      size += part.length;
      if (part.at(-1) === 0x0a) return new TextDecoder().decode(concatBytes(parts)).trim();
    }
    throw new StewardError("what came is not from Steward");
  }
}

/** Both halves. */
export class Channel extends MessageReader {
  /** How many bytes this side has written. */
  sent = 0;
  readonly #output: Pick<WritableStreamDefaultWriter<Uint8Array>, "write">;

  constructor(
    input: AsyncIterable<Uint8Array>,
    output: Pick<WritableStreamDefaultWriter<Uint8Array>, "write">,
  ) {
    super(input);
    this.#output = output;
  }

  send(type: string, fields?: object): Promise<void> {
    return this.#write(encodeMessage(type, fields));
  }

  async sendBytes(chunks: AsyncIterable<Uint8Array>): Promise<void> {
    for await (const chunk of chunks) {
      if (chunk.length === 0) continue;
      await this.#write(concatBytes([encodeMessage("bytes", { size: chunk.length }), chunk]));
    }
    await this.send("bytes", { size: 0 });
  }

  async #write(bytes: Uint8Array): Promise<void> {
    try {
      await this.#output.write(bytes);
      this.sent += bytes.length;
    } catch {
      // If the other side said why it stopped reading, this throws that.
      await this.receive();
    }
  }
}
