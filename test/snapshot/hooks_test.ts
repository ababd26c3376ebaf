import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { EDITORS } from "../../lib/adapters/agents/claude/transcript/tools.ts";
import { toolCallsOf } from "../../lib/model/session/hook_calls.ts";
import { SnapshotDeferredError } from "../../lib/store/snapshots/occasion.ts";
import { listSnapshots } from "../../lib/store/snapshots/records.ts";
import { listRepositories } from "../../lib/store/objects/repository.ts";
import { findTargets } from "../../lib/store/hooks/targets.ts";
import { fireHooks } from "../support/hooks.ts";
import { PROJECT, WINDOWS, World, write } from "../support/world.ts";
import { read, recover, take } from "./support.ts";

const test = (name, fn) => Deno.test(name, { ignore: WINDOWS }, fn);
const only = / snapshot /;
const shellCall = (command) => ({ tool_name: "Bash", tool_input: { command } });

/** A session that fires the snapshot hooks as a client does. Each step gives what the user is told. */
function sessionIn(world, cwd, { codex = false, id = "caller" } = {}) {
  const env = codex ? { CLAUDE_CODE_SESSION_ID: "" } : {};
  const fire = async (event, fields) =>
    (await fireHooks(world, event, { cwd, session_id: id, ...fields }, { only, env }))
      .map(({ systemMessage }) => systemMessage).join("");
  return {
    prompt: () => fire("UserPromptSubmit", { prompt: "Go on" }),
    async run(command) {
      const call = shellCall(command);
      const before = await fire("PreToolUse", call);
      const { code, stderr } = await world.spawn("sh", ["-c", command], { cwd }).finished;
      assert.equal(code, 0, stderr);
      const after = await fire("PostToolUse", call);
      return before + after + (codex ? "" : await fire("PostToolBatch", { tool_calls: [call] }));
    },
  };
}

test("Deno is waited for before a command that can discard work, and before no other", async () => {
  using world = new World();
  world.shadow("deno", `echo '{"systemMessage":"started"}'`);
  const discarding = [
    ...["git reset --hard", 'git -C "my app" clean -fdx', "cd x\ngit checkout -- .", "git stash"],
    ...[
      "git branch -D a",
      "git branch -q --delete a",
      "git worktree remove a",
      "git pull --rebase",
    ],
    ...[
      "rm a",
      "/bin/rm -rf a",
      "ls | xargs rm",
      "find . -delete",
      "mv a b",
      "cp .env.example .env",
    ],
    ...["echo x > .env", "cat >/tmp/app/.env <<E", "./tidy", "a && scripts/tidy.sh", "bash -c 'x'"],
    ...[
      "python3 tidy.py",
      "node -e 'x'",
      "make clean",
      "npm run db:reset",
      "Remove-Item a",
      '"rm" a',
    ],
    ...["gh pr merge --delete-branch", "gh repo sync --force", "vercel env pull", "trash notes"],
    ...["> .env", "echo x >/data/app/.env", "tar -xzf old.tgz", "patch -R <a.diff", "ln -sf a b"],
    ...["../tidy.sh", "/opt/app/tidy.sh", "~/bin/tidy", "FORCE=1 ./tidy.sh", "sudo ./tidy.sh"],
    ...["uv run python tidy.py", "python3 -u tidy.py", "npx tsx tidy.ts", "deno run -A tidy.ts"],
    "for a in b; do ./tidy.sh $a; done",
  ];
  const harmless = [
    ...[
      "ls -la",
      "git status",
      "git diff | head",
      "git log --format=%h",
      "git branch -a",
      "npm test",
    ],
    ...["git add -A && git commit -m 'Fix the form'", "cat src/rm.js", "grep -r 'a => b' src"],
    ...["cargo build 2>&1", "npm run format >/dev/null", "python -m pytest", "node --version"],
    ...["CI=1 npm test", "tar -czf new.tgz src", "ls /opt/app", "git log --patch", "npx tsc"],
    ...["cat tidy.sh", "echo a >> log", "git push", "git branch --show-current"],
  ];
  for (const command of [...discarding, ...harmless]) {
    const call = { tool_name: "Bash", tool_input: { command, description: "git reset; rm a > b" } };
    const answers = await fireHooks(world, "PreToolUse", { cwd: "/rm a", ...call }, { only });
    assert.equal(answers.length, Number(discarding.includes(command)), command);
  }
});

test("every editing tool starts a snapshot, and names its file", async () => {
  using world = new World();
  const started = join(world.root, "started");
  world.shadow("deno", `: >${started}`);
  for (const tool_name of ["Read", ...EDITORS, "mcp__acp__Edit"]) {
    const raw = { tool_calls: [{ tool_name, tool_input: { file_path: "a.js" } }] };
    await fireHooks(world, "PostToolBatch", { cwd: world.home, ...raw }, { only });
    const edits = tool_name !== "Read";
    assert.equal(existsSync(started), edits, tool_name);
    assert.deepEqual(toolCallsOf({ raw }), edits ? [{ path: "a.js" }] : []);
    if (edits) Deno.removeSync(started);
  }
});

