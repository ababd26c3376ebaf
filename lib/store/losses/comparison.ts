/** What the parts of a comparison share. */

import type { Places } from "../../base/places.ts";
import type { FileEntry } from "../files/manifest.ts";
import type { SavedCommit, SnapshotFile } from "../snapshots/contents.ts";
import type { Snapshot } from "../snapshots/records.ts";
import type { CheckoutSurvey } from "../snapshots/survey.ts";
import type { GitNow } from "./holders.ts";

/** A saved file that is no longer at its path. `now` is what is there, if a file or link is. */
export interface Change {
  file: SnapshotFile;
  now: FileEntry | undefined;
}

/** What a comparison of files works from. Without a survey, the checkout has gone. */
export interface LossComparison {
  places: Places;
  snapshot: Snapshot;
  saved: readonly SnapshotFile[];
  survey: CheckoutSurvey | undefined;
  git: GitNow;
  newCommits: readonly SavedCommit[];
}
