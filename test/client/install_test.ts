// The README's way to install, as written, and then the real agents on that installation.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { launcherFlags } from "../../tools/project.ts";
import { read } from "../snapshot/support.ts";
import { backgroundDone } from "../support/hooks.ts";
import { copyProject } from "../support/project.ts";
import { PROGRAM_FOLDERS } from "../support/isolate.ts";
import { findProgram, PROJECT, walk, World, write } from "../support/world.ts";
import { bash } from "./api.ts";
import { Client } from "./client.ts";
import { Codex } from "./codex.ts";
import { shell as codexShell } from "./responses.ts";
import { Terminal } from "./terminal.ts";

const README_LINES = /^## Install\n.*?^```sh\n(.*?)\n```/ms.exec(
  read(join(PROJECT, "README.md")),
)[1]
  .split("\n");

/** A folder of links to every program on the tests' PATH but these. */
function pathWithout(world, names) {
  const folder = Deno.makeTempDirSync({ dir: world.root });
  for (const from of [world.bin, ...PROGRAM_FOLDERS].filter((path) => existsSync(path))) {
    for (const { name } of Deno.readDirSync(from)) {
      const link = join(folder, name);
      if (names.includes(name) || !existsSync(join(from, name)) || existsSync(link)) continue;
      Deno.symlinkSync(join(from, name), link);
    }
  }
  return folder;
}

