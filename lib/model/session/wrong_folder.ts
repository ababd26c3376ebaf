/** Noticing that a session has been resumed by hand outside the worktree that its work is in. */

import { exists } from "../../base/files/read.ts";
import { isWithin, realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { harmless, shellCommand } from "../../base/text/escape.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { findSite } from "../worktree/site.ts";
import { readActivity } from "./activity.ts";
import { readRelocator } from "../worktree/arrivals.ts";
import { shortId } from "./names.ts";

/** What to tell the user and the model, if the session is not where its work is. */
export function wrongFolderNotice(
  places: Places,
  file: TranscriptFile,
  cwd: string,
): string | undefined {
  const activity = exists(file.path) ? readActivity(file) : undefined;
  const worked = activity && readRelocator(places)(activity).cwd;
  const worktree = worked === undefined ? undefined : findSite({ cwd: worked }).worktree;
  if (!worktree || isWithin(worktree.root, realPath(cwd))) return undefined;
  const state = worktree.state === "present"
    ? "but it has been resumed outside it"
    : "which is gone";
  return harmless(
    `This session's work is in the worktree ${worktree.root}, ${state}. ` +
      `Before any edit, quit and run: ${
        shellCommand("steward", "resume", shortId(file.sessionId))
      }`,
  );
}
