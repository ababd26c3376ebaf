/** Reading what a session has changed: under each prompt, and on its branch. Read-only. */

import { pathKey } from "../../base/files/paths.ts";
import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { checkoutName } from "../../model/worktree/name.ts";
import { compareStates, type StateComparison } from "../../store/changes/compare.ts";
import {
  type CheckoutState,
  readPastStates,
  readPresentState,
  stateOfSurvey,
} from "../../store/changes/state.ts";
import { compareWithBase, type MergeTarget, readParkedState } from "../../store/changes/work.ts";
import type { Series } from "../../store/checkouts/series.ts";
import type { Park } from "../../store/parks/park.ts";
import type { LoggedTurn } from "../../store/prompts/turns.ts";
import { latestAt, readLastScan, readSnapshots } from "../../store/snapshots/records.ts";

/** The parks of the worktrees that are gone. Most users have none, and need not load their reader. */
async function readParks(places: Places): Promise<Map<string, Park>> {
  return (await import("../../store/parks/lookup.ts")).parkedWorktrees(places);
}

/** A checkout as it is, or as it was parked, or as it was last seen. */
export async function readLastState(
  places: Places,
  { commonDir }: RepositoryPaths,
  root: string,
): Promise<CheckoutState | undefined> {
  if (exists(`${root}/.git`)) return await readPresentState({ root });
  const park = (await readParks(places)).get(pathKey(root));
  if (park) return await readParkedState(places, commonDir, park);
  const snapshot = latestAt(places, root);
  return snapshot && (await readPastStates(places, commonDir, [snapshot])).get(snapshot.id);
}

/** A checkout as it is now, ignored files included. */
export async function surveyState(
  places: Places,
  series: Pick<Series, "checkout"> & Partial<Series>,
): Promise<CheckoutState> {
  const { surveyCheckout } = await import("../../store/snapshots/survey.ts");
  const { checkout, folder } = series;
  const hidden = folder ? readLastScan({ folder })?.hidden : undefined;
  return stateOfSurvey(await surveyCheckout(places, checkout, { hidden }));
}

/** What changed under each turn. One whose snapshots are no longer kept is left out. */
export async function compareTurns(
  places: Places,
  turns: readonly LoggedTurn[],
): Promise<Map<LoggedTurn, StateComparison>> {
  const compared = new Map<LoggedTurn, StateComparison>();
  for (const [series, own] of Map.groupBy(turns, ({ series }) => series)) {
    const folder = series.checkout.commonDir;
    const all = [...readSnapshots(series)];
    const isGoingOn = series.presence !== "gone" && own.some(({ end }) => !end);
    const endOf = ({ end }: LoggedTurn): string | undefined =>
      end?.snapshotId ?? (isGoingOn ? undefined : all[0]?.id);
    const ids = new Set(own.flatMap((turn) => [turn.start.snapshotId, endOf(turn)]));
    const [past, present] = await Promise.all([
      readPastStates(places, folder, all.filter(({ id }) => ids.has(id))),
      isGoingOn ? surveyState(places, series) : undefined,
    ]);
    const pairs = new Map<LoggedTurn, [CheckoutState, CheckoutState]>();
    for (const turn of own) {
      const end = endOf(turn);
      const [from, to] = [past.get(turn.start.snapshotId), end ? past.get(end) : present];
      if (from && to) pairs.set(turn, [from, to]);
    }
    const results = (await compareStates({ folder }, [...pairs.values()])).values();
    for (const turn of pairs.keys()) compared.set(turn, results.next().value as StateComparison);
  }
  return compared;
}

/** The other work that would conflict with a checkout's, and why any could not be read. */
export async function listConflicts(
  places: Places,
  repository: RepositoryPaths,
  target: MergeTarget,
  own: { root: string; comparison: StateComparison },
): Promise<{ conflicts: { name: string; paths: string[] }[]; problems: string[] }> {
  const { commonDir, primary } = repository;
  const parked = exists(`${places.store}/parks`) ? [...(await readParks(places)).values()] : [];
  const roots = new Set([
    ...[primary, ...listLinkedWorktrees(commonDir).map(({ root }) => root)]
      .filter((root) => exists(`${root}/.git`)),
    ...parked.filter(({ worktrees }) => worktrees[0]?.commonDir === commonDir)
      .map(({ root }) => root),
  ]);
  roots.delete(own.root);
  if (roots.size === 0) return { conflicts: [], problems: [] };
  const nameOf = (root: string): string => checkoutName(primary, root);
  const problems: string[] = [];
  const others = await Promise.all(Array.from(roots, async (root) => {
    const read = await probe(async () => {
      const state = await readLastState(places, repository, root);
      return state ? [{ root, comparison: await compareWithBase(target, state) }] : [];
    });
    if (!read.ok) problems.push(`Cannot tell whether ${nameOf(root)} conflicts: ${read.reason}`);
    return read.ok ? read.value : [];
  }));
  const { findConflicts } = await import("../../store/changes/conflicts.ts");
  const found = await findConflicts(places, commonDir, [own, ...others.flat()], own);
  const conflicts = found.map(({ between, paths }) => ({ name: nameOf(between[1].root), paths }));
  return { conflicts, problems };
}
