/** Which pieces of unfinished work would conflict. Only those that touch a path in common are merged. */

import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { listPathsSince } from "../../git/history/commit_paths.ts";
import { findEnclosing } from "../../store/files/manifest.ts";

/** A checkout with work that has yet to be merged. */
export interface OpenCheckout {
  root: string;
  commonDir: string;
  head: string;
  /** Its uncommitted paths. */
  dirty: readonly string[];
  /** The tips of the default branch, here and on the remotes. */
  defaultTips: readonly string[];
}

/** Another checkout, and the paths at which a merge with it would stop. */
export interface ConflictWith {
  root: string;
  paths: string[];
}

/** The conflicts of each checkout, by its root, and why any repository went unchecked. */
export async function readConflicts(
  places: Places,
  checkouts: readonly OpenCheckout[],
): Promise<{ byRoot: Map<string, ConflictWith[]>; failures: string[] }> {
  const byRoot = new Map<string, ConflictWith[]>();
  const results = await Promise.all(
    [...Map.groupBy(checkouts, ({ commonDir }) => commonDir)].map(([commonDir, own]) =>
      probe(async () => await mergeAll(places, commonDir, await withSharedPaths(commonDir, own)))
    ),
  );
  for (const [root, other] of results.flatMap((one) => one.ok ? one.value : [])) {
    byRoot.set(root, [...byRoot.get(root) ?? [], other]);
  }
  return { byRoot, failures: results.flatMap((one) => one.ok ? [] : one.reason) };
}

async function withSharedPaths(
  commonDir: string,
  checkouts: readonly OpenCheckout[],
): Promise<OpenCheckout[]> {
  if (checkouts.length < 2) return [];
  const heads = checkouts.map(({ head }) => head);
  const bases = checkouts.find(({ defaultTips }) => defaultTips.length > 0)?.defaultTips;
  const committed = bases && await listPathsSince(commonDir, heads, bases.slice(0, 1));
  const touched = checkouts.map(({ head, dirty }) =>
    new Set([...dirty, ...committed?.get(head) ?? []])
  );
  const reaches = (a: Set<string>, b: Set<string>): boolean =>
    a.values().some((path) => findEnclosing(b, path) !== undefined);
  return checkouts.filter((_, index) => {
    const own = touched[index] ?? new Set();
    return touched.some((other) => other !== own && (reaches(own, other) || reaches(other, own)));
  });
}

async function mergeAll(
  places: Places,
  commonDir: string,
  checkouts: readonly OpenCheckout[],
): Promise<[string, ConflictWith][]> {
  if (checkouts.length === 0) return [];
  const [{ findConflicts }, { readPresentState }, { compareWithBase, readMergeTarget }] =
    await Promise.all([
      import("../../store/changes/conflicts.ts"),
      import("../../store/changes/state.ts"),
      import("../../store/changes/work.ts"),
    ]);
  const target = await readMergeTarget(commonDir);
  const works = await Promise.all(checkouts.map(async ({ root }) => (
    { root, comparison: await compareWithBase(target, await readPresentState({ root })) }
  )));
  return (await findConflicts(places, commonDir, works)).flatMap((
    { between: [a, b], paths },
  ): [string, ConflictWith][] => [[a.root, { root: b.root, paths }], [b.root, {
    root: a.root,
    paths,
  }]]);
}
