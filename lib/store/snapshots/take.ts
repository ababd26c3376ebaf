/**
 * Taking a snapshot. It changes nothing in the repository. A call that waits for one usually finds
 * nothing new, so all that saving takes is loaded only when there is something to save.
 */

import type { Checkout } from "../../git/checkout.ts";
import { HOUR } from "../../base/clock.ts";
import { exists } from "../../base/files/read.ts";
import { replaceFile } from "../../base/files/write.ts";
import type { SnapshotOccasion } from "./occasion.ts";
import {
  LAST_LOOK,
  type LastLook,
  lastLookPath,
  latestIn,
  recordPath,
  seriesFolder,
  type Snapshot,
  watchPath,
  withSeriesLock,
} from "./records.ts";
import { type CheckoutSurvey, surveyCheckout } from "./survey.ts";

/** The snapshot that matches a checkout now. One that never had anything to save has none. */
export interface Taken {
  snapshot: Snapshot | undefined;
  isNew: boolean;
}

const MOST_SESSIONS = 20;

/** A large checkout is left alone for this many times as long as a look at it took. */
const REST_FACTOR = 25;

/** Takes a snapshot, unless the last one still matches. A failure records nothing. */
export function takeSnapshot(checkout: Checkout, occasion: SnapshotOccasion): Promise<Taken> {
  const { places, settings, now, sessionId } = occasion;
  const limits = [
    settings.snapshotFileMegabytes,
    settings.snapshotFiles,
    settings.snapshotMegabytes,
  ];
  const folder = seriesFolder(places, checkout.root);
  return withSeriesLock(places, checkout.root, async () => {
    if (occasion.isStillWanted?.() === false) return { snapshot: latestIn(folder), isNew: false };
    const last = LAST_LOOK.read(lastLookPath(folder));
    const started = performance.now();
    // A file that goes while it is being listed fails the survey.
    const look = (): Promise<CheckoutSurvey> =>
      surveyCheckout(places, checkout, { hidden: last?.hidden, limits });
    const survey = await look().catch(look);
    const rest = survey.isLarge ? (performance.now() - started) * REST_FACTOR : undefined;

    const latest = latestIn(folder);
    const isSame = survey.fingerprint !== undefined && survey.fingerprint === last?.fingerprint &&
      latest?.id === last.snapshotId && !(latest && exists(recordPath(places, latest, "loss")));
    const { snapshot, isComplete } = isSame
      ? { snapshot: latest, isComplete: true }
      : await (await import("./save.ts")).saveSnapshot(survey, occasion, last !== undefined);

    const sessionIds = new Set([...last?.sessionIds ?? [], ...sessionId ? [sessionId] : []]);
    const next: LastLook = {
      at: now,
      fingerprint: isComplete ? survey.fingerprint : undefined,
      snapshotId: snapshot?.id,
      restUntil: rest && Date.now() + rest,
      sessionIds: [...sessionIds].slice(-MOST_SESSIONS),
      hidden: survey.hidden,
    };
    const isOnRecord = isSame && !rest && now - last.at < HOUR &&
      sessionIds.size === last.sessionIds.length && survey.hidden.stamp === last.hidden?.stamp;
    if (!isOnRecord) LAST_LOOK.write(lastLookPath(folder), next);
    if (snapshot && !exists(watchPath(folder))) {
      replaceFile(watchPath(folder), `${checkout.root}\n${checkout.primary}\n`);
    }
    return { snapshot, isNew: snapshot !== undefined && snapshot.id !== latest?.id };
  });
}
