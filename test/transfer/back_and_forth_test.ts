import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { inspectDatabase, openDatabase } from "../support/database.ts";
import { randomText } from "../support/secrets.ts";
import { snapshot, WINDOWS, write } from "../support/world.ts";
import {
  appendLine,
  conversationOf,
  ID,
  Machines,
  read,
  refusal,
  say,
  stateOf,
} from "./support.ts";

Deno.test("when both sides have changed in any way, nothing is overwritten", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here, there } = machines;
  await machines.carry(laptop, devbox);
  const refuses = async (pattern) => {
    const before = [stateOf(devbox, there), conversationOf(devbox)];
    assert.match(await refusal(devbox, [...machines.receiveArgs(), "--yes"]), pattern);
    assert.deepEqual([stateOf(devbox, there), conversationOf(devbox)], before);
  };
  say(laptop, here, "Use Redis.");
  await machines.pack();
  write(join(there, ".env"), "MODE=dev\n");
  await refuses(/both sides have changed these files differ: \.env .* has more there/);
  Deno.removeSync(join(there, ".env"));
  devbox.commit(there, { "a.txt": "a\n" });
  await refuses(/the commit is \w+ here, and \w+ there/);
  devbox.git(there, "reset", "-q", "--hard", "HEAD~");
  say(devbox, there, "Use Postgres.");
  await refuses(/the conversation has more on both sides/);

  const beside = await devbox.json([...machines.receiveArgs(), "--beside"]);
  assert.deepEqual([beside.name, beside.branch], ["refunds-incoming", "refunds-incoming"]);
  assert.match(conversationOf(devbox), /Use Postgres/);
  assert.equal(
    conversationOf(devbox, beside.sessionId),
    conversationOf(laptop).replaceAll(ID, beside.sessionId),
  );
});

Deno.test("an old file undoes nothing, quitting is no change, and a running session is safe", async () => {
  await using machines = new Machines().addWork();
  const { laptop, devbox, here, there, file } = machines;
  write(join(devbox.places.steward, "settings.json"), '{"snapshots": false, "snapshotFiles": 1}');
  const task = (world) => join(world.places.config, "tasks", ID, "1.json");
  write(task(laptop), '{"status":"pending"}');
  await machines.carry(laptop, devbox);
  const old = Deno.readFileSync(file);

  // A folder takes a file's place, a commit is rewritten, and the branch is another.
  laptop.git(here, "commit", "-q", "--amend", "-am", "Amended");
  laptop.git(here, "switch", "-q", "-c", "refunds-2");
  Deno.removeSync(join(here, "link"));
  laptop.commit(here, { "link/inner.txt": "inner\n", ".claude/handoffs/kept.md": "# Kept\n" });
  write(join(here, "pushed.txt"), "edited\n");
  write(task(laptop), '{"status":"completed"}');
  say(laptop, here, "Go on.");
  appendLine(devbox, { type: "last-prompt", lastPrompt: "Go on.", sessionId: ID });
  await machines.pack();
  const client = devbox.liveClient({ sessionId: crypto.randomUUID(), cwd: join(there, "src") });
  assert.match(await refusal(devbox, machines.receiveArgs()), /a session is running in it/);
  await client.kill();
  const { branch, snapshotId } = await devbox.json(machines.receiveArgs());
  assert.deepEqual([branch, read(task(devbox))], ["refunds-2", '{"status":"completed"}']);
  machines.assertAlike();
  const saved = join(devbox.root, "saved");
  await devbox.json(["recover", snapshotId, "--to", saved, "--yes"]);
  assert.equal(read(saved, "README.md.staged"), "staged\n");

  write(file, old);
  assert.equal((await devbox.json(machines.receiveArgs())).action, "none");
  machines.assertAlike();
});

