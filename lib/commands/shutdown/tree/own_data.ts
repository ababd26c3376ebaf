/** Steward's own data in a checkout, as in a repository of dotfiles. It may hold copies of secrets. */

import { join, relative, sep } from "node:path";
import { TRANSIT } from "../../../store/parks/park.ts";
import { realPath } from "../../../base/files/paths.ts";
import type { Places } from "../../../base/places.ts";
import { isStoredIn, listOwnFolders } from "../../../base/records/own_folders.ts";

/** For a path from the root, the folder of Steward's data that it is in, if any: `steward/`. */
export type OwnDataFinder = (path: string) => string | undefined;

export function ownDataFinder(places: Places, root: string): OwnDataFinder {
  const folders = listOwnFolders(places).map(realPath);
  return (path) => {
    const own = folders.find((folder) => isStoredIn(folder, join(root, path)));
    if (own) return `${relative(root, own).replaceAll(sep, "/") || "."}/`;
    const names = path.split("/");
    const depth = names.indexOf(TRANSIT) + 1;
    return depth > 0 ? `${names.slice(0, depth).join("/")}/` : undefined;
  };
}
