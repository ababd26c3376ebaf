/** Before a call that can discard work. The call waits for this, so it loads little. */

import type { HookPayload } from "../../interfaces/client.ts";
import { toolCallsOf } from "../../model/session/hook_calls.ts";
import { type Checkout, locateAt } from "../../git/checkout.ts";
import { SECOND } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { inspectSettings } from "../../base/settings.ts";
import {
  SnapshotDeferredError,
  type SnapshotOccasion,
  whyExcludedByPart,
  whyNoSnapshots,
} from "../snapshots/occasion.ts";
import { IN_USE } from "../files/manifest.ts";
import { NO_ROOM } from "../snapshots/records.ts";
import { takeSnapshot } from "../snapshots/take.ts";
import { addDue } from "./due.ts";
import { findTargets } from "./targets.ts";

/** About as long as it takes to remove a worktree with its dependencies. */
const REMOVAL_TIME = 5 * SECOND;

/** What a hook has to say. */
export interface HookNews {
  /** For the user and the model. */
  losses: string[];
  /** For the user, once in a session. */
  warnings: string[];
}

/** The occasion of a hook, and the checkouts of which it may take a snapshot. */
export function prepare(
  places: Places,
  payload: HookPayload,
  reason: SnapshotOccasion["reason"],
): { occasion: SnapshotOccasion; checkouts: Checkout[]; warnings: string[]; hasProblems: boolean } {
  const { values: settings, problems } = inspectSettings(places);
  const { sessionId, cwd } = payload;
  const occasion = { places, settings, now: Date.now(), reason, sessionId };
  const isStopped = problems.some(({ stopsSnapshots }) => stopsSnapshots);
  const targets = cwd && (settings.snapshots || isStopped)
    ? findTargets(cwd, toolCallsOf(payload), places.home)
    : [];
  const checkouts = targets.filter((checkout) => !whyNoSnapshots(occasion, checkout));
  const ofSettings = (isStopped ? targets : checkouts).length === 0
    ? []
    : problems.map(({ message, fix }) =>
      `${message}. ${isStopped ? "" : "Snapshots go on without it. "}${fix}`
    );
  const ofExclusions = targets.flatMap((checkout) => {
    const why = whyExcludedByPart(occasion, checkout);
    const fix = "Name the whole repository there, or remove the entry.";
    return why ? [`No snapshot is taken of ${checkout.root}: ${why}. ${fix}`] : [];
  });
  const warnings = [...ofSettings, ...ofExclusions];
  return { occasion, checkouts, warnings, hasProblems: problems.length > 0 };
}

/** Takes a snapshot, and gives what the user should be warned of. It never throws. */
export async function takeOrWarn(
  checkout: Checkout,
  occasion: SnapshotOccasion,
): Promise<string[]> {
  try {
    const { snapshot } = await takeSnapshot(checkout, occasion);
    return [NO_ROOM, IN_USE]
      .filter((cause) => snapshot?.skipped.some(({ reason }) => reason.includes(cause)))
      .map((cause) =>
        `Some work in ${checkout.root} is in no snapshot: ${cause}. See steward snapshot.`
      );
  } catch (error) {
    if (error instanceof SnapshotDeferredError) {
      await new Promise((resolve) => setTimeout(resolve, REMOVAL_TIME));
    }
    if (locateAt(checkout.root).kind !== "checkout") return [];
    if (error instanceof SnapshotDeferredError) {
      return await takeOrWarn(checkout, { ...occasion, now: Date.now(), mayDefer: false });
    }
    const cause = messageOf(error);
    return [`No snapshot was taken of ${checkout.root}: ${cause}. To try again: steward snapshot`];
  }
}

export async function snapshotBeforeCall(places: Places, payload: HookPayload): Promise<HookNews> {
  const { occasion, checkouts, warnings } = prepare(places, payload, "before-command");
  if (checkouts.length > 0) {
    const roots = checkouts.map(({ root }) => root);
    // On a full disk, the snapshot says what is wrong.
    probeSync(() => addDue(places, payload.sessionId, { at: occasion.now, roots, call: true }));
  }
  const results = await Promise.all(checkouts.map((checkout) => takeOrWarn(checkout, occasion)));
  return { losses: [], warnings: [...warnings, ...results.flat()] };
}
