/**
 * What a snapshot has that is now lost: deleted or mostly replaced, and in no other file, commit or
 * stash. Only content is compared, and never the command that changed it. Read-only.
 */

import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { commitsOf, savedTips, type SnapshotContents } from "../snapshots/contents.ts";
import type { Snapshot } from "../snapshots/records.ts";
import { readWatchedRefs } from "../snapshots/refs.ts";
import type { CheckoutSurvey } from "../snapshots/survey.ts";
import { type GitNow, readNewCommits } from "./holders.ts";
import { findLostFiles, listChanges, type LostFile } from "./lost_files.ts";
import { findLostTips, type LostTip } from "./lost_tips.ts";

/** What a snapshot has that the present lacks. */
export interface Missing {
  files: LostFile[];
  tips: LostTip[];
}

/** Compares a snapshot with a survey of its checkout or, without one, with the checkout gone. */
export async function compareWithPresent(
  places: Places,
  snapshot: Snapshot,
  contents: SnapshotContents,
  survey: CheckoutSurvey | undefined,
): Promise<Missing> {
  const { root, commonDir } = snapshot.checkout;
  const { files: saved, commits } = contents;
  const tips = savedTips(contents);
  if (!survey && (!exists(commonDir) || snapshot.series.record?.isReplaced)) {
    return {
      files: saved.map((file) => ({ ...file, fate: "deleted", isReset: false, isSmall: false })),
      tips: tips.map((tip) => ({ ...tip, commits: commitsOf(tip.id, commits) })),
    };
  }
  const git: GitNow = survey
    ? { folder: root, refs: survey.refs }
    : { folder: commonDir, isGone: true, refs: (await readWatchedRefs(commonDir)).local };
  const changes = listChanges(saved, survey);
  const moved = tips.filter((tip) => !git.refs.some(({ id }) => id === tip.id));
  if (changes.length + moved.length === 0) return { files: [], tips: [] };

  const newCommits = await readNewCommits(git, snapshot, contents);
  const comparison = { places, snapshot, saved, survey, git, newCommits };
  const [files, lostTips] = await Promise.all([
    findLostFiles(changes, comparison),
    findLostTips(moved, commits, comparison),
  ]);
  return { files, tips: lostTips };
}
