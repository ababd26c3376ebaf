/** The refs under `refs/steward/` that keep a park's objects from `git gc`. */

import { locateAt } from "../../git/checkout.ts";
import type { GitObject } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import { writeGit } from "../../git/write.ts";
import { SECOND } from "../../base/clock.ts";
import type { Needs } from "./needed_objects.ts";
import type { Park } from "../../store/parks/records.ts";
import { pinPrefix } from "../../store/parks/verify.ts";

/** By default git flushes neither loose objects nor refs. */
const DURABLY = { "core.fsync": "all" };

/** Names the refs for one worktree's needs. It writes the commit that wraps the loose objects. */
export async function preparePins(
  primary: string,
  prefix: string,
  { head, branches, commits, tags, loose }: Needs,
  now: number,
): Promise<Record<string, string>> {
  const pins: Record<string, string> = {};
  if (head) pins[`${prefix}head`] = head;
  for (const { name, id } of branches) pins[`${prefix}branches/${name}`] = id;
  for (const id of commits) pins[`${prefix}commits/${id}`] = id;
  for (const id of tags) pins[`${prefix}tags/${id}`] = id;
  if (loose.length > 0) pins[`${prefix}staged`] = await wrapInCommit(primary, loose, now);
  return pins;
}

/** One commit that reaches objects which git has already. No file's content is added. */
async function wrapInCommit(
  primary: string,
  objects: readonly GitObject[],
  now: number,
): Promise<string> {
  const tree = await writeGit(primary, "mktree", {
    input: objects
      .map(({ id, type }) => `${type === "tree" ? "040000" : "100644"} ${type} ${id}\t${id}\n`)
      .join(""),
    config: DURABLY,
  });
  // Written out, so that it needs neither the user's identity nor their signing key.
  const signature = `Steward <steward@example.invalid> ${Math.floor(now / SECOND)} +0000`;
  const commit = await writeGit(primary, "hash-object", {
    flags: ["-t", "commit", "-w", "--stdin"],
    input: `tree ${tree.stdout.trim()}\nauthor ${signature}\ncommitter ${signature}\n\n` +
      "Keep what a parked worktree had staged\n",
    config: DURABLY,
  });
  return commit.stdout.trim();
}

export async function createPins({ worktrees }: Park): Promise<void> {
  for (const { primary, pins } of worktrees) {
    await updateRefs(primary, Object.entries(pins).map(([name, id]) => `create ${name} ${id}`));
  }
}

/** Deletes whichever of a park's refs there are. A repository that is gone has none. */
export async function deletePins({ id, worktrees }: Park): Promise<void> {
  for (const primary of new Set(worktrees.map(({ primary }) => primary))) {
    if (locateAt(primary).kind !== "checkout") continue;
    const refs = await readRefs(primary, [pinPrefix(id)]);
    await updateRefs(primary, [...refs.keys()].map((name) => `delete ${name}`));
  }
}

/** Applies lines of `git update-ref --stdin` as one transaction. */
export async function updateRefs(root: string, lines: readonly string[]): Promise<void> {
  if (lines.length === 0) return;
  const input = lines.map((line) => `${line}\n`).join("");
  await writeGit(root, "update-ref", { flags: ["--stdin"], input, config: DURABLY });
}