Deno.test("installed as the README says, Steward sweeps, recovers, updates and leaves", async (t) => {
  await using world = new World({ homeName: "my 홈" });
  const client = new Client(world);
  const codex = new Codex(world);
  const others = ["deno", "steward", "claude", "codex"];
  const withNode = pathWithout(world, others);
  const bare = pathWithout(world, [...others, "node", "npm", "npx"]);
  Deno.mkdirSync(world.bin);
  Deno.symlinkSync(client.program, join(world.bin, "claude"));
  Deno.symlinkSync(codex.program, join(world.bin, "codex"));

  const prefix = join(world.home, "npm");
  const steward = join(prefix, "bin", "steward");
  const shell = {
    PATH: [dirname(steward), world.bin, withNode].join(delimiter),
    ...client.env,
    ...codex.env,
  };
  const succeed = async (program, args, options) => {
    const { code, stdout, stderr } = await world.spawn(program, args, options).finished;
    assert.equal(code, 0, `${args.join(" ")}: ${stdout}${stderr}`);
    return stdout;
  };
  const json = async (args, options) =>
    JSON.parse(await succeed(steward, [...args, "--json"], options));
  // A new prefix would hide the machine's own settings, such as its certificates.
  const machine = (await succeed("npm", ["config", "get", "globalconfig"])).trim();
  const npm = { PATH: shell.PATH, npm_config_prefix: prefix, npm_config_globalconfig: machine };
  if (world.env.STEWARD_TEST_NPM_REGISTRY) {
    npm.npm_config_registry = world.env.STEWARD_TEST_NPM_REGISTRY;
  }
  const clone = copyProject(join(world.root, "clone"));
  const tarball = join(world.root, "steward.tgz");
  const repo = world.repo("app", { files: { "deno.json": "{broken", "package.json": "{broken" } });
  const worktree = world.worktree(repo, "one");
  // Each step builds on the one before.
  const step = async (name, fn) => assert.ok(await t.step(name, fn));

  await step("the first command needs only Node, and the clone can then go", async () => {
    assert.equal(README_LINES.length, 2);
    await succeed("sh", ["-c", README_LINES[0]], { cwd: clone, env: npm });
    const built = [...walk(join(clone, "dist"))];
    assert.equal(built.length, 1);
    Deno.renameSync(built[0], tarball);
    Deno.removeSync(clone, { recursive: true });
    Deno.removeSync(join(world.home, ".npm", "_npx"), { recursive: true });
    // From here on Deno has no cache, and nowhere to fetch a package from.
    world.env.DENO_DIR = join(world.root, "deno-cache");
    world.env.NPM_CONFIG_REGISTRY = client.api.url;
  });

  await step("the second asks on a terminal, and sets up both agents", async () => {
    // Both have it already, from a checkout that has since gone.
    const old = copyProject(join(world.root, "old"));
    for (const [agent, verb] of [[client, "install"], [codex, "add"]]) {
      await agent.run(["plugin", "marketplace", "add", old]);
      await agent.run(["plugin", verb, "steward@steward"]);
    }
    Deno.removeSync(old, { recursive: true });

    const terminal = new Terminal(client);
    await terminal.start(world.home, [
      findProgram("env"),
      `PATH=${shell.PATH}`,
      ...["sh", "-c", `${README_LINES[1]}\necho "exit $?"; read line`],
    ]);
    await terminal.untilShown(/\.env[^]*share\/steward[^]*Claude Code and Codex\?/);
    await terminal.press("y");
    await terminal.untilShown(/accounts and organisations/);
    await terminal.press("me", "Enter");
    await terminal.untilShown(/status line\?/);
    await terminal.press("Enter");
    await terminal.untilShown(/for a year\?/);
    await terminal.press("Enter");
    await terminal.untilShown(/ok +plugin[^]*ok +owner +me\n[^]*exit 0/);
    assert.match(await codex.run(["plugin", "list", "--json"]), /"steward@steward"/);
  });

  // As in the desktop app: no Node, no Deno and no steward.
  world.env.PATH = bare;

  await step("it sweeps with neither Node nor a write grant", async () => {
    write(join(worktree, ".env"), "KEY=1\n");
    const log = join(world.root, "started");
    world.shadow("git", `ps -ww -o args= -p $PPID > '${log}'; exec '${bare}/git' "$@"`);
    const env = { PATH: [world.bin, bare].join(delimiter) };
    const [row] = await json(["sweep", "--offline"], { cwd: repo.path, env });
    Deno.removeSync(join(world.bin, "git"));
    assert.equal(row.worktreePath, worktree);
    assert.match(JSON.stringify(row), /\.env/);
    // A command that only reads runs in the launcher's process, which is granted Deno by its path.
    const [, deno, flags] = /^(.*@deno\/.*?) run .* (--no-prompt .*?) --no-config .*steward\.js/
      .exec(
        read(log),
      );
    assert.equal(flags.replace(deno, "deno"), launcherFlags(Deno.build.os).join(" "));
  });

  await step("what the model discards in the real client comes back", async () => {
    await client.prompt(worktree, "tidy up", {
      replies: [bash("git clean -fdx"), bash("test ! -e .env"), bash("steward recover --yes")],
      args: ["--allowedTools", "Bash"],
    });
    assert.match(client.api.heard, /To get it back: steward recover/);
    assert.equal(read(join(worktree, ".env")), "KEY=1\n");
    await backgroundDone(world);
  });

  await step(
    "so does what Codex discards, and the guard stops it removing the worktree",
    async () => {
      write(join(worktree, ".env"), "KEY=2\n");
      await codex.prompt(repo.path, "tidy up", {
        replies: [codexShell(`git worktree remove '${worktree}'`)],
      });
      assert.ok(existsSync(worktree));
      assert.match(codex.api.heard.slice(-1500), /\.env/);
      await codex.prompt(worktree, "tidy up", { replies: [codexShell("git clean -fdx")] });
      await backgroundDone(world);
      assert.ok(!existsSync(join(worktree, ".env")));
      await json(["recover", "--yes"], { cwd: worktree });
      assert.equal(read(join(worktree, ".env")), "KEY=2\n");
    },
  );

  await step("the real client shows the status line", async () => {
    write(join(repo.path, "draft.md"), "unsaved");
    const terminal = await Terminal.open(client, repo.path);
    await terminal.untilShown(/1 uncommitted file/);
    await terminal.type("/exit");
    await terminal.until("the end", async () => !await terminal.isRunning());
    await backgroundDone(world);
  });

  await step("after an update, setup gives both agents the new version", async () => {
    await succeed("npm", ["install", "--global", "--prefer-offline", "--ignore-scripts", tarball], {
      env: { NPM_CONFIG_REGISTRY: npm.npm_config_registry ?? "", ...npm },
    });
    const root = join(prefix, "lib", "node_modules", "@steward", "steward");
    for (const name of [".claude-plugin/plugin.json", "lib/base/version.js"]) {
      write(join(root, name), read(join(root, name)).replace(/"\d+\.\d+\.\d+"/, '"99.0.0"'));
    }
    const settings = join(world.places.codex, "config.toml");
    write(settings, read(settings).replace("enabled = true", "enabled = false"));
    const { checks } = await json(["setup", "--yes"], { env: shell });
    const plugin = checks.find(({ subject }) => subject === "plugin");
    assert.deepEqual([plugin.status, plugin.found], ["ok", "steward@steward 99.0.0"]);
    assert.equal(checks.find(({ subject }) => subject === "codex").status, "ok");
    assert.match(await codex.run(["plugin", "list", "--json"]), /"99\.0\.0"/);
  });

  await step("setup --remove takes out the plugin and keeps the snapshots", async () => {
    await json(["setup", "--remove", "--yes"], { env: shell });
    for (const agent of [client, codex]) {
      assert.doesNotMatch(
        await agent.run(["plugin", "list", "--json"]),
        /steward@/,
      );
    }
    assert.doesNotMatch(read(join(world.places.config, "settings.json")), /steward|statusLine/);
    assert.ok((await json(["snapshot", "--list", worktree])).length > 0);
  });
});
