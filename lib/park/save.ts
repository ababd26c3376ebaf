/** Making the copy of a worktree. Nothing in the worktree is changed. */

import { join } from "node:path";
import { lfsFolder } from "../git/lfs.ts";
import type { Inventory } from "../snapshot/inventory.ts";
import { type FileEntry, hashFile, totalSize } from "../snapshot/manifest.ts";
import {
  allEntries,
  isStored,
  type Park,
  PARK_VERSION,
  type ParkContents,
  parkPath,
  parksFolder,
  type SavedWorktree,
  storedPath,
} from "../snapshot/parks/store.ts";
import { pinPrefix } from "../snapshot/parks/verify.ts";
import { createLimiter } from "../system/concurrency.ts";
import { sha256 } from "../system/hash.ts";
import { isWithin } from "../system/paths.ts";
import type { Places } from "../system/places.ts";
import { copyDurably, makePrivateFolder, replaceFile } from "../system/write.ts";
import { eraseAll } from "./erase.ts";
import { setState, syncFolder } from "./journal.ts";
import { makeLinks } from "./links.ts";
import { findLargeFiles, findNeeds } from "./needed_objects.ts";
import { createPins, deletePins, preparePins } from "./pins.ts";

/** A blob is read back whole, so a larger file is copied even if git has it. */
const MAX_BLOB_BYTES = 64_000_000;

/** What the sessions of a worktree have on record. */
export interface Claims {
  sessionIds: string[];
  /** The branches of the worktree at this path. */
  branchesOf(root: string): string[];
}

/** Copies and pins what a survey found, as the `partial` park `id`. */
export async function savePark(
  places: Places,
  id: string,
  found: Inventory,
  claims: Claims,
  now: number,
): Promise<{ park: Park; contents: ParkContents }> {
  setState(places, id, "partial");
  const contents: ParkContents = {
    version: PARK_VERSION,
    files: { ...found.files, entries: hashWorktree(found) },
    worktrees: [],
    indexes: found.checkouts.map(({ path, indexDigest }) => [path, indexDigest]),
  };
  const sources: [folder: string, FileEntry[]][] = [[found.root, contents.files.entries]];
  const worktrees: SavedWorktree[] = [];
  for (const [index, worktree] of found.worktrees.entries()) {
    const { checkout: { root, gitDir, commonDir, primary }, head, branch, gitFolder } = worktree;
    const needs = await findNeeds(worktree, claims.branchesOf(root));
    const pins = await preparePins(primary, `${pinPrefix(id)}${index}/`, needs, now);
    const { branches } = needs;
    worktrees.push({ root, gitDir, commonDir, primary, head, branch, branches, pins });

    const entries = hashAll(gitDir, gitFolder.entries);
    const lfs = lfsFolder(commonDir);
    const largeFiles = hashAll(lfs, await findLargeFiles(worktree, Object.values(pins)));
    contents.worktrees.push({ gitFolder: { ...gitFolder, entries }, largeFiles });
    sources.push([gitDir, entries], [lfs, largeFiles]);
  }
  const storedBytes = await storeFiles(places, id, sources);
  // A trial: a link that could not be made again is not saved.
  await makeLinks(parkPath(places, id), allEntries(contents));

  const listing = new TextEncoder().encode(JSON.stringify(contents));
  const park: Park = {
    version: PARK_VERSION,
    id,
    createdAt: now,
    root: found.root,
    sessionIds: claims.sessionIds,
    bytes: storedBytes + listing.length,
    worktreeBytes: found.bytes,
    contentsSha256: await sha256(listing),
    worktrees,
  };
  replaceFile(parkPath(places, id, "contents.json"), listing);
  // The record comes before the pins, so that a run that dies leaves no pin that nothing names.
  replaceFile(parkPath(places, id, "park.json"), `${JSON.stringify(park, null, 2)}\n`);
  syncFolder(parksFolder(places));
  await createPins(park);
  return { park, contents };
}

/** Deletes a park. The files go first, so that git has room to delete refs on a full disk. */
export async function discardPark(
  places: Places,
  id: string,
  park: Park | undefined,
): Promise<void> {
  setState(places, id, "partial");
  eraseAll(parkPath(places, id, "files"));
  if (park) await deletePins(park);
  for (const { name } of [...Deno.readDirSync(parkPath(places, id))]) {
    if (name !== "state.partial") eraseAll(parkPath(places, id, name));
  }
  eraseAll(parkPath(places, id));
}

function hashAll(folder: string, entries: readonly FileEntry[]): FileEntry[] {
  return entries.map((entry) =>
    entry.kind === "file" ? { ...entry, sha256: hashFile(join(folder, entry.path)).sha256 } : entry
  );
}

/**
 * A file is left to git only if its very bytes are a blob that the index names. So no flag, filter,
 * line ending or stale time has a say in what is saved.
 */
function hashWorktree({ root, files, worktrees }: Inventory): FileEntry[] {
  const owners = worktrees.map(({ checkout, index }, worktree) => ({
    worktree,
    root: checkout.root,
    blobs: new Set(index.map(({ id }) => id)),
    algorithm: index[0]?.id.length === 64 ? "sha256" as const : "sha1" as const,
  }));
  return files.entries.map((entry) => {
    if (entry.kind !== "file") return entry;
    const path = join(root, entry.path);
    const owner = owners.findLast(({ root }) => isWithin(root, path));
    const { sha256, blobId: id = "" } = hashFile(path, owner?.algorithm);
    // An index may name the empty blob without the repository having it.
    const isInGit = owner?.blobs.has(id) && entry.size > 0 && entry.size <= MAX_BLOB_BYTES;
    return {
      ...entry,
      sha256,
      blob: owner && isInGit ? { id, worktree: owner.worktree } : undefined,
    };
  });
}

/** Copies each content once, and gives their size. */
async function storeFiles(
  places: Places,
  id: string,
  sources: readonly [folder: string, FileEntry[]][],
): Promise<number> {
  const folder = parkPath(places, id, "files");
  makePrivateFolder(folder);
  const wanted = new Map(
    sources.flatMap(([source, entries]) =>
      entries.filter(isStored).map((entry) =>
        [storedPath(places, id, entry), { ...entry, path: join(source, entry.path) }] as const
      )
    ),
  );
  // Side by side, because the time goes in waiting for the disk to flush.
  const limit = createLimiter(16);
  const copies = await Promise.allSettled(
    [...wanted].map(([copy, { path }]) => limit(() => copyDurably(path, copy))),
  );
  for (const copy of copies) if (copy.status === "rejected") throw copy.reason;
  syncFolder(folder);
  return totalSize([...wanted.values()]);
}
