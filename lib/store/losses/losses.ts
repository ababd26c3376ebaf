/** The losses that have not been undone, across all repositories. */

import { DAY } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { isUnnoticedRemoval } from "./gone.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { needsRewind, rewindCommand } from "./commands.ts";
import { readNotableLosses } from "./open_losses.ts";
import { listSeries, type Series } from "../checkouts/series.ts";
import { latestIn, type LossRecord, readLastScan, type Snapshot } from "../snapshots/records.ts";

/** Work that was lost, and that a snapshot can bring back. */
export interface Loss {
  /** The snapshot that has it. */
  snapshot: Snapshot;
  path: string;
  branch: string | undefined;
  /** The sessions that have worked there, the latest last. */
  sessionIds: string[];
  /** Whether the whole worktree went. Otherwise some work in it was discarded. */
  removed: boolean;
  /** In a few words, such as `.env, 2 commits`. It holds file names as they are. */
  what: string;
  /** When it was noticed or, until a hook has noticed it, when the work was last seen. */
  at: number;
  /** The command that undoes it. */
  next: string;
  /** Whether that is a `rewind`, since `recover` overwrites nothing. */
  needsRewind?: boolean;
}

/**
 * The losses that are worth a word, newest first, and the reasons that any could not be read. Work
 * that was discarded counts for a day, since it is often meant to go. It only reads, and runs git
 * only for a worktree that has gone since a hook last ran.
 */
export async function listLosses(
  places: Places,
  now: number,
  among: readonly Series[] = listSeries(places),
): Promise<{ losses: Loss[]; unreadable: string[] }> {
  const unreadable = among.flatMap((series) =>
    series.problem && latestIn(series) ? series.problem : []
  );
  const found = await Promise.all(
    among.map((series) =>
      lossesIn(places, series).catch((error) => {
        unreadable.push(messageOf(error));
        return [];
      })
    ),
  );
  // Every worktree of a repository sees the loss of a stash or of a branch that none has out.
  const seen = new Set<string>();
  const losses = found.flat().sort((a, b) => a.loss.at - b.loss.at).filter(({ record }) => {
    const isNews = record.files.length > 0 || record.tips.some((id) => !seen.has(id));
    for (const id of record.tips) seen.add(id);
    return isNews && (record.removed || now - record.noticedAt < DAY);
  });
  return { losses: losses.map(({ loss }) => loss).reverse(), unreadable };
}

async function lossesIn(
  places: Places,
  series: Series,
): Promise<{ loss: Loss; record: LossRecord }[]> {
  const records = readNotableLosses(series);
  const latest = series.presence === "gone" ? latestIn(series) : undefined;
  if (latest && isUnnoticedRemoval(latest)) {
    const { readRemoval } = await import("./removal.ts");
    const lastSeenAt = readLastScan(series)?.at ?? latest.takenAt;
    records.push({ snapshot: latest, loss: await readRemoval(places, latest, lastSeenAt) });
  }
  if (records.length === 0) return [];
  const sessionIds = readLastScan(series)?.sessionIds ?? [];
  return records.flatMap(({ snapshot, loss: record }) => {
    const { summary: what, removed, noticedAt: at } = record;
    if (!what) return [];
    const { checkout: { root: path }, branch, id } = snapshot;
    const next = needsRewind(record)
      ? rewindCommand(id, record.files)
      : shellCommand("steward", "recover", id);
    return [{
      record,
      loss: {
        snapshot,
        path,
        branch,
        sessionIds,
        removed,
        what,
        at,
        next,
        needsRewind: needsRewind(record),
      },
    }];
  });
}
