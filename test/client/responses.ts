// A scripted Responses API on loopback, for the real Codex to talk to.

/** A reply that runs JavaScript, which is how Codex's models call their tools. */
const script = (input) => ({ item: { type: "custom_tool_call", name: "exec", input } });

export const shell = (cmd, options) =>
  script(`text(await tools.exec_command(${JSON.stringify({ cmd, ...options })}));`);

export const addFile = (path, line) =>
  script(
    `text(await tools.apply_patch(${
      JSON.stringify(`*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\n`)
    }));`,
  );

export class ResponsesApi {
  /** The bodies of the requests. */
  requests = [];
  /** Replies still to give: `{ text?, item?, tokens?, refusal?, status? }`. After the last, "Done." */
  script = [];
  /** Awaited before each reply, in place of the time that a model takes. */
  thinking = async () => {};
  #server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => this.#answer(request),
  );

  get url() {
    return `http://127.0.0.1:${this.#server.addr.port}`;
  }

  close() {
    return this.#server.shutdown();
  }

  /** All the text in the latest request. */
  get heard() {
    return textOf(this.requests.at(-1)?.input ?? []);
  }

  async #answer(request) {
    if (request.method !== "POST" || !request.url.endsWith("/v1/responses")) {
      return new Response(null, { status: 404 });
    }
    const number = this.requests.push(await request.json());
    await this.thinking();
    const { text = "Done.", item, tokens = 20_000, refusal, status = 429 } = this.script.shift() ??
      {};
    if (refusal) return Response.json({ error: refusal }, { status });
    const id = `resp_${number}`;
    const content = [{ type: "output_text", text }];
    const usage = { input_tokens: tokens - 100, output_tokens: 100, total_tokens: tokens };
    const events = [
      { type: "response.created", response: { id } },
      {
        type: "response.output_item.done",
        item: item
          ? { ...item, call_id: `call_${number}` }
          : { type: "message", id: `msg_${number}`, role: "assistant", content },
      },
      { type: "response.completed", response: { id, usage } },
    ];
    return new Response(
      events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""),
      { headers: { "content-type": "text/event-stream" } },
    );
  }
}

function textOf(content) {
  if (typeof content === "string") return content;
  return content.map((part) => part.text ?? textOf(part.content ?? part.output ?? "")).join("\n");
}
