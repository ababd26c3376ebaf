/** Looking at what a call did, or at a worktree that has gone, and telling of a loss once. */

import type { HookPayload } from "../../interfaces/client.ts";
import { locateAt } from "../../git/checkout.ts";
import { exists, readText, unlessAbsent } from "../../base/files/read.ts";
import { isWithin, realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { inspectSettings } from "../../base/settings.ts";
import { worktreeName } from "../../model/worktree/name.ts";
import { listSeriesFolders, seriesAt } from "../checkouts/series.ts";
import { listLosses, type Loss } from "../losses/losses.ts";
import { type SnapshotOccasion, whyNoSnapshots } from "../snapshots/occasion.ts";
import { addMark, hasMark, watchPath } from "../snapshots/records.ts";
import { type HookNews, takeOrWarn } from "./before.ts";
import { readDue, removeDue } from "./due.ts";

export async function tellOfLosses(places: Places, payload: HookPayload): Promise<HookNews> {
  const { sessionId, cwd } = payload;
  const due = readDue(places, sessionId);
  const checks = [...due.values()].flatMap((check) => check ?? []);
  const called = new Set(checks.filter(({ call }) => call).flatMap(({ roots }) => roots));
  const settings = inspectSettings(places).values;
  const occasion: SnapshotOccasion = {
    places,
    settings,
    sessionId,
    now: Date.now(),
    reason: "after-command",
  };
  const gone = cwd ? stopWatchingGone(places, realPathOrSame(cwd)) : [];
  const roots = new Set([...checks.flatMap(({ roots }) => roots), ...gone]);
  const warnings = checks.flatMap(({ warning }) => warning ?? []);
  try {
    for (const root of roots) warnings.push(...await lookAt(root, called.has(root), occasion));
  } finally {
    removeDue(due.keys());
  }
  const untold = await listUntold(places, [...roots], occasion.now);
  const losses = untold.filter(({ snapshot }) => addMark(snapshot, "told")).map(describe);
  return { losses, warnings };
}

/** `wasCalled` is whether a call of this session's may just have changed it. */
async function lookAt(
  root: string,
  wasCalled: boolean,
  occasion: SnapshotOccasion,
): Promise<string[]> {
  const { places, now } = occasion;
  const found = locateAt(root);
  if (found.kind === "checkout") {
    const isWanted = wasCalled && !whyNoSnapshots(occasion, found.checkout);
    return isWanted ? await takeOrWarn(found.checkout, occasion) : [];
  }
  const { noteRemoval } = await import("../losses/removal.ts");
  for (const series of seriesAt(places, root)) await noteRemoval(places, series, now);
  return [];
}

/** The checkouts around `cwd` that were watched, and have gone. Each is given only once. */
function stopWatchingGone(places: Places, cwd: string): string[] {
  return listSeriesFolders(places).flatMap((folder) => {
    const [root, primary] = readText(watchPath({ folder }))?.split("\n") ?? [];
    if (!root || !primary || !isWithin(primary, cwd) || exists(`${root}/.git`)) return [];
    unlessAbsent(() => Deno.removeSync(watchPath({ folder })));
    return [root];
  });
}

/** The losses in some checkouts of which nobody has been told. */
export async function listUntold(
  places: Places,
  roots: readonly string[],
  now: number,
): Promise<Loss[]> {
  const { losses } = await listLosses(places, now, roots.flatMap((root) => seriesAt(places, root)));
  return losses.filter(({ snapshot }) => !hasMark(snapshot, "told"));
}

function describe({ path, removed, what, next }: Loss): string {
  const event = removed
    ? `The worktree ${worktreeName(path)} was removed with unsaved work`
    : `Unsaved work in ${worktreeName(path)} was discarded`;
  return `${event} (${what}). To get it back: ${next}`;
}
