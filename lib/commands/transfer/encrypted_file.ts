/** A parcel in a file: in age's format, one line with its label, and then its pack. */

import { Decrypter, Encrypter } from "age-encryption";
import { messageOf, StewardError, UsageError } from "../../base/errors.ts";
import { dirname } from "../../base/files/quick_path.ts";
import { lstat, readText } from "../../base/files/read.ts";
import { removeTree, writeAll } from "../../base/files/write.ts";
import { probeSync } from "../../base/probe.ts";
import { splitLines } from "../../base/text/format.ts";
import { ChannelClosedError, encodeMessage, MessageReader } from "./channel.ts";
import { type ParcelLabel, parseLabel, requireWithinLimits } from "./parcel.ts";

/** A passphrase, or else age keys: public ones to encrypt, and secret ones to decrypt. */
export interface FileKey {
  passphrase?: string;
  keys?: string[];
}

const NO_PARCEL = "it is not a file that steward send wrote";
const AGE_HEADER = "age-encryption.org/v1\n";

/** Deriving the key takes 128 MB of memory. Age's usual 18 would take twice that. */
const SCRYPT_WORK_FACTOR = 17;

const partialOf = (path: string): string => `${path}.partial`;

/** What {@linkcode writeParcelFile} may write. */
export function grantsForFile(path: string): string[] {
  return [path, partialOf(path)];
}

/** How a file is encrypted. Undefined if it is not in age's format. */
function readEncryption(path: string): "passphrase" | "key" | undefined {
  using file = Deno.openSync(path);
  const start = new Uint8Array(64);
  const text = new TextDecoder().decode(start.subarray(0, file.readSync(start) ?? 0));
  if (!text.startsWith(AGE_HEADER)) return undefined;
  return text.startsWith(`${AGE_HEADER}-> scrypt `) ? "passphrase" : "key";
}

/** Throws unless a parcel can go there. Gives whether it would replace an encrypted file. */
export function checkDestination(path: string, recipients: readonly string[]): boolean {
  for (const key of recipients) {
    if (probeSync(() => new Encrypter().addRecipient(key)).ok) continue;
    throw new UsageError(
      "Cannot encrypt: a recipient is not an age public key",
      'One begins with "age1". age-keygen makes a pair.',
    );
  }
  if (!lstat(dirname(path))) throw new StewardError(`there is no folder "${dirname(path)}"`);
  const info = lstat(path);
  if (!info || (info.isFile && (info.size === 0 || readEncryption(path)))) {
    return Boolean(info?.size);
  }
  throw new StewardError(`"${path}" exists, and Steward did not write it`, {
    fix: "Name another file.",
  });
}

/** The file appears whole or not at all. Gives its size. */
export async function writeParcelFile(
  path: string,
  { passphrase, keys = [] }: FileKey,
  label: ParcelLabel,
  pack: AsyncIterable<Uint8Array>,
): Promise<number> {
  const encrypter = new Encrypter();
  encrypter.setScryptWorkFactor(SCRYPT_WORK_FACTOR);
  if (passphrase !== undefined) encrypter.setPassphrase(passphrase);
  for (const key of keys) encrypter.addRecipient(key);
  async function* plain(): AsyncGenerator<Uint8Array> {
    yield encodeMessage("parcel", { label });
    yield* pack;
  }
  const partial = partialOf(path);
  removeTree(partial);
  try {
    {
      using file = Deno.openSync(partial, { write: true, createNew: true, mode: 0o600 });
      for await (const chunk of await encrypter.encrypt(ReadableStream.from(plain()))) {
        writeAll(file, chunk);
      }
      file.syncSync();
    }
    Deno.renameSync(partial, path);
    return Deno.statSync(path).size;
  } finally {
    removeTree(partial);
  }
}

/** Throws unless the file could be a parcel. Gives what opens it. */
export function checkSource(path: string): "passphrase" | "key" {
  const info = probeSync(() => Deno.statSync(path));
  if (!info.ok || !info.value.isFile) {
    throw new UsageError(
      `Cannot receive "${path}": there is no such file`,
      "Name a file that steward send wrote, or a session on another machine as HOST:NAME.",
    );
  }
  requireWithinLimits({ size: info.value.size, files: 0 });
  const encryption = readEncryption(path);
  if (encryption) return encryption;
  throw new StewardError(NO_PARCEL);
}

/** The secret keys in a file that `age-keygen` wrote. */
export function readIdentities(path: string | undefined): string[] {
  if (path === undefined) {
    throw new StewardError("it is encrypted to an age key", {
      fix: "Name the file that has the secret key, with --identity PATH.",
    });
  }
  const keys = splitLines(readText(path) ?? "").map((line) => line.trim())
    .filter((line) => line.startsWith("AGE-SECRET-KEY-"));
  if (keys.length > 0) return keys;
  throw new UsageError(`Cannot find a secret age key in "${path}"`, "Name a file from age-keygen.");
}

/** Only the end of the pack shows that the file is whole: until then, nothing may come of it. */
export async function openParcelFile(
  path: string,
  { passphrase, keys = [] }: FileKey,
): Promise<{ label: ParcelLabel; pack: AsyncIterable<Uint8Array> }> {
  const decrypter = new Decrypter();
  if (passphrase !== undefined) decrypter.addPassphrase(passphrase);
  for (const key of keys) decrypter.addIdentity(key);
  async function* plain(): AsyncGenerator<Uint8Array> {
    try {
      yield* await decrypter.decrypt(Deno.openSync(path).readable);
    } catch (error) {
      const what = passphrase === undefined ? "key" : "passphrase";
      throw /no identity matched/.test(messageOf(error))
        ? new StewardError(`the ${what} is wrong`, { fix: "Nothing was changed." })
        : new StewardError("the file is cut short or has been altered", {
          fix: "Nothing was changed. Copy it again, or send it again.",
        });
    }
  }
  const reader = new MessageReader(plain());
  const message = await reader.receive("parcel").catch((error) => {
    throw error instanceof ChannelClosedError ? new StewardError(NO_PARCEL) : error;
  });
  return { label: parseLabel(message.label), pack: reader.rest() };
}
