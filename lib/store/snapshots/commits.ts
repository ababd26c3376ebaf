/** Copying the commits that no remote has, with their trees and blobs, into the content store. */

import { describeObjects, listObjects, readBlobs } from "../../git/objects.ts";
import { FATAL, readGit } from "../../git/read.ts";
import { probe } from "../../base/probe.ts";
import { hasContent } from "../content/store.ts";
import type { StoreWriter } from "../content/writer.ts";
import { totalSize } from "../files/manifest.ts";
import type { SavedCommit, SavedObject, SnapshotContents } from "./contents.ts";
import type { Allowance } from "./limits.ts";
import type { CheckoutSurvey } from "./survey.ts";

/** How many of the newest commits to try for, in turn. With no remote, all history is unpushed. */
const COMMIT_COUNTS = [1000, 100, 10, 1];
const MAX_OBJECTS = 50_000;

/** How commits are named among what was left out. */
export const COMMITS = "unpushed commits";

type History = Pick<SnapshotContents, "commits" | "objects">;

/**
 * The commits that some revisions select, newest first. A revision that is gone selects none. With
 * `mayStopShort`, the list ends at a commit whose trees a partial clone never fetched.
 */
export async function readCommits(
  folder: string,
  revisions: readonly string[],
  flags: readonly string[],
  { mayStopShort = false }: { mayStopShort?: boolean } = {},
): Promise<SavedCommit[]> {
  if (revisions.every((revision) => revision.startsWith("^"))) return [];
  const { stdout } = await readGit(folder, "log", {
    flags: [
      ...["-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--diff-merges=first-parent"],
      ...["--date-order", "--format=%H %P%n%at %ae%n%s", "--ignore-missing", "--stdin", ...flags],
    ],
    input: revisions.map((revision) => `${revision}\n`).join(""),
    accept: mayStopShort ? [FATAL] : [],
  });
  const commits: SavedCommit[] = [];
  const fields = stdout.split("\0").values();
  for (const field of fields) {
    const blobId = /^\n?:\d+ \d+ \w+ (\w+) /.exec(field)?.[1];
    if (blobId) {
      const path = fields.next().value ?? "";
      commits.at(-1)?.changes.push(/^0+$/.test(blobId) ? [path] : [path, blobId]);
    } else if (field.trim()) {
      const [ids = "", authored = "", subject = ""] = field.trimStart().split("\n");
      const [id = "", ...parents] = ids.trim().split(" ");
      commits.push({ id, parents, authored, subject, changes: [] });
    }
  }
  return commits;
}

/** Stores as many of the newest unpushed commits as fit. `known` is from the snapshot before. */
export async function saveCommits(
  { checkout: { root }, refs }: CheckoutSurvey,
  writer: StoreWriter,
  allowance: Allowance,
  known: readonly SavedObject[],
): Promise<History> {
  const tips = refs.filter(({ isElsewhere }) => !isElsewhere).map(({ id }) => id);
  const stored = new Map(
    known.filter(({ sha256 }) => hasContent(writer.store, sha256)).map((one) => [one.id, one]),
  );
  let reason: string | undefined;
  for (const count of COMMIT_COUNTS) {
    const read = await probe(() =>
      readCommits(root, tips, [`-${count + 1}`, "--not", "--remotes"])
    );
    // History that git cannot read must not keep the files out of the snapshot.
    if (!read.ok) {
      reason = `cannot be read (${read.reason})`;
      continue;
    }
    const commits = read.value;
    if (commits.splice(count).length > 0) reason ??= "more than one snapshot may hold";
    const ids = await listObjectsOf(root, commits);
    if (ids.length > MAX_OBJECTS) {
      reason = "more objects than one snapshot may hold";
      continue;
    }
    const fresh = await describeObjects(root, ids.filter((id) => !stored.has(id)));
    const refusal = allowance.spend({
      bytes: totalSize(fresh) + totalSize(ids.flatMap((id) => stored.get(id) ?? [])),
      newBytes: totalSize(fresh),
      largest: fresh.reduce((most, { size }) => Math.max(most, size), 0),
    });
    if (refusal) {
      reason = refusal;
      continue;
    }
    for await (const [object, bytes] of readBlobs(root, fresh)) {
      stored.set(object.id, { ...object, sha256: writer.add(bytes) });
    }
    if (reason) allowance.skip(COMMITS, `all but the newest ${commits.length}: ${reason}`);
    return { commits, objects: ids.flatMap((id) => stored.get(id) ?? []) };
  }
  allowance.skip(COMMITS, reason ?? "");
  return { commits: [], objects: [] };
}

/** The objects that some commits add to the commits that they build on. */
async function listObjectsOf(root: string, commits: readonly SavedCommit[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const ids = new Set(commits.map(({ id }) => id));
  const bases = new Set(commits.flatMap(({ parents }) => parents)).difference(ids);
  return await listObjects(root, [], [...ids, ...Array.from(bases, (id) => `^${id}`)]);
}
