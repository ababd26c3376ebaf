// An interactive client, under a tmux server of its own.

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readRegistry } from "../../lib/adapters/agents/claude/registry.ts";
import { readProcessTable } from "../../lib/base/process/table.ts";

const PATIENCE = 60_000;
let started = 0;

export class Terminal {
  /** Starts `claude ...args` in `cwd`, and waits for its prompt. */
  static async open(client, cwd, args = []) {
    const terminal = new Terminal(client);
    client.trust(cwd);
    await terminal.start(cwd, [client.program, "--permission-mode", "manual", ...args]);
    await terminal.until("the prompt", () => terminal.#entry()?.status === "idle");
    return terminal;
  }

  constructor(client) {
    this.client = client;
    this.socket = join(client.world.root, `tmux-${++started}`);
  }

  /** Starts any program on this terminal. */
  async start(cwd, command) {
    const size = ["-x", "160", "-y", "60"];
    const session = ["new-session", "-d", "-P", "-F", "#{pane_pid}", "-c", cwd, ...size];
    this.pid = Number((await this.#tmux(...session, ...command)).stdout);
    this.client.world.defer(() => this.#close());
  }

  async press(...keys) {
    await this.#tmux("send-keys", ...keys);
  }

  /** Types a prompt, and waits until the model has given these replies and one more. */
  async say(text, replies = []) {
    const { api } = this.client;
    const expected = api.requests.length + replies.length + 1;
    api.script = [...replies];
    await this.type(text);
    await this.until(
      `the end of the turn "${text}"`,
      () => api.requests.length >= expected && this.#entry()?.status === "idle",
    );
  }

  async clear() {
    const { sessionId } = this.#entry();
    await this.type("/clear");
    await this.until("a new session", () => {
      const now = this.#entry();
      return now?.status === "idle" && now.sessionId !== sessionId;
    });
  }

  async compact() {
    await this.type("/compact");
    await this.untilShown(/Compacted/);
  }

  async type(text) {
    await this.#tmux("send-keys", "-l", text);
    // Keys that arrive together with the text are taken for a paste.
    await this.until(
      "the typed text",
      async () => (await this.screen()).includes(`❯\u00a0${text}`),
    );
    await this.#tmux("send-keys", "Enter");
  }

  /** Says yes to the question on the screen, which ignores keys just after it appears. */
  agree(hasHappened) {
    return this.until("what was agreed to", async () => {
      await this.#tmux("send-keys", "Enter");
      return hasHappened();
    });
  }

  async screen() {
    return (await this.#tmux("capture-pane", "-p")).stdout;
  }

  untilShown(pattern) {
    return this.until(String(pattern), async () => pattern.test(await this.screen()));
  }

  /** The server ends with its only program. */
  async isRunning() {
    return (await this.#tmux("has-session")).code === 0;
  }

  async until(what, holds) {
    for (const end = Date.now() + PATIENCE; !await holds(); await sleep(50)) {
      if (Date.now() > end) assert.fail(`Waited in vain for ${what}:\n${await this.screen()}`);
    }
  }

  /** What the client says of itself in the live registry. */
  #entry() {
    return readRegistry(this.client.world.places).find(({ pid }) => pid === this.pid);
  }

  #tmux(...args) {
    const env = { ...this.client.env, TERM: "xterm-256color" };
    const own = ["-u", "-f", "/dev/null", "-S", this.socket];
    return this.client.world.spawn("tmux", [...own, ...args], { env }).finished;
  }

  async #close() {
    await this.#tmux("kill-server");
    // The client writes to its home as it ends.
    await this.until("the client's end", async () => !(await readProcessTable()).has(this.pid));
  }
}
