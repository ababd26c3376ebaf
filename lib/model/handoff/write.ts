/** The one writer of new handoffs, of every kind. It never overwrites. */

import { join } from "../../base/files/quick_path.ts";
import { createFile, refuseLinksBelow } from "../../base/files/write.ts";

/** Where a new handoff goes. */
export interface HandoffDestination {
  /** No link below this folder is followed. */
  base: string;
  folder: string;
  /** Asked again, with the next number, for as long as the name is taken. */
  nameFor(attempt: number): string;
}

/** Creates the file under the first name that is free, and gives its path. */
export function createHandoff(
  { base, folder, nameFor }: HandoffDestination,
  content: string,
): string {
  refuseLinksBelow(base, folder);
  for (let attempt = 0;; attempt++) {
    const path = join(folder, nameFor(attempt));
    if (createFile(path, content)) return path;
  }
}
