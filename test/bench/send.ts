import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { removeTree } from "../../lib/base/files/write.ts";
import { findTranscript } from "../../lib/model/session/transcripts.ts";
import { PROJECT, write } from "../support/world.ts";
import { appendLine, ID, Machines, say } from "../transfer/support.ts";
import { peakMemory, race, report, reportRatio } from "./measure.ts";

const STEWARD = join(PROJECT, "scripts", "steward.ts");
const noise = (seed, size) => createHash("shake256", { outputLength: size }).update(seed).digest();

/** Half of it is the conversation. The rest is 500 small files, and large ones that do not compress. */
function fill({ laptop, here }, megabytes) {
  for (let n = 0; n < 500; n++) write(join(here, "notes", `${n}.txt`), `line ${n}\n`.repeat(100));
  const size = megabytes * 1e6 / 20;
  for (let n = 0; n < 10; n++) write(join(here, "data", `${n}.bin`), noise(`file ${n}`, size));
  for (let n = 0; n < megabytes * 5; n++) {
    appendLine(laptop, { type: "attachment", text: noise(`line ${n}`, 75_000).toString("base64") });
  }
  say(laptop, here, "Go on.");
}

/** The same files and transcript by `tar | ssh`, into a new worktree. */
function plainCopy({ laptop, devbox, here, clone }) {
  const copy = join(devbox.root, "copy");
  const script = 'tar cf - -C "$0" notes data -C / "${1#/}" | ' +
    `ssh devbox "git -C '$2' worktree add -qf --detach '$3' && tar xf - -C '$3'"`;
  const args = ["-c", script, here, findTranscript(laptop.places, ID).path, clone, copy];
  return { before: () => removeTree(copy), run: () => laptop.spawn("sh", args).finished };
}

async function reportSecondSend(machines) {
  write(join(machines.here, "notes", "7.txt"), "edited\n");
  say(machines.laptop, machines.here, "One small edit.");
  report("  a second, after one small edit", [], (await machines.send()).bytes / 1000, "kB", 100);
}

export async function benchSend() {
  await using machines = new Machines();
  const { laptop, devbox, clone, there } = machines;
  await machines.connect();
  fill(machines, 20);
  const before = () => {
    devbox.tryGit(clone, "worktree", "remove", "--force", there);
    [laptop.places.store, devbox.places.store, devbox.places.projects].forEach(removeTree);
  };
  const run = () => laptop.steward(["send", "refunds", "devbox", "--yes"]);
  reportRatio("a first send of 20 MB", await race(3, { before, run }, plainCopy(machines)), 2);
  await reportSecondSend(machines);
}

export async function benchLargeSend() {
  await using machines = new Machines();
  await machines.connect();
  const { laptop, devbox, file, steward } = machines;
  fill(machines, 1000);
  const [plain] = await race(1, plainCopy(machines));
  removeTree(join(devbox.root, "copy"));
  const peak = join(devbox.root, "peak");
  write(steward, `#!/bin/sh\nexec /usr/bin/time -f %M -o '${peak}' '${STEWARD}' "$@"\n`);
  const started = performance.now();
  const memory = await peakMemory(laptop, [STEWARD, "send", "refunds", "devbox", "--yes"]);
  reportRatio("a first send of 1 GB", [(performance.now() - started) / 1000, plain], 2);
  report("  the sender's peak memory", [], memory, "MB", 250);
  report("  the receiver's", [], Deno.readTextFileSync(peak) * 1024 / 1e6, "MB", 250);
  await reportSecondSend(machines);
  report(
    "  the receiver's memory for that",
    [],
    Deno.readTextFileSync(peak) * 1024 / 1e6,
    "MB",
    250,
  );

  laptop.env.STEWARD_PASSPHRASE = "correct horse";
  const toFile = await peakMemory(laptop, [STEWARD, "send", "refunds", "--file", file, "--yes"]);
  report("  into a file with a passphrase", [], toFile, "MB", 250);
  assert.ok(Deno.statSync(file).size > 7e8);

  devbox.env.STEWARD_PASSPHRASE = "correct horse";
  devbox.git(machines.clone, "worktree", "remove", "--force", machines.there);
  [devbox.places.store, devbox.places.projects].forEach(removeTree);
  report("  and out of it", [], await peakMemory(devbox, [STEWARD, "receive", file]), "MB", 250);
  assert.ok(findTranscript(devbox.places, ID));
}
