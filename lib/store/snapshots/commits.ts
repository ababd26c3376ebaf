/** Saving the commits that no remote has. */

import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { FATAL, inputLines, readGit } from "../../git/read.ts";
import { totalSize } from "../files/manifest.ts";
import { estimatePack, planPacks, readGraph, savePacks } from "../objects/history.ts";
import type { BlobWriter } from "../objects/write.ts";
import type { SavedCommit, SnapshotContents } from "./contents.ts";
import type { Allowance } from "./limits.ts";
import type { SnapshotRecord } from "./records.ts";
import type { CheckoutSurvey } from "./survey.ts";

/** How many of the newest commits to try for, in turn. With no remote, all history is unpushed. */
const COMMIT_COUNTS = [100_000, 1000, 100, 10, 1] as const;

/** Only this many are described one by one, which is how their loss is noticed. */
const MOST_LISTED = 1000;

/** How commits are named among what was left out. */
export const COMMITS = "unpushed commits";

const UNPUSHED = ["--not", "--remotes"];

type History = Pick<SnapshotContents, "commits" | "packs"> & { count: number };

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
    input: inputLines(revisions),
    accept: mayStopShort ? [FATAL] : [],
  });
  const commits: SavedCommit[] = [];
  const fields = stdout.split("\0").values();
  for (const field of fields) {
    const blob = /^\n?:\d+ \d+ \w+ (\w+) /.exec(field)?.[1];
    if (blob) {
      const path = fields.next().value ?? "";
      commits.at(-1)?.changes.push(/^0+$/.test(blob) ? [path] : [path, blob]);
    } else if (field.trim()) {
      const [ids = "", authored = "", subject = ""] = field.trimStart().split("\n");
      const [id = "", ...parents] = ids.trim().split(" ");
      commits.push({ id, parents, authored, subject, changes: [] });
    }
  }
  return commits;
}

/** Saves as many of the newest unpushed commits as fit, and uses again what `before` has of them. */
export async function saveCommits(
  places: Places,
  { checkout: { root }, refs, refsDigest }: CheckoutSurvey,
  writer: BlobWriter,
  allowance: Allowance,
  before: { snapshot: SnapshotRecord; contents: SnapshotContents } | undefined,
): Promise<History> {
  const known = before?.contents.packs ?? [];
  if (before?.snapshot.refsDigest === refsDigest && !allowance.spend({ bytes: totalSize(known) })) {
    const leftOut = before.snapshot.skipped.find(({ path }) => path === COMMITS);
    if (leftOut) allowance.skip(COMMITS, leftOut.reason);
    return { commits: before.contents.commits, packs: known, count: before.snapshot.commits };
  }
  const tips = refs.filter(({ isElsewhere }) => !isElsewhere).map(({ id }) => id);
  const all = tips.length > 0
    ? await readGraph(root, tips, [`-${COMMIT_COUNTS[0] + 1}`, ...UNPUSHED])
    : new Map();
  if (all.size === 0) return { commits: [], packs: [], count: 0 };

  let reason = "more than one snapshot may hold";
  for (const count of new Set(COMMIT_COUNTS.map((most) => Math.min(most, all.size)))) {
    const plan = planPacks(new Map(all.entries().take(count)), known);
    const read = await probe(() =>
      Promise.all([
        estimatePack(root, plan),
        readCommits(root, tips, [`-${Math.min(count, MOST_LISTED)}`, ...UNPUSHED]),
      ])
    );
    // History that git cannot read must not keep the files out of the snapshot.
    if (!read.ok) {
      reason = `cannot be read (${read.reason})`;
      continue;
    }
    const [newBytes, commits] = read.value;
    const refusal = allowance.spend({ bytes: totalSize(plan.reused) + newBytes, newBytes });
    if (refusal) {
      reason = refusal;
      continue;
    }
    if (count < all.size) allowance.skip(COMMITS, `all but the newest ${count}: ${reason}`);
    return { commits, packs: await savePacks(places, root, plan, writer), count };
  }
  allowance.skip(COMMITS, reason);
  return { commits: [], packs: [], count: 0 };
}
