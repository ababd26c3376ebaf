/** What an entry of the setting `snapshotsExclude` takes in. In doubt, it takes in more. */

import type { Checkout } from "../../git/checkout.ts";
import { listFolder } from "../../base/files/read.ts";
import { ancestry, expandHome, isWithin, pathKey, realPathOrSame } from "../../base/files/paths.ts";
import { probeSync } from "../../base/probe.ts";
import { join, matchesGlob, relative, resolve, sep } from "../../base/files/quick_path.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";

/** From the first name with a wildcard to the end. */
const PATTERN = /[^\\/]*[*?[{].*$/s;

/** Whether the entry names a checkout, its primary checkout, or a folder above either. */
export function excludesCheckout(entry: string, home: string, checkout: Checkout): boolean {
  const pattern = PATTERN.exec(entry)?.[0];
  return [checkout.root, checkout.primary].some((path) =>
    // A folder may really be called `app[2]`.
    isWithin(realFolder(entry, home), path) ||
    (pattern !== undefined && matchesBelow(baseOf(entry, home) ?? topOf(path), pattern, path))
  );
}

/** Whether the entry names only some of a checkout's files, or of its primary checkout's. */
export function excludesPart(entry: string, home: string, { root, primary }: Checkout): boolean {
  const base = baseOf(entry, home);
  if (!base || ![root, primary].some((folder) => isWithin(folder, base))) return false;
  if (/[\\/]\.claude[\\/]worktrees\b/.test(base)) return false;
  const owner = probeSync(() => findCheckout(base)?.root);
  return !owner.ok || owner.value === root || owner.value === primary;
}

function realFolder(path: string, home: string): string {
  return realPathOrSame(resolve(expandHome(path, home)));
}

/** The folder before the first wildcard. An entry that begins with `**` has none. */
function baseOf(entry: string, home: string): string | undefined {
  const base = entry.replace(PATTERN, "");
  return base === "" ? undefined : realFolder(base, home);
}

function topOf(path: string): string {
  return [...ancestry(path)].at(-1) ?? path;
}

function matchesBelow(base: string, pattern: string, path: string): boolean {
  const listed = probeSync(() => listFolder(base));
  // A wildcard may stand for a link, and a checkout is known by its real path.
  const viaLinks = (listed.ok ? listed.value : []).filter(({ isSymlink }) => isSymlink)
    .map(({ name }) => ({ link: join(base, name), target: realPathOrSame(join(base, name)) }))
    .filter(({ target }) => isWithin(target, path))
    .map(({ link, target }) => join(link, relative(target, path)));
  // `app-*/**` is meant to take in `app-1` itself.
  const glob = comparable(pattern).replace(/(\/\*\*)?\/*$/, "");
  return [path, ...viaLinks].flatMap((spelling) => [...ancestry(spelling)])
    .filter((folder) => isWithin(base, folder))
    .some((folder) => matchesGlob(comparable(relative(base, folder)), glob));
}

/** With forward slashes, and no name that begins with a dot, which a wildcard would pass over. */
function comparable(path: string): string {
  return pathKey(path).replaceAll(sep, "/").replace(/(?<=^|[/{,])\./g, "\u2024");
}
