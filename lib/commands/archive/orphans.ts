/** Which records the app cannot reach, and Steward may therefore archive in the file. Pure. */

import type { DesktopRecord } from "../../adapters/desktop/record.ts";
import type { Workspace } from "../../adapters/desktop/store.ts";
import type { SessionSources } from "../../model/session/join.ts";
import type { Sweep } from "../../safety/sweep.ts";
import { DAY, latest } from "../../base/clock.ts";

/** How long a workspace must have been cold, and how much colder than the live one. */
const COLD = 2 * DAY;

/** A record that was left alone, and why. */
export interface SkippedRecord {
  sessionId: string;
  title: string | null;
  path: string | null;
  reason: string;
}

/** A record of a SAFE session in an orphaned workspace. */
export interface Orphan {
  store: string;
  record: DesktopRecord;
}

/** Why a workspace is not orphaned, or undefined if it is. */
export function whyNotOrphaned(
  workspace: Workspace,
  all: readonly Workspace[],
  { transcripts, live }: Pick<SessionSources, "transcripts" | "live">,
  now: number,
): string | undefined {
  if (workspace.live) return "its workspace is the live one: use the app's own archive tool";
  const transcriptIds = new Set(workspace.records.flatMap((record) => record.transcriptIds));
  const sessionIds = new Set(workspace.records.map(({ sessionId }) => sessionId));
  const isHere = live.some(({ sessionId = "", hostSessionId = "", damaged }) =>
    damaged || transcriptIds.has(sessionId) || sessionIds.has(hostSessionId)
  );
  if (isHere) return "its workspace has a live session";

  const own = transcripts.filter(({ sessionId }) => transcriptIds.has(sessionId));
  const activeAt = latest([workspace.lastSeenAt, ...own.map(({ at }) => at)]) ?? now;
  if (now - activeAt < COLD) return "its workspace was active in the last two days";
  const newest = latest(all.map(({ lastSeenAt }) => lastSeenAt)) ?? activeAt;
  if (newest - activeAt < COLD) return "its workspace is not two days colder than the live one";
  return undefined;
}

/** Sorts the records of a sweep's SAFE rows by whether their workspace is orphaned. */
export function findOrphans(
  sweep: Sweep,
  now: number,
): { orphans: Orphan[]; skipped: SkippedRecord[] } {
  const safe = new Set(sweep.rows.filter((row) => row.safe).map((row) => row.sessionId));
  const orphans: Orphan[] = [];
  const skipped: SkippedRecord[] = [];
  for (const { path: store, workspaces } of sweep.sources.stores) {
    for (const workspace of workspaces) {
      const reason = whyNotOrphaned(workspace, workspaces, sweep.sources, now);
      for (const record of workspace.records) {
        const { sessionId, title = null, path, isArchived } = record;
        if (isArchived || !safe.has(sessionId)) continue;
        if (reason === undefined) orphans.push({ store, record });
        else skipped.push({ sessionId, title, path, reason });
      }
    }
  }
  return { orphans, skipped };
}
