// What the tests of the store share.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { listNames } from "../../lib/base/files/read.ts";
import { packFolder, repositoryPath } from "../../lib/store/objects/repository.ts";
import { PROJECT, snapshot as tree, walk, write } from "../support/world.ts";

/** Bytes that do not compress, the same for the same seed. */
export function noise(size, seed = 0) {
  return new Uint8Array(createHash("shake128", { outputLength: size }).update(`${seed}`).digest());
}

/** A checkout's files, and what git says of it. */
export function stateOf(world, path) {
  return [
    tree(path, { times: false, skip: (name) => /^\.(git|claude)\b(?!i)/.test(name) }),
    world.git(path, "status", "--porcelain=v2", "--branch", "--no-ahead-behind"),
    world.git(path, "ls-files", "--stage"),
  ];
}

/** An unpushed commit, a staged version, an edit, a new file and a secret. */
export function doWork(world, path) {
  world.commit(path, { "feature.js": "one\n" });
  world.git(path, "add", write(join(path, "feature.js"), "staged\n"));
  write(join(path, "feature.js"), "edited\n");
  write(join(path, "draft.md"), "draft\n");
  write(join(path, ".env"), "KEY=1\n");
}

/** Flips a byte of one blob in each pack of the store that has it. */
export function damageBlob(world, { repository }, blob) {
  const folder = repositoryPath(world.places, repository);
  const indexes = listNames(packFolder(folder)).filter((name) => name.endsWith(".idx"));
  const hits = indexes.filter((name) => {
    const index = join(packFolder(folder), name);
    const listing = world.tryGit(folder, "verify-pack", "-v", index).stdout;
    const [, size, offset] = new RegExp(`^${blob} blob +\\d+ (\\d+) (\\d+)`, "m").exec(listing) ??
      [];
    if (!offset) return false;
    const pack = index.replace(/idx$/, "pack");
    const bytes = Deno.readFileSync(pack);
    bytes[Number(offset) + Number(size) - 2] ^= 0xff;
    Deno.chmodSync(pack, 0o600);
    return write(pack, bytes);
  });
  assert.ok(hits.length > 0, `no pack has ${blob}`);
}

/** Copies the files of a folder, as a tool would that leaves out empty folders. */
export function copyFiles(from, to) {
  for (const path of walk(from)) {
    if (Deno.statSync(path).isFile) write(to + path.slice(from.length), Deno.readFileSync(path));
  }
}

/**
 * Runs a command, and kills any of its processes on entering its `nth` call of one kind. Gives
 * false if none came so far. It needs strace.
 */
export async function killAt(world, call, nth, args, options) {
  const [calls, log] = [`/^${call}(at2?)?$`, join(world.root, "trace")];
  const flags = ["-f", "-qq", "-o", log, "-e", `trace=${calls}`];
  const inject = ["-e", `inject=${calls}:signal=KILL:when=${nth}`];
  const launcher = join(PROJECT, "scripts", "steward.ts");
  await world.spawn("strace", [...flags, ...inject, launcher, ...args], options).finished;
  return Deno.readTextFileSync(log).includes("killed by SIGKILL");
}
