// The real Claude Code client, in a scratch world, with Steward installed as its users install it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { backgroundDone } from "../support/hooks.ts";
import { copyProject } from "../support/project.ts";
import { PROJECT, write } from "../support/world.ts";
import { MessagesApi } from "./api.ts";

const KEY = "sk-ant-dummy-key-for-the-mock-on-loopback";

/** The native program that npm chose for this system: `deno task test:client` installs it. */
function findClient() {
  const scope = join(PROJECT, ".cache", "client", "node_modules", "@anthropic-ai");
  const { name } = [...Deno.readDirSync(scope)].find(({ name }) => name !== "claude-code");
  return join(scope, name, "claude");
}

export class Client {
  api = new MessagesApi();
  program = findClient();

  /** A client with the plugin installed from a local marketplace. */
  static async withSteward(world) {
    const client = new Client(world);
    client.plugin = copyProject(join(world.home, "steward"));
    await client.run(["plugin", "marketplace", "add", client.plugin]);
    await client.run(["plugin", "install", "steward@steward"]);
    return client;
  }

  constructor(world) {
    this.world = world;
    world.defer(() => this.api.close());
    world.defer(() => backgroundDone(world));
    const temporary = join(world.root, "tmp");
    Deno.mkdirSync(temporary);
    this.env = {
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_BASE_URL: this.api.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
      CLAUDE_CODE_MAX_RETRIES: "1",
      CLAUDE_CODE_TMPDIR: temporary,
      TMPDIR: temporary,
      XDG_RUNTIME_DIR: temporary,
    };
  }

  /** Runs `claude ...args` to its end. Gives `{ code, stdout, stderr }`. */
  tryRun(args, { cwd, env } = {}) {
    return this.world.spawn(this.program, args, { cwd, env: { ...this.env, ...env } }).finished;
  }

  /** The same, for a run that must succeed. Gives what it printed. */
  async run(args, options) {
    const { code, stdout, stderr } = await this.tryRun(args, options);
    assert.equal(code, 0, `claude ${args.join(" ")}: ${stdout}${stderr}`);
    return stdout;
  }

  /** One headless turn, in which the model gives these replies. Gives the client's result. */
  async prompt(cwd, text, { replies = [], args = [], env } = {}) {
    this.api.script = [...replies];
    const all = ["-p", text, "--output-format", "json", "--permission-mode", "manual", ...args];
    const result = JSON.parse(await this.run(all, { cwd, env }));
    assert.deepEqual(this.api.script, [], "the client did not ask for every reply");
    return result;
  }

  /** Answers in advance what an interactive client asks when it first starts in `cwd`. */
  trust(cwd) {
    const path = join(this.world.places.config, ".claude.json");
    write(
      path,
      JSON.stringify({
        ...JSON.parse(Deno.readTextFileSync(path)),
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY.slice(-20)] },
        projects: { [cwd]: { hasTrustDialogAccepted: true } },
      }),
    );
  }
}