Deno.test("secrets that were left out are in no file, and survive the way back", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here, there } = machines;
  write(join(here, ".env"), "MODE=laptop\n");
  write(join(here, "README.md"), `token ghp_${randomText(36)}\n`);
  write(join(here, "plain.txt"), "plain\n");
  const { skipped, secrets } = await machines.pack(laptop, ["--no-secrets"]);
  assert.deepEqual([skipped.map(({ path }) => path).sort(), secrets], [[".env", "README.md"], []]);
  await devbox.json(machines.receiveArgs());
  assert.deepEqual([existsSync(join(there, ".env")), read(there, "README.md")], [
    false,
    "# shop\n",
  ]);

  write(join(there, "plain.txt"), "edited\n");
  await machines.carry(devbox, laptop);
  write(join(there, ".env"), "MODE=devbox\n");
  const back = await machines.carry(devbox, laptop);
  assert.deepEqual(back.skipped.map(({ path }) => path), [".env"]);
  assert.deepEqual([read(here, ".env"), read(here, "plain.txt")], ["MODE=laptop\n", "edited\n"]);
  assert.match(read(here, "README.md"), /^token/);
});

Deno.test("work in a primary checkout gets a worktree there, and returns to its own branch", async () => {
  await using machines = new Machines();
  const { laptop, devbox, repo, clone } = machines;
  const { id } = laptop.transcript({ cwd: repo.path, idle: 0 });
  write(join(repo.path, "draft.txt"), "draft\n");
  const files = () => snapshot(clone, { skip: (name) => /^\.(git|claude)\b/.test(name) });
  const before = files();
  await machines.pack(laptop, [], id);
  const { cwd, branch } = await devbox.json(machines.receiveArgs());
  assert.deepEqual([branch, read(cwd, "draft.txt"), files()], ["main-incoming", "draft\n", before]);

  const head = devbox.commit(cwd, { "done.txt": "done\n" });
  await machines.pack(devbox, [], id);
  const back = await laptop.json(machines.receiveArgs(laptop));
  assert.deepEqual([back.cwd, back.branch], [repo.path, "main"]);
  assert.equal(laptop.git(repo.path, "rev-parse", "main"), head);
  assert.equal(laptop.git(repo.path, "status", "--porcelain"), "");
  assert.equal((await laptop.json(["resume", back.name, "--dry-run"])).sessionId, id);
});

Deno.test(
  "a database is not replaced while a program has it open",
  { ignore: WINDOWS },
  async () => {
    await using machines = new Machines();
    const { laptop, devbox, here, there } = machines;
    openDatabase(join(here, "data.sqlite"), { mode: "DELETE", rows: 3 }).close();
    await machines.carry(laptop, devbox);
    openDatabase(join(here, "data.sqlite"), { mode: "DELETE", rows: 2 }).close();
    await machines.pack();
    const receive = [...machines.receiveArgs(), "--yes"];
    {
      using _server = openDatabase(join(there, "data.sqlite"), { mode: "DELETE" });
      const before = stateOf(devbox, there);
      assert.match(await refusal(devbox, receive), /data.sqlite.* a database that .* has open/);
      assert.deepEqual(stateOf(devbox, there), before);
    }
    await devbox.json(receive);
    assert.equal(inspectDatabase(join(there, "data.sqlite")).rows, 5);
  },
);

Deno.test("other work that has taken the worktree's path is left alone", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here, there, clone } = machines;
  await machines.carry(laptop, devbox);
  devbox.git(clone, "worktree", "remove", there);
  devbox.git(clone, "worktree", "add", "-q", "-b", "unrelated", there);
  const before = stateOf(devbox, there);
  laptop.commit(here, { "more.txt": "more\n" });
  const { action, cwd } = await machines.carry(laptop, devbox);
  assert.deepEqual([action, stateOf(devbox, there)], ["create", before]);
  machines.assertAlike(cwd);
});

Deno.test("a worktree that was made again on its branch is still the one to update", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here, there } = machines;
  await machines.carry(laptop, devbox);
  devbox.git(machines.clone, "worktree", "remove", there);
  devbox.git(machines.clone, "worktree", "add", "-q", there, "refunds");
  laptop.commit(here, { "more.txt": "more\n" });
  assert.equal((await machines.carry(laptop, devbox)).action, "update");
  machines.assertAlike();
});
