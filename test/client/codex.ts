// The real Codex CLI, in a scratch world.

import assert from "node:assert/strict";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { backgroundDone } from "../support/hooks.ts";
import { copyProject } from "../support/project.ts";
import { PROJECT, write } from "../support/world.ts";
import { ResponsesApi } from "./responses.ts";

/** The native program that npm chose for this system: `deno task test:client` installs it. */
function findCodex() {
  const scope = join(PROJECT, ".cache", "client", "node_modules", "@openai");
  const { name } = [...Deno.readDirSync(scope)].find(({ name }) => name !== "codex");
  const [target] = Deno.readDirSync(join(scope, name, "vendor"));
  return join(scope, name, "vendor", target.name, "bin", "codex");
}

export class Codex {
  api = new ResponsesApi();
  program = findCodex();

  /** Codex with the plugin installed from a local marketplace. */
  static async withSteward(world) {
    const codex = new Codex(world);
    await codex.run(["plugin", "marketplace", "add", copyProject(join(world.home, "plugin"))]);
    await codex.run(["plugin", "add", "steward@steward"]);
    return codex;
  }

  constructor(world) {
    this.world = world;
    world.defer(() => this.api.close());
    world.defer(() => backgroundDone(world));
    // Whatever else it would fetch goes to the mock too, which refuses it.
    this.env = { MOCK_KEY: "dummy", HTTPS_PROXY: this.api.url, NO_PROXY: "127.0.0.1" };
    write(
      join(world.home, ".codex", "config.toml"),
      `model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${this.api.url}/v1"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
    );
  }

  /** Starts `codex ...args`. Gives `{ child, finished }`. */
  start(args, cwd) {
    return this.world.spawn(this.program, args, { cwd, env: this.env });
  }

  /** Runs it to its end, which must be a success. Gives what it printed. */
  async run(args, cwd) {
    const { code, stdout, stderr } = await this.start(args, cwd).finished;
    assert.equal(code, 0, `codex ${args.join(" ")}: ${stdout}${stderr}`);
    return stdout;
  }

  /** One headless turn, in which the model gives these replies. Gives the session's id. */
  async prompt(cwd, text, { replies = [], args = [] } = {}) {
    this.api.script = [...replies];
    // A user trusts the plugin's hooks once, in the terminal.
    const all = ["exec", "--json", "--dangerously-bypass-hook-trust", ...args, text];
    const printed = await this.run(all, cwd);
    assert.deepEqual(this.api.script, [], "Codex did not ask for every reply");
    return JSON.parse(printed.split("\n")[0]).thread_id;
  }

  /** Gives `use` a way to call Codex's app server, as its terminal does. Gives all that it said. */
  async serve(use) {
    const child = new Deno.Command(this.program, {
      args: ["app-server"],
      clearEnv: true,
      cwd: this.world.home,
      env: { ...this.world.env, ...this.env },
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
    const input = child.stdin.getWriter();
    const lines = createInterface({ input: Readable.fromWeb(child.stdout) })
      [Symbol.asyncIterator]();
    const said = [];
    const call = async (method, params) => {
      const id = said.length;
      await input.write(new TextEncoder().encode(`${JSON.stringify({ id, method, params })}\n`));
      do said.push(JSON.parse((await lines.next()).value)); while (said.at(-1).id !== id);
      assert.equal(said.at(-1).error, undefined);
      return said.at(-1).result;
    };
    try {
      const capabilities = { experimentalApi: true };
      await call("initialize", { clientInfo: { name: "test", version: "1" }, capabilities });
      await use(call);
    } finally {
      await input.close();
      await child.status;
    }
    return said;
  }

  /** Takes back a session's last turn, as Esc Esc does. */
  revert(threadId) {
    return this.serve(async (call) => {
      await call("thread/resume", { threadId });
      const { data: [last] } = await call("thread/turns/list", { threadId, sortDirection: "desc" });
      await call("thread/revert", { threadId, beforeTurnId: last.id });
    });
  }
}
