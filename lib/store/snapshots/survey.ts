/** Finding what exists only in a checkout, without reading a file. Read-only. */

import type { Checkout } from "../../git/checkout.ts";
import { type GitConfig, readConfig, setting } from "../../git/config.ts";
import type { ChangedPath } from "../../git/status.ts";
import { SECOND } from "../../base/clock.ts";
import { memoize } from "../../base/concurrency.ts";
import { listNames, lstat } from "../../base/files/read.ts";
import { quickHash } from "../../base/files/hash.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { listDifferences } from "../../model/worktree/differences.ts";
import { readRebuildable } from "../../model/worktree/ignored/user_list.ts";
import { databaseOf, isLogIndex } from "../files/databases.ts";
import { isFileOrLink, pathIn, readEntry, unreadable } from "../files/manifest.ts";
import type { LocalRef, SnapshotFile, TrackedRemoval } from "./contents.ts";
import type { LastScan, Snapshot } from "./records.ts";
import { readWatchedRefs } from "./refs.ts";

/** A checkout as it is now. */
export interface CheckoutSurvey
  extends Pick<Snapshot, "checkout" | "head" | "branch" | "upstream"> {
  /** Not yet read, and not yet held to any limit. */
  files: SnapshotFile[];
  /** The blobs that are staged, and differ from their files. */
  staged: { path: string; id: string; mode?: string }[];
  removals: TrackedRemoval[];
  /** Repositories within it, which a snapshot does not enter. */
  repositories: string[];
  /** Dependencies and build output, which it leaves out. */
  rebuildable: string[];
  refs: LocalRef[];
  refsDigest: string;
  config: GitConfig;
  hidden: NonNullable<LastScan["hidden"]>;
  /** The same for as long as nothing changes. Absent if a change might not show in it. */
  fingerprint: string | undefined;
  /** Whether it has so many files that looking at it is work. */
  isLarge: boolean;
}

/** About 10,000 tracked files. */
const LARGE_INDEX_BYTES = 1_000_000;
const MANY_FILES = 5000;

/**
 * Surveys a checkout. `hidden` is from the survey before. `limits` go into the digests, since what
 * was left out under one may fit under another.
 */