test("a command's targets are the checkouts that it enters, names or removes", () => {
  using world = new World();
  const [app, other] = [world.repo(), world.repo("other", { folder: "my other" })];
  const [one, two] = ["one", "two"].map((name) => world.worktree(app, name));
  const cases = {
    "git reset --hard && git checkout .": [],
    'git -C "../my other" reset --hard': [other.path],
    "cd ~/code && rm -r my\\ other/src/*.js": [other.path],
    "cd ../app && rm README.md && git add .": [],
    "git clean -ffdx": [one, two],
    "git worktree remove --force two": [two],
    "rm -rf .claude/worktrees/*": [one, two],
  };
  for (const [command, roots] of Object.entries(cases)) {
    const found = findTargets(app.path, [{ command }], world.home).map(({ root }) => root);
    assert.deepEqual(found, [app.path, ...roots], command);
  }
});

test("a loss is told once, under either client, and ordinary work says nothing", async () => {
  using world = new World();
  const repo = world.repo("app", { files: { "Makefile": "" } });
  const cwd = world.worktree(repo, "one");
  write(join(cwd, "mine.md"), "the user's\n");
  world.shadow("build", "rm -rf notes; mkdir notes; echo $1 > notes/$1.bin");
  const claude = sessionIn(world, cwd);
  assert.equal(await claude.prompt(), "");
  for (
    const command of [
      "mkdir tmp && echo a >> tmp/try.js && echo b >> README.md",
      "rm -r tmp",
      "build one",
      "build two",
      "git stash -q && git switch -qc side",
      "git stash pop -q && git commit -qam Work",
    ]
  ) assert.equal(await claude.run(command), "", command);

  assert.match(
    await claude.run("rm mine.md"),
    /^Steward: Unsaved work in one was discarded \(mine\.md\)\. To get it back: steward recover \w{8}$/,
  );
  const codex = sessionIn(world, cwd, { codex: true, id: "other" });
  assert.match(await codex.run("git reset -q --hard HEAD~"), /\(1 commit\)/);
  assert.deepEqual((await recover(world, cwd)).branches, ["recovered-side"]);
  assert.deepEqual((await recover(world, cwd)).restored, ["mine.md"]);

  // No filter could know this one, so it is found afterwards, and told at the next chance.
  world.shadow("tidy", "rm mine.md");
  assert.equal(await claude.run("tidy"), "");
  assert.match(await claude.prompt(), /\(mine\.md\)/);

  write(join(cwd, ".env"), "KEY=1\n");
  assert.equal(await claude.prompt(), "");
  Deno.removeSync(cwd, { recursive: true });
  assert.equal(await sessionIn(world, world.repo("unrelated").path).prompt(), "");
  const next = sessionIn(world, join(repo.path, "src"), { id: "next" });
  assert.match(
    await next.prompt(),
    /The worktree one was removed with unsaved work \(\.env, notes\/two\.bin\)/,
  );
  assert.equal(await next.prompt(), "");
});

test("a failure blocks nothing, records nothing and is told once, and the switches stop all copying", async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, ".env"), "KEY=1\n");
  const session = sessionIn(world, path);
  const settings = (values) =>
    write(join(world.places.steward, "settings.json"), JSON.stringify(values));
  for (const values of [{ snapshots: "Off" }, { snapshotsExclude: "~/code" }]) {
    settings(values);
    assert.equal(await session.run("rm -f none"), "");
    const { code, stderr } = await world.steward(["snapshot", path]);
    assert.deepEqual([code, stderr.includes(Object.keys(values)[0])], [1, true]);
  }
  settings({});
  assert.equal(await sessionIn(world, world.home).prompt(), "");
  world.git(world.home, "init", "-q");
  assert.equal(await sessionIn(world, world.home).prompt(), "");
  assert.deepEqual(listRepositories(world.places), []);

  const index = join(path, ".git", "index");
  const bytes = Deno.readFileSync(index);
  write(index, "damaged");
  assert.match(
    await session.run("rm -f none"),
    /^Steward: No snapshot was taken of .*index[^\n]*steward snapshot$/,
  );
  assert.equal(await session.prompt(), "");
  assert.deepEqual(listSnapshots(world.places), []);
  Deno.writeFileSync(index, bytes);
  await take(world, path);

  // A repository that was deleted whole is recovered into a new clone.
  assert.match(await sessionIn(world, join(path, "..")).run("rm -rf app"), /app was removed/);
  world.git(world.root, "clone", "-q", join(world.root, "forge/me/app.git"), path);
  await recover(world, path);
  assert.equal(read(join(path, ".env")), "KEY=1\n");
});

test("in a folder that has been deleted, the command says where to go", async () => {
  using world = new World();
  const cwd = Deno.makeTempDirSync({ dir: world.root });
  const args = ["-c", 'rmdir "$PWD" && sh "$0" recover', join(PROJECT, "hooks/bin/steward")];
  const { code, stderr } = await world.spawn("sh", args, { cwd }).finished;
  assert.deepEqual([code, /has been deleted\n.*steward recover\n$/.test(stderr)], [1, true]);
});

test("a worktree that is being removed is not taken for its last state", async () => {
  using world = new World();
  const path = world.worktree(world.repo(), "one");
  write(join(path, ".env"), "KEY=1\n");
  const { id } = await take(world, path);
  Deno.removeSync(join(path, ".env"));
  await assert.rejects(take(world, path, { mayDefer: true }), SnapshotDeferredError);
  assert.deepEqual(listSnapshots(world.places).map((one) => one.id), [id]);
});
