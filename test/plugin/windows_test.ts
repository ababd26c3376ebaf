// What Steward decides for Windows, tried on any system with Windows' paths and commands.

import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { expandHome, isWithin } from "../../lib/base/files/paths.ts";
import { exists } from "../../lib/base/files/read.ts";
import { findPlaces } from "../../lib/base/places.ts";
import { guard } from "../../lib/commands/guard/guard.ts";
import { composeHandoff, writeHandoffFile } from "../../lib/commands/resume/handoff.ts";
import { describeCommand } from "../../lib/commands/startup/command.ts";
import { transcriptAt } from "../../lib/model/session/transcripts.ts";
import { read } from "../snapshot/support.ts";
import { fireHooks } from "../support/hooks.ts";
import { Transcript } from "../support/transcript.ts";
import { findProgram, PROJECT, WINDOWS, World, write } from "../support/world.ts";

Deno.test("Git Bash's paths are read as Windows' own, and only there", () => {
  const paths = {
    "/c/code/app": "C:/code/app",
    "/cygdrive/d/My Code/": "D:/My Code/",
    "C:\\code\\app": "C:\\code\\app",
    "~\\code": "C:\\Users\\dev\\code",
    "//server/c/app": "//server/c/app",
    "/code/app": "/code/app",
    // A flag, as in `rd /s /q`.
    "/s": "/s",
  };
  for (const [typed, meant] of Object.entries(paths)) {
    assert.equal(expandHome(typed, "C:\\Users\\dev", "windows"), meant);
  }
  assert.equal(expandHome("/c/code/app", "/home/dev", "linux"), "/c/code/app");
  const env = {
    USERPROFILE: "C:\\Users\\dev",
    CLAUDE_CONFIG_DIR: "/d/claude",
    STEWARD_HOME: "/e/s",
  };
  const { config, store } = findPlaces((name) => env[name], "windows");
  assert.match(`${config}|${store}`, /D:.claude\|.*E:.s$/);
});

Deno.test("on Windows a path is within a folder in any letter case, with either slash", () => {
  assert.ok(isWithin("C:\\Code\\app", "c:\\code\\app/src/a.js", "windows"));
  assert.ok(isWithin("C:\\", "C:/code", "windows"));
  assert.ok(!isWithin("C:\\code\\app", "C:\\code\\apple", "windows"));
  assert.ok(!isWithin("/code/app", "/code/app\\src", "linux"));
});

Deno.test("on Windows, what Codex reports as Bash is read as PowerShell", async () => {
  using world = new World();
  const repo = world.repo();
  const path = world.worktree(repo, "one");
  write(join(path, "draft.md"), "Only here\n");
  const ask = async (agent, os, command) => {
    const raw = { tool_name: "Bash", tool_input: { command } };
    const occasion = { places: world.places, asker: { agent }, now: Date.now(), os };
    return (await guard({ cwd: repo.path, raw }, occasion))?.reason ?? "pass";
  };
  const removal = `if (Test-Path '${path}') { Remove-Item -Recurse -Force '${path}' }`;
  assert.match(await ask("codex", "windows", removal), /draft\.md/);
  assert.equal(await ask("codex", "windows", "if (Test-Path x.log) { Remove-Item x.log }"), "pass");
  for (const [agent, os] of [["codex", "linux"], ["claude", "windows"]]) {
    assert.match(await ask(agent, os, removal), /Cannot read the command/);
    assert.match(describeCommand(agent, "/plugin", os), /in Bash.*\/plugin\/hooks\/bin\/steward/);
  }
  assert.match(describeCommand("codex", "C:\\plugin", "windows"), /PowerShell has no here-doc/);
});