export async function surveyCheckout(
  places: Places,
  checkout: Checkout,
  { hidden, limits }: { hidden?: LastScan["hidden"]; limits?: readonly number[] } = {},
): Promise<CheckoutSurvey> {
  const { root, gitDir } = checkout;
  const startedAt = Date.now();
  const index = lstat(`${gitDir}/index`);
  const stamp = [index?.ino, index?.size, index?.mtime?.getTime()].join();
  const statuses = new Map<string, SnapshotFile["status"]>();
  // A folder such as a container's volume must not keep all other work out of the snapshot.
  const obstacles = new Map<string, SnapshotFile>();
  const onUnreadable = (path: string, reason: string): void => {
    // A database's journal may go, and come again, while the folder is being listed.
    const { kind, isGone } = readEntry(root, path);
    if (kind === "file") statuses.set(path, "ignored");
    if (kind === "file" || isGone) return;
    obstacles.set(path, {
      ...unreadable(path, reason.replace(/ \(os .*/s, "")),
      status: "ignored",
    });
  };
  const asked = readConfig(root);
  const cachedHidden = hidden?.stamp === stamp ? hidden.paths : undefined;
  const [config, status, watched, list] = await Promise.all([
    asked,
    asked.then((config) =>
      listDifferences(root, { config, hidden: cachedHidden ? "skip" : "suspect", onUnreadable })
    ),
    readWatchedRefs(root),
    readRebuildable(places),
  ]);
  const { head, branch } = status;
  const hiddenPaths = cachedHidden ?? status.hidden.filter((path) => isFileOrLink(root, path));
  const repositories: string[] = [];
  const rebuildable: string[] = [];
  for (const { kind, path } of status.untracked) {
    if (kind === "repository") repositories.push(`${path}/`);
    else statuses.set(path, "untracked");
  }
  for (const { kind, path } of status.ignored({ list })) {
    if (kind === "repository") repositories.push(`${path}/`);
    else if (kind === "rebuildable") rebuildable.push(path);
    else statuses.set(path, kind === "litter" ? kind : "ignored");
  }
  for (const path of hiddenPaths) if (isFileOrLink(root, path)) statuses.set(path, "changed");
  for (const { path, code } of status.changed) {
    if (!statuses.has(path) && (!code.includes("D") || isFileOrLink(root, path))) {
      statuses.set(path, "changed");
    }
  }
  dropOtherSpellings(root, statuses);
  completeDatabases(root, statuses);
  const files = [...readFiles(root, statuses, status.changed), ...obstacles.values()];
  const refs = watched.local;
  if (head && !branch) refs.unshift({ kind: "head", name: "HEAD", id: head });
  const refsDigest = quickHash(
    JSON.stringify([refs.filter(({ isElsewhere }) => !isElsewhere), watched.remotesDigest, limits]),
  );
  const looks = JSON.stringify([head, branch, status.changed, files, refsDigest]);
  const [remote, merge] = ["remote", "merge"].map((key) =>
    setting(config, `branch.${branch}.${key}`)
  );
  const justChanged = files.filter((file) => mayChangeUnseen(file, startedAt));
  for (const file of justChanged) file.ctime = undefined;
  return {
    checkout,
    head,
    branch,
    upstream: remote && merge ? [remote, merge] : undefined,
    files,
    staged: status.changed.flatMap(({ path, code, indexed, indexedMode: mode }) =>
      indexed && /^[AMT][^.]$/.test(code) ? [{ path, id: indexed, mode }] : []
    ),
    removals: status.changed.filter(({ code, indexed }) => indexed && code.includes("D"))
      .map(({ path, code }) => ({ path, inFolder: !statuses.has(path), inIndex: code[0] === "D" })),
    repositories,
    rebuildable,
    refs,
    refsDigest,
    config,
    hidden: { stamp, paths: hiddenPaths },
    fingerprint: justChanged.length === 0 ? quickHash(looks) : undefined,
    isLarge: (index?.size ?? 0) > LARGE_INDEX_BYTES || files.length > MANY_FILES,
  };
}

function readFiles(
  root: string,
  statuses: ReadonlyMap<string, SnapshotFile["status"]>,
  changed: readonly ChangedPath[],
): SnapshotFile[] {
  const staged = new Set(
    changed.filter(({ code }) => /^[AMT]\.$/.test(code)).map(({ path }) => path),
  );
  const unmerged = new Set(changed.filter(({ indexed }) => !indexed).map(({ path }) => path));
  return Array.from(
    statuses,
    ([path, status]) => ({
      ...readEntry(root, path),
      status,
      isStaged: staged.has(path) || undefined,
      isMerging: unmerged.has(path) || (unmerged.size > 0 && staged.has(path)) || undefined,
    }),
  )
    .filter(({ kind, isGone }) => kind !== "folder" && !isGone)
    .sort((a, b) => a.path < b.path ? -1 : 1);
}

/** A second write within the same tick of the file system's clock leaves the same times. */
function mayChangeUnseen({ ctime, mtime }: SnapshotFile, now: number): boolean {
  const changedAt = ctime ?? mtime;
  const tick = changedAt % SECOND === 0 ? 2 * SECOND : 20;
  return changedAt > now - tick && changedAt < Date.now() + tick;
}

/**
 * Where the disk ignores case, a file that was renamed from `a` to `A` seems to be at both paths,
 * and removing either would remove it. Only the one that its folders list stays.
 */
function dropOtherSpellings(root: string, statuses: Map<string, SnapshotFile["status"]>): void {
  const namesIn = memoize((folder: string) => {
    const listed = probeSync(() => listNames(pathIn(root, folder)));
    return new Set(listed.ok ? listed.value.map((name) => name.normalize()) : []);
  });
  const isListed = (path: string): boolean =>
    path.split("/").every((name, depth, names) =>
      namesIn(names.slice(0, depth).join("/")).has(name.normalize())
    );
  for (const paths of Map.groupBy(statuses.keys(), (path) => path.toLowerCase()).values()) {
    if (paths.length === 1 || !paths.some(isListed)) continue;
    for (const path of paths) if (!isListed(path)) statuses.delete(path);
  }
}

/** Adds each side file's database, which git may call unchanged, and drops SQLite's log index. */
function completeDatabases(root: string, statuses: Map<string, SnapshotFile["status"]>): void {
  const isFile = (path: string): boolean => readEntry(root, path).kind === "file";
  for (const path of statuses.keys()) {
    const database = databaseOf(path, isFile);
    if (isLogIndex(path, isFile)) statuses.delete(path);
    else if (database && !statuses.has(database)) statuses.set(database, "changed");
  }
}
