/**
 * Taking a snapshot. It changes nothing in the repository. A call that waits for one usually finds
 * nothing new, so all that saving takes is loaded only when there is something to save.
 */

import { HOUR } from "../../base/clock.ts";
import { readText } from "../../base/files/read.ts";
import { replaceFile } from "../../base/files/write.ts";
import type { Checkout } from "../../git/checkout.ts";
import { openSeries, withSeriesLock } from "../checkouts/series.ts";
import { isHeldReason, type SnapshotOccasion } from "./occasion.ts";
import {
  addMark,
  latestIn,
  readLastScan,
  readLoss,
  type Snapshot,
  watchPath,
  writeLastScan,
} from "./records.ts";
import { type CheckoutSurvey, surveyCheckout } from "./survey.ts";

/** The snapshot that matches a checkout now. One that never had anything to save has none. */
export interface Taken {
  snapshot: Snapshot | undefined;
  isNew: boolean;
}

const MOST_SESSIONS = 20;

/** Background snapshots of a large checkout pause for this many times the length of a scan. */
const PAUSE_FACTOR = 25;

/** Takes a snapshot, unless the last one still matches. A failure records nothing. */
export async function takeSnapshot(checkout: Checkout, occasion: SnapshotOccasion): Promise<Taken> {
  const { places, settings, now, sessionId, reason } = occasion;
  const limits = [
    settings.snapshotFileMegabytes,
    settings.snapshotFiles,
    settings.snapshotMegabytes,
  ];
  const opened = await openSeries(places, checkout);
  return await withSeriesLock(opened, async () => {
    if (occasion.isStillWanted?.() === false) return { snapshot: latestIn(opened), isNew: false };
    const last = readLastScan(opened);
    const started = performance.now();
    // A file that goes while it is being listed fails the survey.
    const scan = (): Promise<CheckoutSurvey> =>
      surveyCheckout(places, checkout, { hidden: last?.hidden, limits });
    const survey = await scan().catch(scan);
    const pause = survey.isLarge ? (performance.now() - started) * PAUSE_FACTOR : undefined;
    // The survey has read the remotes, which may have changed.
    const series = await openSeries(places, checkout, survey.config);

    const latest = latestIn(series);
    const isSame = survey.fingerprint !== undefined && survey.fingerprint === last?.fingerprint &&
      latest?.id === last.snapshotId && (latest ? !readLoss(latest) : !occasion.isRequired);
    const { snapshot, isComplete } = isSame
      ? { snapshot: latest, isComplete: true }
      : await (await import("./save.ts")).saveSnapshot(
        series,
        survey,
        occasion,
        last !== undefined,
      );
    if (snapshot && isHeldReason(reason) && !isHeldReason(snapshot.reason)) {
      addMark(snapshot, "held");
    }

    if (snapshot) occasion.onTaken?.(snapshot);

    const sessionIds = new Set([...last?.sessionIds ?? [], ...sessionId ? [sessionId] : []]);
    const isOnRecord = isSame && !pause && now - last.at < HOUR &&
      sessionIds.size === last.sessionIds.length && survey.hidden.stamp === last.hidden?.stamp;
    if (!isOnRecord) {
      writeLastScan(series, {
        at: now,
        fingerprint: isComplete ? survey.fingerprint : undefined,
        snapshotId: snapshot?.id,
        restUntil: pause && Date.now() + pause,
        sessionIds: [...sessionIds].slice(-MOST_SESSIONS),
        hidden: survey.hidden,
      });
    }
    const watched = `${checkout.root}\n${checkout.primary}\n`;
    if (snapshot && readText(watchPath(series)) !== watched) {
      replaceFile(watchPath(series), watched);
    }
    return { snapshot, isNew: snapshot !== undefined && snapshot.id !== latest?.id };
  });
}
