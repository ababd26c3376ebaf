/** Making the copy of a worktree. Nothing in the worktree is changed. */

import { dirname, join, relative } from "node:path";
import { lfsFolder } from "../../git/lfs.ts";
import { capture, type CaptureOptions } from "../../store/capture.ts";
import { blobIdOf, checksumOf } from "../../store/files/checksum.ts";
import { writeToStore } from "../../store/content/writer.ts";
import { type Inventory, refuseObstacles } from "../../store/parks/inventory.ts";
import type { Manifest } from "../../store/files/manifest.ts";
import {
  allEntries,
  type Park,
  PARK_VERSION,
  type ParkContents,
  parkPath,
  parksFolder,
  parkStoreFolder,
  type SavedWorktree,
} from "../../store/parks/records.ts";
import { keptTranscriptsFolder } from "../../store/parks/transcripts.ts";
import { pinPrefix } from "../../store/parks/verify.ts";
import { exists } from "../../base/files/read.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { copyDurably, makePrivateFolder, replaceFile, syncFolder } from "../../base/files/write.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { eraseAll } from "./erase.ts";
import { setState } from "./journal.ts";
import { makeLinks } from "./links.ts";
import { findLargeFiles, findNeeds } from "./needed_objects.ts";
import { createPins, deletePins, preparePins } from "./pins.ts";
import { countFiles, type OnStep } from "./progress.ts";

/** What the sessions of a worktree have on record. */
export interface Claims {
  sessionIds: string[];
  transcripts: TranscriptFile[];
  /** The branches of the worktree at this path. */
  branchesOf(root: string): string[];
}

/** Copies and pins what a survey found, as the `partial` park `id`. */
export async function savePark(
  places: Places,
  id: string,
  found: Inventory,
  claims: Claims,
  { now, onStep }: { now: number; onStep?: OnStep },
): Promise<{ park: Park; contents: ParkContents }> {
  setState(places, id, "partial");
  const contents: ParkContents = {
    version: PARK_VERSION,
    files: found.files,
    worktrees: [],
    indexes: found.checkouts.map(({ path, indexDigest }) => [path, indexDigest]),
  };
  const sources: [folder: string, Manifest][] = [[found.root, found.files]];
  const worktrees: SavedWorktree[] = [];
  for (const [index, worktree] of found.worktrees.entries()) {
    const { checkout: { root, gitDir, commonDir, primary }, head, branch, gitFolder } = worktree;
    const needs = await findNeeds(worktree, claims.branchesOf(root));
    const pins = await preparePins(primary, `${pinPrefix(id)}${index}/`, needs, now);
    const { branches } = needs;
    worktrees.push({ root, gitDir, commonDir, primary, head, branch, branches, pins });

    const largeFiles = await findLargeFiles(worktree, Object.values(pins));
    contents.worktrees.push({ gitFolder, largeFiles });
    sources.push([gitDir, gitFolder], [lfsFolder(commonDir), {
      entries: largeFiles,
      rebuildable: [],
    }]);
  }
  const onFile = countFiles("Saving", sources.map(([, manifest]) => manifest), onStep);
  const storedBytes = await writeToStore(parkStoreFolder(places, id), (writer) => {
    for (const [folder, manifest] of sources) {
      const findBlob = manifest === found.files ? blobFinder(found) : undefined;
      refuseObstacles(folder, capture(folder, writer, { manifest, findBlob, onFile }));
    }
    return writer.addedBytes;
  });
  // A trial: a link that could not be made again is not saved.
  await makeLinks(parkPath(places, id), allEntries(contents));

  const transcriptBytes = await keepTranscripts(places, id, claims.transcripts);

  const listing = new TextEncoder().encode(JSON.stringify(contents));
  const park: Park = {
    version: PARK_VERSION,
    id,
    createdAt: now,
    root: found.root,
    sessionIds: claims.sessionIds,
    bytes: storedBytes + transcriptBytes + listing.length,
    worktreeBytes: found.bytes,
    contentsSha256: checksumOf(listing),
    worktrees,
  };
  replaceFile(parkPath(places, id, "contents.json"), listing);
  // The record comes before the pins, so that a run that dies leaves no pin that nothing names.
  replaceFile(parkPath(places, id, "park.json"), `${JSON.stringify(park, null, 2)}\n`);
  syncFolder(parksFolder(places));
  await createPins(park);
  return { park, contents };
}

/** Copies the transcripts that the client would delete in time, and gives their size. */
async function keepTranscripts(
  places: Places,
  id: string,
  files: readonly TranscriptFile[],
): Promise<number> {
  let bytes = 0;
  for (
    const { path } of files.filter(({ path }) => isWithin(places.projects, path) && exists(path))
  ) {
    const copy = join(keptTranscriptsFolder(places, id), relative(places.projects, path));
    makePrivateFolder(dirname(copy));
    await copyDurably(path, copy);
    bytes += Deno.statSync(copy).size;
  }
  return bytes;
}

/** Deletes a park. The files go first, so that git has room to delete refs on a full disk. */
export async function discardPark(
  places: Places,
  id: string,
  park: Park | undefined,
): Promise<void> {
  setState(places, id, "partial");
  eraseAll(parkStoreFolder(places, id));
  if (park) await deletePins(park);
  for (const { name } of [...Deno.readDirSync(parkPath(places, id))]) {
    if (name !== "state.partial") eraseAll(parkPath(places, id, name));
  }
  eraseAll(parkPath(places, id));
}

/**
 * A file is left to git only if its very bytes are a blob that the index names. So no flag, filter,
 * line ending or stale time has a say in what is saved.
 */
function blobFinder({ worktrees }: Inventory): CaptureOptions["findBlob"] {
  const owners = worktrees.map(({ path, index }, worktree) => ({
    worktree,
    prefix: path === "" ? "" : `${path}/`,
    blobs: new Set(index.map(({ id }) => id)),
    algorithm: index[0]?.id.length === 64 ? "sha256" as const : "sha1" as const,
  }));
  return ({ path }, bytes) => {
    const owner = owners.findLast(({ prefix }) => path.startsWith(prefix));
    // An index may name the empty blob without the repository having it.
    if (!owner || bytes.length === 0) return undefined;
    const id = blobIdOf(bytes, owner.algorithm);
    return owner.blobs.has(id) ? { id, worktree: owner.worktree } : undefined;
  };
}
