/** Whether a repository, as of dotfiles, has taken in Steward's own data. */

import { join, relative, sep } from "node:path";
import { nulFields, readGit } from "../../git/read.ts";
import { exists } from "../../base/files/read.ts";
import { realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { isStoredIn, listOwnFolders } from "../../base/records/own_folders.ts";
import { settingsPath } from "../../base/settings.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";

/** One of Steward's folders that is in a checkout, with how many of its files git has or sees. */
export interface ExposedFolder {
  root: string;
  /** From the root. */
  path: string;
  /** Committed or staged. */
  tracked: number;
  /** Neither tracked nor ignored. */
  visible: number;
  /** Whether the user's settings are in it. */
  hasSettings: boolean;
}

/** The folders of which git tracks or sees any file. */
export async function findExposedFolders(places: Places): Promise<ExposedFolder[]> {
  const exposed: ExposedFolder[] = [];
  for (const folder of listOwnFolders(places).map(realPath)) {
    const root = findCheckout(folder)?.root;
    if (!root) continue;
    const path = relative(root, folder).replaceAll(sep, "/") || ".";
    const count = async (...flags: string[]): Promise<number> => {
      const { stdout } = await readGit(root, "ls-files", {
        flags: ["-z", ...flags],
        paths: [path],
      });
      return nulFields(stdout).filter((file) => isStoredIn(folder, join(root, file))).length;
    };
    const [tracked, visible] = await Promise.all([
      count("--cached"),
      count("--others", "--exclude-standard"),
    ]);
    const hasSettings = exists(settingsPath({ steward: folder }));
    if (tracked + visible > 0) exposed.push({ root, path, tracked, visible, hasSettings });
  }
  return exposed;
}
