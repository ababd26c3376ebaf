/**
 * A snapshot that its hook does not wait for. Those of a turn's start and end are taken at once, and
 * logged. Of the others, at most one is taken and one waits for each checkout.
 */

import type { HookPayload } from "../../interfaces/client.ts";
import { toolCallsOf, turnOf } from "../../model/session/hook_calls.ts";
import type { Checkout } from "../../git/checkout.ts";
import { MINUTE, SECOND } from "../../base/clock.ts";
import { isWithin, realPathOrSame } from "../../base/files/paths.ts";
import { exists } from "../../base/files/read.ts";
import { removeTree } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { join, resolve } from "../../base/files/quick_path.ts";
import type { SnapshotOccasion } from "../snapshots/occasion.ts";
import { openSeries, seriesAt, withSeriesLock } from "../checkouts/series.ts";
import { addTurnMark } from "../prompts/log.ts";
import { readLastScan, type Snapshot, type SnapshotReason } from "../snapshots/records.ts";
import { keepOwnConversation } from "../transcripts/from_hook.ts";
import { isUpkeepDue } from "../upkeep/schedule.ts";
import { prepare, takeOrWarn } from "./before.ts";
import { addDue, clearOldMarks, hasBeenWarned, readDue } from "./due.ts";
import { listUntold } from "./tell.ts";

const REASONS: Readonly<Record<string, SnapshotReason>> = {
  SessionStart: "session-start",
  UserPromptSubmit: "prompt",
  Stop: "stop",
  StopFailure: "stop",
};

const LONGEST_REST = 10 * MINUTE;

/** For this long, a call that can discard work is taken to be under way. */
const CALL_TIME = 10 * SECOND;

/**
 * Takes the snapshots, and leaves what there is to say for the session's next hook. `pending` names
 * the file by which `hooks/snapshot.sh` holds back a turn's writes until its snapshot is taken.
 */
export async function snapshotInBackground(
  places: Places,
  payload: HookPayload,
  pending?: string,
): Promise<void> {
  const { event, sessionId, cwd = "" } = payload;
  const reason = REASONS[event] ?? "tools";
  const { occasion, checkouts, warnings, hasProblems } = prepare(places, payload, reason);
  const calls = toolCallsOf(payload);
  // After a shell command, files that have gone are its doing, and no removal is under way.
  const mayDefer = !calls.some(({ command }) => command);
  // Once the call is over, a first copy of another repository could save nothing from it.
  const workedIn = [cwd, ...calls.flatMap(({ path }) => path ?? [])]
    .map((path) => realPathOrSame(resolve(cwd, path)));
  const wanted = checkouts.filter(({ root, commonDir }) =>
    workedIn.some((path) => isWithin(root, path)) || commonDir === checkouts[0]?.commonDir ||
    seriesAt(places, root).length > 0
  );
  const hold = pending && join(places.store, "pending", pending);
  const { turnId, isNotification } = turnOf(payload);
  const kind = hold && !isNotification ? "prompt" : reason === "stop" ? "stop" : undefined;
  const own = kind && wanted[0];
  if (own) {
    const onTaken = (snapshot: Snapshot): void => {
      // If the turn gave up waiting, this may have some of its writes.
      if (!hold || exists(hold)) {
        addTurnMark(snapshot, { kind, at: occasion.now, sessionId, turnId });
      }
    };
    const how = { isRequired: kind === "prompt", mayDefer: kind === "stop", onTaken };
    warnings.push(...await takeOrWarn(own, { ...occasion, ...how, reason: kind }));
  }
  if (hold) removeTree(hold);
  warnings.push(...await keepOwnConversation(payload, checkouts, occasion));
  const results = await Promise.all(
    wanted.filter((one) => one !== own).map((one) => takeInTurn(one, { ...occasion, mayDefer })),
  );
  const at = Date.now();
  const untold = await listUntold(places, wanted.map(({ root }) => root), at);
  if (untold.length > 0) addDue(places, sessionId, { at, roots: untold.map(({ path }) => path) });
  for (const warning of [...warnings, ...results.flat()]) {
    if (!hasBeenWarned(places, sessionId, warning)) {
      addDue(places, sessionId, { at, roots: [], warning });
    }
  }
  clearOldMarks(places, at);
  if (reason === "session-start" && checkouts[0]) {
    await (await import("../parks/backup.ts")).adoptBackupsOf(places, checkouts[0].root);
  }
  // A default may keep less than the setting that could not be read.
  if (hasProblems || !isUpkeepDue(places, at)) return;
  await (await import("../upkeep/upkeep.ts")).tidyStore({ ...occasion, now: at });
}

async function takeInTurn(checkout: Checkout, occasion: SnapshotOccasion): Promise<string[]> {
  const { places } = occasion;
  const { root } = checkout;
  const turn = await probe(() => waitForTurn(places, checkout));
  if (turn.ok && !turn.value) return [];
  // Half of a call's effects would make two losses of one. The hook after the call sees them all.
  const isStillWanted = (): boolean =>
    ![...readDue(places).values()].some((check) =>
      check?.call && check.roots.includes(root) && Date.now() - check.at < CALL_TIME
    );
  return await takeOrWarn(checkout, { ...occasion, now: Date.now(), isStillWanted });
}

/** Waits out a snapshot under way, and the rest after it. False if another waits, and will do. */
async function waitForTurn(places: Places, checkout: Checkout): Promise<boolean> {
  const series = await openSeries(places, checkout);
  const options = { write: true, create: true, mode: 0o600 };
  using place = Deno.openSync(join(series.folder, "waiting.lock"), options);
  if (!place.tryLockSync(true)) return false;
  const last = await withSeriesLock(series, () => readLastScan(series));
  const rest = Math.min(LONGEST_REST, (last?.restUntil ?? 0) - Date.now());
  if (rest > 0) await new Promise((resolve) => setTimeout(resolve, rest));
  return true;
}
