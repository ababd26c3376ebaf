/** Saying that a loss was meant. It is no longer shown, and its snapshot stays for the usual time. */

import type { Places } from "../../base/places.ts";
import { seriesAt } from "../../store/checkouts/series.ts";
import { migrateAll } from "../../store/legacy/migrate.ts";
import { listLosses } from "../../store/losses/losses.ts";
import { readNotableLosses } from "../../store/losses/open_losses.ts";
import { noteRemoval } from "../../store/losses/removal.ts";
import { closeLoss } from "../../store/snapshots/records.ts";
import { type RecoverySource, rootsAround } from "./source.ts";

/** A loss that was dismissed, or in a dry run would be. */
export interface DismissedLoss {
  id: string;
  path: string;
  what: string;
}

/** Dismisses one snapshot's loss, or every loss in and around a checkout. */
export async function dismissLosses(
  places: Places,
  source: Exclude<RecoverySource, { kind: "park" }>,
  { now, dryRun }: { now: number; dryRun: boolean },
): Promise<DismissedLoss[]> {
  if (!dryRun) await migrateAll(places);
  const roots = source.kind === "checkout"
    ? await rootsAround(places, source.root)
    : [source.snapshot.checkout.root];
  const series = roots.flatMap((root) => seriesAt(places, root));
  for (const one of dryRun ? [] : series) await noteRemoval(places, one, now);
  // The first has a removal that is not yet on record, and the second what was lost over a day ago.
  const found = [
    ...(await listLosses(places, now, series)).losses,
    ...series.flatMap(readNotableLosses).map(({ snapshot, loss }) => ({
      snapshot,
      what: loss.summary ?? "",
    })),
  ].filter(({ snapshot }) => source.kind === "checkout" || snapshot.id === source.snapshot.id);
  return Array.from(
    new Map(found.map((loss) => [loss.snapshot.id, loss])).values(),
    ({ snapshot, what }) => {
      if (!dryRun) closeLoss(snapshot, "dismissed", now);
      return { id: snapshot.id, path: snapshot.checkout.root, what };
    },
  );
}
