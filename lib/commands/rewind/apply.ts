/**
 * Applying a rewind. The present is saved before anything changes, and each file appears whole. So
 * after a kill, the same command finishes it and the undo takes it back.
 */

import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { currentClient } from "../../model/session/client.ts";
import { stateOfSnapshot } from "../../store/changes/state.ts";
import { withSeriesLock } from "../../store/checkouts/series.ts";
import { reserveSpool } from "../../store/objects/history.ts";
import { inStore } from "../../store/objects/read.ts";
import { addTurnMark, readTurnMarks } from "../../store/prompts/log.ts";
import { addNotice } from "../../store/prompts/notices.ts";
import { readContents } from "../../store/snapshots/read.ts";
import { addMark, type Snapshot } from "../../store/snapshots/records.ts";
import { takeSnapshot } from "../../store/snapshots/take.ts";
import { requireStored } from "../recover/stored.ts";
import { checkOutFiles, openHistory } from "./committed.ts";
import { decideRewind } from "./decide.ts";
import { changeFiles } from "./files.ts";
import { describeRewind, requireRewindable, type RewindOutcome } from "./outcome.ts";
import { describeForModel } from "./report.ts";
import type { RewindRequest } from "./request.ts";

/** A request, and the paths that the user has seen listed, if they were asked. */
export interface RewindPlan extends RewindRequest {
  agreed?: string[];
}

/** `onSaved` is given the id that undoes it, before the first file changes. */
export async function applyRewind(
  places: Places,
  plan: RewindPlan,
  onSaved?: (undo: string) => void,
): Promise<RewindOutcome> {
  const { checkout, series } = plan.snapshot;
  const settings = await requireRewindable(places, plan);
  const savedAt = Date.now();
  const occasion = { places, settings, now: savedAt, isRequired: true };
  const taken = await takeSnapshot(checkout, { ...occasion, reason: "before-rewind" });
  const before = taken.snapshot as Snapshot;
  const outcome = await withSeriesLock(
    series,
    () => rewind(places, plan, before, savedAt, onSaved),
  );
  if (outcome.written.length + outcome.removed.length === 0) return outcome;

  for (const sessionId of listAffectedSessions(plan)) {
    addNotice(places, sessionId, describeForModel(outcome));
  }
  // The files are back, so a failure to note that is no failure of the rewind.
  await probe(() =>
    takeSnapshot(checkout, { ...occasion, now: Date.now(), reason: "after-rewind" })
  );
  return outcome;
}

async function rewind(
  places: Places,
  plan: RewindPlan,
  before: Snapshot,
  savedAt: number,
  onSaved: ((undo: string) => void) | undefined,
): Promise<RewindOutcome> {
  const target = await requireStored(places, plan.snapshot);
  using spool = reserveSpool(places);
  const stateOf = async (one: Snapshot) => stateOfSnapshot(one, await readContents(places, one));
  const [present, past, source] = await Promise.all([
    stateOf(before),
    stateOf(target),
    openHistory(places, target, spool.path),
  ]);
  const decision = await decideRewind(places, plan, source, [present, past]);
  const agreed = plan.agreed && new Set(plan.agreed);
  const { groups = [], unseen = [] } = Object.groupBy(
    decision.groups,
    (group) => !agreed || group.some(({ path }) => agreed.has(path)) ? "groups" : "unseen",
  );
  const paths = groups.flat().filter(({ after }) => after?.status === "committed")
    .map(({ path }) => path);
  const [described, committed] = await Promise.all([
    describeRewind(plan, decision, source, [present.head, past.head]),
    checkOutFiles(source, past.head, paths, spool.path),
  ]);

  if (groups.length > 0) {
    const sessionId = currentClient().sessionId;
    addTurnMark(before, { kind: "rewind", at: savedAt, sessionId, rewound: plan.sessionId });
    onSaved?.(before.id);
  }
  const sources = { store: inStore(places, target.copy), committed, savedAt };
  const { written, removed, failed } = await changeFiles(target.checkout.root, groups, sources);
  // What went was meant to go. After a kill it is not marked so, and is told of as a loss.
  if (groups.length > 0) {
    for (const mark of ["told", "dismissed"] as const) {
      addMark(before, mark);
    }
  }
  failed.push(
    ...unseen.flat().map(({ path }) => ({ path, reason: "it changed after you were asked" })),
  );
  return {
    ...{ ...described, written, removed },
    dryRun: false,
    skipped: [...decision.skipped, ...failed],
    undo: before.id,
    isComplete: failed.length === 0,
  };
}

/** The rewound session, and those that have been at work in the checkout since. */
function listAffectedSessions({ snapshot, at, sessionId }: RewindRequest): Set<string> {
  const later = readTurnMarks(snapshot.series).filter((mark) => mark.at >= at);
  return new Set([sessionId, ...later.map((mark) => mark.sessionId)].flatMap((id) => id ?? []));
}
