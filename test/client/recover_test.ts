import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { collectGarbage, read } from "../snapshot/support.ts";
import { inspectDatabase, startDatabaseServer } from "../support/database.ts";
import { backgroundDone } from "../support/hooks.ts";
import { World, write } from "../support/world.ts";
import { bash, call } from "./api.ts";
import { Client } from "./client.ts";
import { Terminal } from "./terminal.ts";

const ALLOWED = ["--allowedTools", "Bash", "Write"];
const noticesIn = (text) => text.match(/^.*Steward: .*To get it back: steward recover \w+/gm) ?? [];

Deno.test("what the model discards is told of once, and comes back, in a worktree and in the primary checkout", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo("app", { files: { "tidy.sh": "rm -r notes\n" } });
  const worktree = world.worktree(repo, "one");
  const cases = [
    [repo.path, "README.md", ["git reset --hard"]],
    [worktree, ".env", ["git clean -fdx"]],
    [repo.path, "draft.md", ["git stash -u && git stash drop"]],
    [worktree, "notes/plan.md", ["sh tidy.sh"]],
    [worktree, undefined, ["sed -i.bak 's/step(3)/leap(3)/' src/app.js", "git restore ."]],
  ];
  for (const [cwd, name, commands] of cases) {
    if (name) write(join(cwd, name), `leap in ${name}\n`);
    const replies = [...commands, "ls", "git stash list"].map(bash);
    await client.prompt(cwd, "go on", { replies, args: ALLOWED });
    const file = join(cwd, name ?? "src/app.js");
    assert.ok(!existsSync(file) || !read(file).includes("leap"), commands[0]);
    const notices = noticesIn(client.api.heard);
    assert.equal(notices.length, 1, `${commands[0]}: ${notices}`);
    assert.ok(notices[0].includes(name ?? "src/app.js"), notices[0]);
    await world.json(["recover", "--yes"], { cwd });
    assert.match(read(file), /leap/, commands[0]);
  }

  // The model can do it too, with the skill's commands, and an overwritten secret is kept.
  await client.prompt(worktree, "get it back", {
    replies: [
      bash("echo KEY=example > .env"),
      bash("git checkout -- ."),
      bash("steward recover --yes"),
      bash(`steward recover --file .env --to ${world.root}/old`),
    ],
    args: ALLOWED,
  });
  assert.match(read(join(worktree, "src/app.js")), /leap/);
  assert.equal(read(join(world.root, "old", ".env")), "leap in .env\n");
});

Deno.test("a reset in a partial clone that holds a live database is undone", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const origin = world.repo("app", { files: { ".gitignore": "dev.sqlite*\n" } });
  world.commit(origin.path, { "README.md": "second\n" });
  world.git(origin.path, "push", "-q");
  world.git(origin.bare, "config", "uploadpack.allowFilter", "true");
  const cwd = join(world.home, "clone");
  world.git(world.home, "clone", "-q", "--filter=blob:none", pathToFileURL(origin.bare).href, cwd);
  const database = join(cwd, "dev.sqlite");
  const server = await startDatabaseServer(world, database, "WAL");

  const replies = [
    bash("echo '# app' > README.md && echo 'leap();' >> src/app.js"),
    bash("git reset --hard"),
    bash("ls"),
  ];
  await client.prompt(cwd, "go on", { replies, args: ALLOWED });
  assert.equal(noticesIn(client.api.heard).length, 1);
  const { id, restored } = await world.json(["recover", "--yes"], { cwd });
  assert.deepEqual(restored, ["README.md", "src/app.js"]);
  assert.match(read(join(cwd, "src/app.js")), /leap/);

  assert.ok(await server.stop(), "the server met a lock");
  await world.json(["recover", id, "--to", join(world.root, "then"), "--yes"], { cwd });
  for (const file of [database, join(world.root, "then", "dev.sqlite")]) {
    assert.equal(inspectDatabase(file).check, "ok");
  }
});

Deno.test("/exit removes a worktree with its .env, and the next session is told how to get it back", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo();
  const path = join(repo.path, ".claude", "worktrees", "coupons");
  const terminal = await Terminal.open(client, repo.path, ["-w", "coupons", ...ALLOWED]);
  await terminal.say("set it up", [
    call("Write", { file_path: join(path, ".env"), content: "KEY=1\n" }),
  ]);
  await backgroundDone(world);
  await terminal.type("/exit");
  await terminal.until("the end", async () => !await terminal.isRunning());
  assert.ok(!existsSync(path));

  const next = await Terminal.open(client, repo.path);
  await next.untilShown(/coupons was removed with unsaved work \(\.env\)/);
  await next.say("hello");
  assert.equal(noticesIn(client.api.heard).length, 1);
  await world.json(["recover", "coupons", "--yes"]);
  assert.equal(read(join(path, ".env")), "KEY=1\n");
  assert.equal(world.git(path, "branch", "--show-current"), "worktree-coupons");
});

Deno.test("a session that is killed in mid-turn and then archived comes back whole", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo();
  const cwd = world.worktree(repo, "refunds");
  client.api.script = [
    call("Write", { file_path: join(cwd, "done.js"), content: "committed\n" }),
    bash("git add -A && git commit -qm Done"),
    call("Write", { file_path: join(cwd, "half.js"), content: "half\n" }),
  ];
  const args = ["-p", "work", "--permission-mode", "manual", ...ALLOWED];
  const { child, finished } = world.spawn(client.program, args, { cwd, env: client.env });
  client.api.thinking = async () => {
    if (client.api.script.length > 0) return;
    child.kill("SIGKILL");
    await finished;
  };
  assert.equal((await finished).signal, "SIGKILL");
  await backgroundDone(world);
  const head = world.git(cwd, "rev-parse", "HEAD");
  world.git(repo.path, "worktree", "remove", "--force", cwd);
  world.git(repo.path, "branch", "-D", "claude/refunds");
  collectGarbage(world, repo.path);

  await world.json(["recover", "--yes"], { cwd: repo.path });
  assert.deepEqual(
    [
      world.git(cwd, "rev-parse", "claude/refunds"),
      read(join(cwd, "done.js")),
      read(join(cwd, "half.js")),
    ],
    [head, "committed\n", "half\n"],
  );
});
