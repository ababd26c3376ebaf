/**
 * The folders that hold Steward's data, which a repository of dotfiles must not track. A
 * repository's `.claude/handoffs` is not one of them: its records may be committed.
 */

import { exists, listNames, lstat } from "../files/read.ts";
import { ancestry, isWithin, pathKey } from "../files/paths.ts";
import type { Places } from "../places.ts";
import { probeSync } from "../probe.ts";
import { basename, dirname, join } from "../files/quick_path.ts";

/** The name of the event log in each folder of Steward's below `<config>/sessions`. */
export const EVENT_LOG = "events.jsonl";

/** The files at the top of such a folder that the user edits, and may commit. */
const USER_FILES = [".gitignore", "settings.json"];

/** The data folders that exist. `ignore_own_folders` in hooks/run.sh lists those in `<config>`. */
export function listOwnFolders({ steward, handoffs, plugin, store, sessions }: Places): string[] {
  const logs = listNames(sessions).map((name) => join(sessions, name))
    .filter((folder) => exists(join(folder, EVENT_LOG)));
  return [...[steward, handoffs, plugin, store].filter(exists), ...logs];
}

/** The data folder that is or contains a folder. `<config>/sessions` itself is the client's. */
export function ownFolderOf(places: Places, folder: string): string | undefined {
  return [places.steward, places.handoffs, places.plugin, places.store].find((own) =>
    isWithin(own, folder)
  ) ??
    [...ancestry(folder)].find((above) => pathKey(dirname(above)) === pathKey(places.sessions));
}

/** Whether a path is data that Steward stored in `folder`. Both must be resolved already. */
export function isStoredIn(folder: string, path: string): boolean {
  const isAtTop = pathKey(dirname(path)) === pathKey(folder);
  return isWithin(folder, path) && !(isAtTop && USER_FILES.includes(basename(path)));
}

/**
 * Makes git ignore a folder. Rules that the user put there stay. It never throws, since a full
 * disk must not stop the commands that make room.
 */
export function hideFromGit(folder: string): void {
  const path = join(folder, ".gitignore");
  probeSync(() => {
    const found = lstat(path);
    if (!found || (found.isFile && found.size === 0)) {
      Deno.writeTextFileSync(path, "*\n", { mode: 0o600 });
    }
  });
}
