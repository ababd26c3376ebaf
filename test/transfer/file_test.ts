import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findTranscript } from "../../lib/model/session/transcripts.ts";
import { takeNotices } from "../../lib/store/prompts/notices.ts";
import { randomText } from "../support/secrets.ts";
import { Desk } from "../support/sessions.ts";
import { FIXTURES, lacks, snapshot, write } from "../support/world.ts";
import { ID, KEY, Machines, read, refusal } from "./support.ts";

const sideFile = (world, name) =>
  join(findTranscript(world.places, ID).path.replace(/\.jsonl$/, ""), name);

Deno.test("a file with a passphrase brings the work, subagents, tasks and the handoff", async () => {
  await using machines = new Machines().addWork();
  const { laptop, devbox, here, there, file, repo } = machines;
  write(sideFile(laptop, "subagents/agent-a1.jsonl"), '{"type":"user"}\n');
  write(join(laptop.places.config, "tasks", ID, "1.json"), '{"subject":"Refund"}');
  write(join(laptop.places.config, ".credentials.json"), "login");
  write(join(repo.path, ".git", "hooks", "post-checkout"), "#!/bin/sh\n");
  const header = "<!-- session-end:origin branch=refunds worktree=refunds -->";
  write(
    join(repo.path, ".claude", "handoffs", "20260101T000000Z_refunds_ab.md"),
    `<!-- review-loop:session:${ID} -->\n${header}\n# Refunds\nNext: the tests.\n`,
  );
  const env = { STEWARD_PASSPHRASE: "correct horse" };
  const args = ["send", "refunds", `--file=${file}`];
  assert.match(await refusal(laptop, args, { env }), /secrets that go.*\.env.*Add --yes/);
  assert.match(await refusal(laptop, [...args, "--yes"]), /STEWARD_PASSPHRASE/);
  const sent = await laptop.json([...args, "--yes"], { env });
  assert.deepEqual([sent.to, sent.bytes], [file, Deno.statSync(file).size]);

  const wrong = { env: { STEWARD_PASSPHRASE: "wrong horse" } };
  assert.match(await refusal(devbox, ["receive", file], wrong), /the passphrase is wrong/);
  const received = await devbox.json(["receive", file], { env });
  assert.deepEqual(
    [received.sessionId, received.name, received.cwd, received.branch, received.skipped],
    [ID, "refunds", there, "refunds", []],
  );
  machines.assertAlike();
  assert.equal(read(sideFile(devbox, "subagents/agent-a1.jsonl")), '{"type":"user"}\n');
  assert.equal(read(devbox.places.config, "tasks", ID, "1.json"), '{"subject":"Refund"}');
  assert.match((await devbox.steward(["pickup"], { cwd: there })).stdout, /Next: the tests/);
  assert.ok(!existsSync(join(devbox.places.config, ".credentials.json")));
  assert.ok(!existsSync(join(machines.clone, ".git", "hooks", "post-checkout")));
  const [notice, ...more] = takeNotices(devbox.places, ID);
  assert.ok(notice.includes(there) && notice.includes(here) && more.length === 0, notice);
});

Deno.test("a cut, altered, foreign or huge file changes nothing", async () => {
  await using machines = new Machines();
  const { devbox, here, file } = machines;
  write(join(here, "data.bin"), randomText(300_000));
  await machines.pack();
  const whole = Deno.readFileSync(file);
  const flipped = (at) => whole.map((byte, index) => index === at ? byte ^ 1 : byte);
  const state = () =>
    snapshot(devbox.home, { times: false, skip: (name) => /^\.local/.test(name) });
  const before = state();
  const cases = [
    whole.slice(0, -1),
    whole.slice(0, 70_000),
    flipped(400),
    flipped(whole.length - 9),
  ];
  for (const bytes of [...cases, whole.slice(0, 60)]) {
    write(file, bytes);
    assert.match(await refusal(devbox, machines.receiveArgs()), /cut short or has been altered/);
  }
  assert.match(await refusal(devbox, ["receive", write(file, whole)]), /--identity/);
  assert.match(await refusal(devbox, ["receive", write(file, "notes")]), /not a file that steward/);
  const overwrite = ["send", "refunds", "--file", file, "--recipient", KEY.public, "--yes"];
  assert.match(await refusal(machines.laptop, overwrite), /exists, and Steward did not write it/);
  Deno.truncateSync(file, 6e9);
  assert.match(await refusal(devbox, ["receive", file]), /6\.0 GB, and the limit is 5\.0 GB/);
  Deno.renameSync(file, join(here, "huge.bin"));
  assert.match(await refusal(machines.laptop, overwrite), /the limit is 5\.0 GB/);
  assert.deepEqual(state(), before);
  assert.deepEqual([...Deno.readDirSync(join(devbox.places.store, "transfers"))], []);
});

Deno.test("age and git open the file without Steward", { ignore: lacks("age") }, async () => {
  await using machines = new Machines().addWork();
  const { laptop, file } = machines;
  await machines.pack();
  const key = write(join(laptop.root, "key.txt"), KEY.secret);
  const script = 'git init -q opened && age -d -i "$0" "$1" | tail -n +2 | ' +
    'git -C opened index-pack --stdin >&2 && age -d -i "$0" "$1" | head -n 1';
  const { stdout } = await laptop.spawn("sh", ["-c", script, key, file]).finished;
  const { label } = JSON.parse(stdout.slice(stdout.indexOf("{")));
  const shown = laptop.git(join(laptop.home, "opened"), "show", `${label.commit}:files/.env`);
  assert.deepEqual([label.version, shown], [1, "MODE=test"]);
});

Deno.test("a file of version 1 opens whole, where there is no clone and no remote", async () => {
  await using world = new Desk();
  const key = write(join(world.root, "key.txt"), KEY.secret);
  const args = ["receive", join(FIXTURES, "formats", "sent-1.steward"), "--identity", key, "--yes"];
  const { cwd, branch, sessionId } = await world.json(args);
  assert.deepEqual([branch, sessionId, read(cwd, ".env")], ["refunds", ID, "MODE=test\n"]);
  assert.equal(
    world.git(cwd, "status", "--porcelain"),
    "MM README.md\nA  added.txt\nD  gone.txt\n D old.txt\n?? bin/\n?? link",
  );
  assert.equal((await world.json(["resume", "refunds", "--dry-run"])).cwd, cwd);
});

Deno.test("the records of version 1 still tell where a session went, and where it is", async () => {
  await using machines = new Machines();
  const { laptop, repo } = machines;
  const place = (fixture, ...path) =>
    write(
      join(laptop.places.store, ...path),
      read(FIXTURES, "formats", fixture).replaceAll("/home/dev/code/shop", repo.path),
    );
  place("transfer-v1.json", "transfers", "0123456789abcdef", "transfer.json");
  place("arrival-v1.json", "arrivals", `${ID}.json`);
  Deno.removeSync(findTranscript(laptop.places, ID).path);
  laptop.transcript({ id: ID, cwd: "C:\\Users\\dev\\shop" });
  const [row] = await laptop.json(["status", "--offline"]);
  assert.deepEqual([row.sentTo, row.worktreePath], ["devbox", machines.here]);
});

Deno.test("a file that is too large to hold goes whole, even if it was just written", async () => {
  await using machines = new Machines();
  const text = "0123456789".repeat(900_000);
  write(join(machines.here, "large.txt"), text);
  await machines.carry(machines.laptop, machines.devbox);
  assert.ok(read(machines.there, "large.txt") === text);
});
