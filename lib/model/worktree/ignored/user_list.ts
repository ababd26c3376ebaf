/** The user's own list of what can be rebuilt, which follows gitignore's rules. */

import { readList } from "../../../base/files/read.ts";
import type { Places } from "../../../base/places.ts";
import { join } from "../../../base/files/quick_path.ts";

/** Paths are from the checkout's root, and a folder's ends in `/`. */
export interface RebuildableList {
  /** True if the list has the path, false if a `!` line takes it back, else undefined. */
  says(path: string): boolean | undefined;
  /** Whether a line is for this very file, as `*.db` is, and not for all that is in its folder. */
  singlesOut(path: string): boolean;
}

/** Reads the list, if the user has one. Only then is a package loaded. */
export async function readRebuildable(places: Places): Promise<RebuildableList | undefined> {
  const lines = readList(join(places.config, "session-sweep-rebuildable.txt")).flatMap(toPatterns);
  if (lines.length === 0) return undefined;
  const { default: ignore } = await import("ignore");
  const options = { ignoreCase: true, allowRelativePaths: true };
  const all = ignore(options).add(lines);
  const forFiles = ignore(options).add(lines.filter((line) => !/(^|\/)\**$/.test(line)));
  return {
    says(path) {
      const { ignored, unignored } = all.test(path.normalize("NFC"));
      return ignored || (unignored ? false : undefined);
    },
    singlesOut(path) {
      const folder = path.slice(0, path.lastIndexOf("/") + 1);
      return forFiles.ignores(path) && (folder === "" || !forFiles.ignores(folder));
    },
  };
}

/** A path may be typed as on Windows or with `./`, and a name may really have brackets. */
function toPatterns(line: string): string[] {
  const pattern = line.normalize("NFC").replace(/\\(?![#![\] *?])/g, "/").replace(
    /^(!?)\.\//,
    "$1/",
  );
  return [...new Set([pattern, pattern.replace(/(?<!\\)[[\]]/g, "\\$&")])];
}
