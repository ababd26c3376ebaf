// A scripted Messages API on loopback, for the real client to talk to.

/** A reply that calls a tool. */
export const call = (name, input) => ({ tool: { name, input } });

export const bash = (command) => call("Bash", { command });

export class MessagesApi {
  /** The bodies of the conversation's requests. Titles and summaries are left out. */
  requests = [];
  /** Replies still to give: `{ text?, tool?, tokens? }`. After the last, every reply is "Done." */
  script = [];
  /** Awaited before each reply, in place of the time that a model takes. */
  thinking = async () => {};
  #server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => this.#answer(request),
  );
  #replies = 0;

  get url() {
    return `http://127.0.0.1:${this.#server.addr.port}`;
  }

  close() {
    return this.#server.shutdown();
  }

  /** All the text in the messages of the latest request. */
  get heard() {
    return textOf(this.requests.at(-1)?.messages ?? []);
  }

  /** What the latest request says of each tool call so far: `{ text, failed }`. */
  get toolResults() {
    return this.requests.at(-1).messages
      .flatMap(({ content }) => Array.isArray(content) ? content : [])
      .filter(({ type }) => type === "tool_result")
      .map(({ content, is_error }) => ({ text: textOf(content), failed: is_error === true }));
  }

  async #answer(request) {
    if (new URL(request.url).pathname !== "/v1/messages") {
      return new Response(null, { status: 404 });
    }
    const body = await request.json();
    if (!body.tools?.length) return this.#stream(body, { text: "A title" });
    if (textOf(body.messages.slice(-2)).includes("detailed summary")) {
      return this.#stream(body, { text: "<summary>The work so far.</summary>" });
    }
    this.requests.push(body);
    await this.thinking();
    return this.#stream(body, this.script.shift() ?? {});
  }

  #stream({ model }, { text = "Done.", tool, tokens = 20_000 }) {
    const number = ++this.#replies;
    const usage = { input_tokens: 10, cache_read_input_tokens: tokens - 10, output_tokens: 5 };
    const message = { id: `msg_${number}`, type: "message", role: "assistant", model, usage };
    const [block, delta] = tool
      ? [
        { type: "tool_use", id: `toolu_${number}`, name: tool.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(tool.input) },
      ]
      : [{ type: "text", text: "" }, { type: "text_delta", text }];
    const events = [
      { type: "message_start", message: { ...message, content: [] } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
    return new Response(
      events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""),
      { headers: { "content-type": "text/event-stream" } },
    );
  }
}

function textOf(content) {
  if (typeof content === "string") return content;
  return content.map((part) => part.text ?? textOf(part.content ?? "")).join("\n");
}
