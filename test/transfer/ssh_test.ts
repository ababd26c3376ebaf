import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { installSteward, NO_SSH } from "../support/sshd.ts";
import { snapshot, write } from "../support/world.ts";
import { appendLine, ID, Machines, read, refusal, say, stateOf } from "./support.ts";

const test = (name, fn) => Deno.test({ name, fn, ignore: NO_SSH });
const noise = (seed, size) => createHash("shake256", { outputLength: size }).update(seed).digest();

test("a half-done session goes over ssh, only what is new follows, and it comes back", async () => {
  await using machines = new Machines().addWork();
  const { laptop, devbox, here, there } = machines;
  const { logins } = await machines.connect();
  const data = noise("data", 400_000);
  write(join(here, "data.bin"), data);
  write(join(here, "node_modules", "left", "index.js"), "");
  for (const seed of "abcde") appendLine(laptop, { pad: noise(seed, 700_000).toString("base64") });
  say(laptop, here, "Add refunds.");
  const before = stateOf(laptop, here);

  const first = await machines.send();
  assert.deepEqual([first.sessionId, first.to, first.commits, first.files], [ID, "devbox", 1, 7]);
  assert.deepEqual([first.secrets, first.ignored], [[".env"], [".env", "notes/plan.md"]]);
  assert.deepEqual(first.skipped.map(({ path }) => path), ["node_modules"]);
  assert.deepEqual([first.received.cwd, first.received.branch, logins()], [there, "refunds", 1]);
  machines.assertAlike();
  assert.deepEqual(stateOf(laptop, here), before);
  assert.equal(devbox.git(there, "rev-parse", "--abbrev-ref", "@{upstream}"), "origin/refunds");
  assert.equal((await devbox.json(["resume", "refunds", "--dry-run"])).cwd, there);
  const [row] = await laptop.json(["status", "--offline"]);
  assert.deepEqual([row.sentTo, /sent to devbox/.test(row.why)], ["devbox", true]);

  data[1000] ^= 1;
  write(join(here, "data.bin"), data);
  say(laptop, here, "One more thing.");
  const second = await machines.send();
  assert.ok(first.bytes > 3_000_000 && second.bytes < 10_000, `${first.bytes}, ${second.bytes}`);
  assert.equal(second.received.action, "update");
  machines.assertAlike();

  devbox.commit(there, { "done.txt": "done\n" });
  Deno.removeSync(join(there, "notes"), { recursive: true });
  write(join(there, ".env"), "MODE=live\n");
  say(devbox, there, "Finish it.");
  const back = await machines.takeBack();
  assert.deepEqual([back.name, back.cwd, back.branch], ["refunds", here, "refunds"]);
  machines.assertAlike();
  const [home] = await laptop.json(["status", "--offline"]);
  assert.deepEqual([home.sentTo, home.worktreePath, home.group === "lost"], [null, here, false]);
  await laptop.json(["recover", back.snapshotId, "--to", join(laptop.root, "before"), "--yes"]);
  assert.equal(read(laptop.root, "before", "notes", "plan.md"), "Refund once.\n");
});

test("the other side asks through the one connection before it clones, or puts one beside", async () => {
  await using machines = new Machines({ hasClone: false });
  const { laptop, devbox, here, there } = machines;
  await machines.connect();
  const args = ["send", "refunds", "devbox"];
  assert.match(await refusal(laptop, args), /on devbox, there is no clone of git@github.*--yes/);
  assert.ok(!existsSync(machines.clone));
  await machines.send();
  machines.assertAlike();

  write(join(here, "a.txt"), "laptop\n");
  write(join(there, "a.txt"), "devbox\n");
  assert.match(await refusal(laptop, [...args, "--yes"]), /both sides .* differ: a\.txt.*--beside/);
  const { received } = await machines.send("--beside");
  assert.deepEqual([read(there, "a.txt"), read(received.cwd, "a.txt")], ["devbox\n", "laptop\n"]);
  assert.equal((await devbox.json(["resume", received.name, "--dry-run"])).cwd, received.cwd);
});

test("an unknown host, a missing or older Steward and a cut connection are each explained", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here } = machines;
  const { ssh } = await machines.connect();
  const args = ["send", "refunds", "devbox", "--yes"];
  assert.match(await refusal(laptop, ["send", "refunds", "stranger"]), /host key.*ssh stranger/i);
  write(machines.steward, `#!/bin/sh\necho 'error: There is no command "receive"' >&2; exit 2\n`);
  assert.match(await refusal(laptop, args), /Steward on devbox is too old/);
  Deno.removeSync(machines.steward);
  assert.match(await refusal(laptop, args), /not found on devbox.*--remote-steward/);

  const hidden = ["--remote-steward", installSteward(devbox, "it's $(here)")];
  write(join(here, "data.bin"), noise("data", 1_000_000));
  laptop.shadow("ssh", `dd bs=1 count=20000 2>/dev/null | ${ssh} "$@"`);
  const before = snapshot(machines.clone);
  assert.match(await refusal(laptop, [...args, ...hidden]), /the connection was lost/);
  assert.deepEqual(snapshot(machines.clone), before);
  laptop.shadow("ssh", `printf 'Welcome, with no newline'; exec ${ssh} "$@"`);
  await machines.send(...hidden);
  machines.assertAlike();
});

test("a host and a name stay text, and a dry run changes neither side", async () => {
  await using machines = new Machines();
  const { laptop, devbox } = machines;
  await machines.connect();
  for (const host of ["-oProxyCommand=false", "a b", "$(true)", "me@-x"]) {
    assert.match(await refusal(laptop, ["send", "--", "refunds", host]), /as a host/);
  }
  const name = "'; touch made; $(touch made) '";
  assert.ok((await refusal(laptop, ["receive", `devbox:${name}`])).includes(`"${name}"`));
  assert.ok(!existsSync(join(devbox.home, "made")));

  await machines.send();
  const both = () => [laptop, devbox].map(({ home }) => snapshot(home));
  const before = both();
  assert.equal((await machines.send("--dry-run")).bytes, 0);
  assert.equal((await machines.takeBack("--dry-run")).sessionId, ID);
  assert.deepEqual(both(), before);
});
