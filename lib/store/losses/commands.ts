/** The commands that undo a loss. Pure. */

import { shellCommand } from "../../base/text/escape.ts";
import type { LossRecord } from "../snapshots/records.ts";

const MOST_PATHS = 12;

/** Puts back files that `recover` will not overwrite. Too many to name, they go with all others. */
export function rewindCommand(id: string, paths: readonly string[]): string {
  const named = paths.length > MOST_PATHS ? [] : paths;
  const flags = named.flatMap((path) => ["--file", path.replace(/^[-~]/, "./$&")]);
  return shellCommand("steward", "rewind", id, ...flags);
}

/** Whether it takes `rewind` to undo a loss. For more, `recover` adds what it can and leads on. */
export function needsRewind({ files, tips, overwritten }: LossRecord): boolean {
  return tips.length === 0 && files.length <= MOST_PATHS &&
    overwritten.some((path) => files.includes(path));
}
