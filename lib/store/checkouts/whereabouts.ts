/**
 * Finding where a checkout is now. It is known by its git folder's inode and time of creation, which
 * a rename keeps and a new clone does not share, so nothing is written into it. No process is started.
 */

import { exists, listFolder, lstat } from "../../base/files/read.ts";
import { ancestry, isWithin, pathKey } from "../../base/files/paths.ts";
import { dirname, join, relative } from "../../base/files/quick_path.ts";
import { probeSync } from "../../base/probe.ts";
import { type Checkout, locateAt } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";

/** A checkout as it was last seen. */
export interface Sighting {
  checkout: Checkout;
  /** Absent where the file system does not say when a folder was made. */
  gitDirStamp?: string;
  commonDirStamp?: string;
  /** Where its disk was mounted, if that is not the store's disk. */
  volume?: string;
}

/**
 * - `unlinked`: a worktree that is there, but needs `git worktree repair` since its repository moved.
 * - `unplugged`: its disk is not mounted.
 * - `unreadable`: its folder cannot be looked into, so nothing is known of it.
 */
export type CheckoutPresence = "present" | "unlinked" | "unplugged" | "unreadable" | "gone";

/** Where a checkout is, or where it would be. */
export interface Whereabouts {
  checkout: Checkout;
  presence: CheckoutPresence;
  /** Why it is unreadable. */
  problem?: string;
}

const MOST_FOLDERS_SEARCHED = 5000;

/** macOS asks the user before a program may list these. */
const GUARDED_IN_HOME = /^(\..*|Desktop|Documents|Downloads|Library|Movies|Music|Pictures)$/;

export function stampOf(folder: string): string | undefined {
  const info = probeSync(() => lstat(folder));
  const createdAt = info.ok && info.value?.birthtime?.getTime();
  return info.ok && createdAt ? `${info.value?.ino}@${createdAt}` : undefined;
}

export function sight(checkout: Checkout, store: string): Sighting {
  const device = lstat(checkout.commonDir)?.dev;
  const storeDevice = [...ancestry(store)].map((folder) => lstat(folder)).find(Boolean)?.dev;
  return {
    checkout,
    gitDirStamp: stampOf(checkout.gitDir),
    commonDirStamp: stampOf(checkout.commonDir),
    volume: device === storeDevice
      ? undefined
      : [...ancestry(checkout.commonDir)].findLast((folder) => lstat(folder)?.dev === device),
  };
}

/** Follows a checkout that was renamed or moved. Another that has taken its path stands in for it. */
export function findWhereabouts(seen: Sighting, home: string): Whereabouts {
  const found = probeSync(() => searchFor(seen, home));
  return found.ok
    ? found.value
    : { checkout: seen.checkout, presence: "unreadable", problem: found.reason };
}

function searchFor(seen: Sighting, home: string): Whereabouts {
  const there = checkoutAt(seen.checkout.root);
  if (there && stampOf(there.gitDir) === seen.gitDirStamp) {
    return { checkout: there, presence: "present" };
  }
  const moved = findMovedRepository(seen, home);
  const expected = moved ? transplant(seen.checkout, moved) : seen.checkout;
  const registered = expected.linked && seen.gitDirStamp !== undefined &&
    listLinkedWorktrees(expected.commonDir).find(({ gitDir }) =>
      stampOf(gitDir) === seen.gitDirStamp
    );
  const roots = [...registered ? [registered.root] : [], expected.root];
  const [found] = roots.flatMap((root) => checkoutAt(root) ?? [])
    .filter(({ commonDir }) => !moved || pathKey(commonDir) === pathKey(moved.commonDir));
  if (found) return { checkout: found, presence: "present" };
  if (moved && registered) {
    // A worktree outside the project's folder has stayed where it was.
    const root = [expected.root, registered.root].find((one) => exists(join(one, ".git")));
    if (root) return { checkout: { ...expected, root }, presence: "unlinked" };
  }
  return { checkout: expected, presence: isUnplugged(seen) ? "unplugged" : "gone" };
}

function checkoutAt(root: string): Checkout | undefined {
  const found = locateAt(root);
  return found.kind === "checkout" ? found.checkout : undefined;
}

function isUnplugged({ volume }: Sighting): boolean {
  if (volume === undefined) return false;
  const info = lstat(volume);
  return !info || (dirname(volume) !== volume && info.dev === lstat(dirname(volume))?.dev);
}

/** The paths that a checkout would have in another clone. One outside its project's folder stays. */
export function transplant(
  checkout: Checkout,
  clone: Pick<Checkout, "primary" | "commonDir">,
): Checkout {
  const { root, gitDir, commonDir, primary, linked } = checkout;
  const follows = isWithin(primary, root) || !exists(dirname(root));
  return {
    root: follows ? join(clone.primary, relative(primary, root)) : root,
    gitDir: join(clone.commonDir, relative(commonDir, gitDir)),
    commonDir: clone.commonDir,
    primary: clone.primary,
    linked,
  };
}

/** The repository's primary checkout, if it is no longer at its path but here or near there. */
export function findMovedRepository(
  { checkout: { primary, commonDir }, commonDirStamp }: Pick<Sighting, "commonDirStamp"> & {
    checkout: Pick<Checkout, "primary" | "commonDir">;
  },
  home: string,
): Checkout | undefined {
  if (commonDirStamp === undefined || stampOf(commonDir) === commonDirStamp) return undefined;
  const inner = relative(primary, commonDir);
  const here = probeSync(() => findCheckout(".")?.primary);
  const match = [...here.ok && here.value ? [here.value] : [], ...listNear(primary, home)]
    .find((folder) => stampOf(join(folder, inner)) === commonDirStamp);
  return match === undefined ? undefined : checkoutAt(match);
}

/** The folders that a rename of this one, or of one above it, or a move next door, could have made. */
function listNear(path: string, home: string): string[] {
  const above = [...ancestry(dirname(path))];
  const depth = above.findIndex(exists);
  // One level more each way, but never out of the home or up to the top of the disk.
  const nearest = above[depth] ?? path;
  const isAtTop = nearest === home || above.length - depth < 4;
  let level = [isAtTop ? nearest : dirname(nearest)];
  const found: string[] = [];
  for (
    let steps = depth + (isAtTop ? 2 : 3);
    steps > 0 && found.length < MOST_FOLDERS_SEARCHED;
    steps--
  ) {
    level = level.flatMap((folder) => listSubfolders(folder, folder === home))
      .slice(0, MOST_FOLDERS_SEARCHED);
    found.push(...level);
    level = level.filter((folder) => !exists(join(folder, ".git")));
  }
  return found;
}

function listSubfolders(folder: string, isHome: boolean): string[] {
  const listed = probeSync(() => listFolder(folder));
  return (listed.ok ? listed.value : [])
    .filter(({ name, isDirectory }) => isDirectory && !(isHome && GUARDED_IN_HOME.test(name)))
    .map(({ name }) => join(folder, name));
}