Deno.test("on Windows a handoff goes in a file, which a prompt of one line names", async () => {
  using world = new World();
  const session = new Transcript({ cwd: world.home }).prompt("Mend 100%\nof it").say("Done.");
  const transcript = transcriptAt(session.sessionId, session.save(world));
  const { prompt, file } = await composeHandoff(world.places, transcript, "Two\nlines", "windows");
  assert.ok(!/[\r\n]/.test(prompt) && prompt.includes(file.path), prompt);
  writeHandoffFile(world.places, file, Date.now());
  assert.match(read(file.path), /<earlier-session-notes>[^]*Mend 100%/);
  writeHandoffFile(world.places, { ...file, path: `${file.path}.next` }, Date.now() + 2 * DAY);
  assert.ok(!exists(file.path));
});

for (const [shell, ...flags] of [["sh", "-c"], ["pwsh", "-NoProfile", "-Command"]]) {
  Deno.test(`each hook's commandWindows starts the same hook, under ${shell}`, {
    ignore: !findProgram(shell),
  }, async () => {
    using world = new World();
    const root = join(world.home, "my plugins");
    write(join(root, "hooks", "run.sh"), 'echo "$* $(cat)"');
    // A worktree whose repository has gone must not stop git.
    write(join(world.home, "gone", ".git"), "gitdir: /nowhere\n");
    const { hooks } = JSON.parse(read(join(PROJECT, "hooks", "hooks.json")));
    const all = Object.values(hooks).flat().flatMap((group) => group.hooks);
    for (const { command, commandWindows } of all) {
      const line = commandWindows.replaceAll("${CLAUDE_PLUGIN_ROOT}", root);
      const options = { cwd: join(world.home, "gone"), input: '{"é":1}' };
      const { stdout, stderr } = await world.spawn(shell, [...flags, line], options).finished;
      assert.equal(stdout.trim(), `${/run\.sh" (.*) \|\|/.exec(command)[1]} {"é":1}`, stderr);
      // Windows PowerShell cannot parse these.
      assert.doesNotMatch(line, /\|\||&&/);
    }
  });
}

Deno.test("under Git Bash, Deno is given Windows' paths with no help from the shell", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const log = join(world.root, "arguments");
  world.shadow("cygpath", 'echo "C:$2"');
  world.shadow("deno", `printf '%s\\n' "$@" >'${log}'`);
  const env = { OS: "Windows_NT", MSYS_NO_PATHCONV: "1", STEWARD_HOME: "/c/store" };
  const call = { tool_name: "Bash", tool_input: { command: "git reset --hard" } };
  const starts = [
    () => fireHooks(world, "PreToolUse", call, { env, only: /snapshot/ }),
    () => world.spawn(join(PROJECT, "hooks", "bin", "steward"), ["status"], { env }).finished,
  ];
  for (const start of starts) {
    await start();
    assert.match(read(log), /^C:\/.*\.[jt]s$/m);
    assert.doesNotMatch(read(log), /(^|[=,])\//m);
    Deno.removeSync(log);
  }
});

Deno.test(
  "the hooks' shell finds the store where the commands do",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    const [findStore] = /^find_store\(\)[^]*?^}/m.exec(read(join(PROJECT, "hooks", "run.sh")));
    const storeIn = async (env) =>
      (await world.spawn("sh", ["-c", `${findStore}; find_store; printf %s "$store"`], { env })
        .finished).stdout;
    for (const STEWARD_HOME of ["", "~", "~/kept", "~\\kept", "kept", "/kept"]) {
      for (const XDG_DATA_HOME of ["", "data", "/data"]) {
        const env = { ...world.env, STEWARD_HOME, XDG_DATA_HOME };
        assert.equal(await storeIn(env), findPlaces((name) => env[name] || undefined).store);
      }
    }
    const windows = { OS: "Windows_NT", USERPROFILE: "C:\\dev", LOCALAPPDATA: "C:\\Local" };
    assert.equal(await storeIn(windows), "C:\\Local/steward");
    for (const STEWARD_HOME of ["D:\\kept", "\\\\server\\kept"]) {
      assert.equal(await storeIn({ ...windows, STEWARD_HOME }), STEWARD_HOME);
    }
  },
);
