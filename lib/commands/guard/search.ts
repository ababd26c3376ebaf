/** Finding the checkouts at any depth below a folder that is about to be removed. */

import { basename, dirname, join, parse } from "node:path";
import { type Checkout, locateAt } from "../../git/checkout.ts";
import { listFolder } from "../../base/files/read.ts";
import { isWithin } from "../../base/files/paths.ts";
import { createRuleFinder } from "../../model/worktree/ignored/match.ts";
import { FOLDER_RULES } from "../../model/worktree/ignored/rules.ts";

/** How many folders one search may read. */
export const MOST_FOLDERS = 20_000;

const TEMPORARY = /^(\/private)?\/(tmp|var\/tmp|var\/folders)\//;
const CACHE = new RegExp(
  "/(\\.cache|Library/Caches|AppData/Local/(Temp|[^/]*cache)|\\.npm|\\.pub-cache|" +
    "\\.cargo/(git|registry)|\\.m2/repository|go/pkg/mod)/",
  "i",
);

/** Whether a folder is, or lies in, a cache or the system's temporary folder. */
export function isDisposable(folder: string, home: string): boolean {
  const isInHome = isWithin(home, folder);
  const path = `${isInHome ? folder.slice(home.length) : folder}/`.replaceAll("\\", "/");
  return CACHE.test(path) || !isInHome && TEMPORARY.test(path);
}

/**
 * The outermost checkouts at or below a folder, nearest first. It follows no link, and stays out of
 * dependencies, build output and caches. `isComplete` is false if it gave up where work may be.
 */
export function searchCheckouts(
  top: string,
  home: string,
  mostFolders: number = MOST_FOLDERS,
): { checkouts: Checkout[]; isComplete: boolean } {
  const { root } = parse(top);
  const findRule = createRuleFinder(root, FOLDER_RULES);
  const isGenerated = (folder: string): boolean =>
    findRule(folder.slice(root.length).replaceAll("\\", "/")) !== undefined;
  const checkouts: Checkout[] = [];
  const queue = [basename(top) === ".git" ? dirname(top) : top];
  for (const [count, folder] of queue.entries()) {
    if (count === mostFolders) {
      return { checkouts, isComplete: queue.slice(count).every((one) => isDisposable(one, home)) };
    }
    try {
      const entries = listFolder(folder);
      const found = entries.some(({ name }) => name === ".git" || name === "HEAD") &&
        locateAt(folder);
      if (found && found.kind === "checkout") checkouts.push(found.checkout);
      else if (isWithin(top, folder) && !isDependency(folder)) {
        for (const { name, isDirectory } of entries) {
          if (isDirectory) queue.push(join(folder, name));
        }
      }
    } catch (error) {
      // Shared folders hold other users' private ones, which `rm` cannot enter either.
      if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    }
  }
  return { checkouts, isComplete: true };

  /** The folder that is removed is always read, since a clone directly in it may be somebody's. */
  function isDependency(folder: string): boolean {
    if (folder === top) return false;
    return isGenerated(folder) || isGenerated(dirname(folder)) ||
      CACHE.test(`/${basename(folder)}/`);
  }
}
