/** Making the copy of a worktree. Nothing in the worktree is changed. */

import { join } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { listNames } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { readSettings } from "../../base/settings.ts";
import { lfsFolder } from "../../git/lfs.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { identifyProject } from "../../store/checkouts/project.ts";
import { stampOf } from "../../store/checkouts/whereabouts.ts";
import { type FileEntry, IN_USE, type Manifest, totalSize } from "../../store/files/manifest.ts";
import { deleteOldParkRefs } from "../../store/legacy/refs.ts";
import { capture, type CaptureOptions } from "../../store/objects/capture.ts";
import { listBlobs } from "../../store/objects/contents.ts";
import { chooseRepository, deleteRefsEverywhere } from "../../store/objects/repository.ts";
import { type BlobWriter, writeCopy } from "../../store/objects/write.ts";
import { removeBackup } from "../../store/parks/backup.ts";
import { saveHistory } from "../../store/parks/history.ts";
import type { Inventory } from "../../store/parks/inventory.ts";
import type { Park, ParkContents, SavedWorktree } from "../../store/parks/park.ts";
import {
  folderOfPark,
  listParks,
  parkPath,
  parkRef,
  readState,
  setState,
  writePark,
} from "../../store/parks/records.ts";
import { whyNoSnapshots } from "../../store/snapshots/occasion.ts";
import { keepConversation } from "../../store/transcripts/keep.ts";
import { eraseAll } from "./erase.ts";
import { makeLinks } from "./links.ts";
import { findLargeFiles, findNeeds } from "./needed_objects.ts";
import { countFiles, type OnStep } from "./progress.ts";

/** What the sessions of a worktree have on record. */
export interface Claims {
  sessionIds: string[];
  transcripts: TranscriptFile[];
  /** The branches of the worktree at this path. */
  branchesOf(root: string): string[];
}

/** Copies what a survey found, as the `partial` park `id`. */
export async function savePark(
  places: Places,
  id: string,
  found: Inventory,
  claims: Claims,
  { now, onStep }: { now: number; onStep?: OnStep },
): Promise<{ park: Park; contents: ParkContents }> {
  setState(places, id, "partial");
  const [own] = found.worktrees;
  if (own && !whyNoSnapshots({ places, settings: readSettings(places) }, own.checkout)) {
    for (const file of claims.transcripts) {
      await keepConversation(places, file, { root: found.root, now });
    }
  }
  const project = await identifyProject(found.root);
  const repository = chooseRepository(places, project.id);
  const written = await writeCopy(
    places,
    { repository, format: project.format, ref: parkRef(id) },
    async (writer) => {
      const { contents, worktrees } = await saveContents(places, found, claims, {
        writer,
        repository,
        onStep,
      });
      const record: Park = {
        id,
        createdAt: now,
        root: found.root,
        sessionIds: claims.sessionIds,
        bytes: totalSize(Array.from(listBlobs(contents), ([, entry]) => entry)),
        worktreeBytes: found.bytes,
        worktrees,
        packs: contents.packs,
        project,
        commonDirStamp: stampOf(worktrees[0]?.commonDir ?? ""),
      };
      return { contents, record };
    },
  );
  if (!written) throw new StewardError("no copy was made");
  const { contents } = written;
  // A trial: a link that could not be made again is not saved.
  await makeLinks(
    parkPath(places, id),
    contents.files.concat(contents.worktrees.flatMap(({ gitFolder }) => gitFolder.entries)),
  );
  const park = { ...written.record, copy: written.copy };
  writePark(places, park);
  return { park, contents };
}

async function saveContents(
  places: Places,
  found: Inventory,
  claims: Claims,
  { writer, repository, onStep }: { writer: BlobWriter; repository: string; onStep?: OnStep },
): Promise<{ contents: ParkContents; worktrees: SavedWorktree[] }> {
  const { entries: files, ...leftOut } = found.files;
  const indexes = found.checkouts.map((
    { path, indexDigest },
  ): [string, string] => [path, indexDigest]);
  const contents: ParkContents = { ...leftOut, files, packs: [], worktrees: [], indexes };
  const sources: [folder: string, Pick<Manifest, "entries">][] = [[found.root, found.files]];
  const worktrees: SavedWorktree[] = [];
  const known = listParks(places).find(({ id, copy }) =>
    copy?.repository === repository && readState(places, id) === "saved"
  )
    ?.packs.filter(({ defaultBranch }) => defaultBranch);
  for (const [index, worktree] of found.worktrees.entries()) {
    const { checkout: { root, gitDir, commonDir, primary }, head, branch, gitFolder } = worktree;
    const { branches, tips, unpushed, tags, loose } = await findNeeds(
      worktree,
      claims.branchesOf(root),
    );
    worktrees.push({
      root,
      gitDir,
      commonDir,
      primary,
      head,
      branch,
      branches,
      tips,
      unpushed,
      hasStaged: loose.length > 0,
    });
    const packs = await saveHistory(
      places,
      root,
      { tips, objects: [...tags, ...loose], known },
      writer,
    );
    contents.packs.push(...packs.map((pack) => ({ ...pack, worktree: index })));

    const largeFiles = await findLargeFiles(worktree, [...tips, ...loose]);
    contents.worktrees.push({ gitFolder, largeFiles });
    sources.push([gitDir, gitFolder], [lfsFolder(commonDir), { entries: largeFiles }]);
  }
  const onFile = countFiles("Saving", sources.map(([, manifest]) => manifest), onStep);
  for (const [folder, { entries }] of sources) {
    const findInProject = entries === files ? createBlobFinder(found) : undefined;
    requireAllSaved(
      folder,
      entries,
      (await capture(folder, entries, writer, { findInProject, onFile })).failed,
    );
  }
  return { contents, worktrees };
}

function requireAllSaved(
  folder: string,
  entries: readonly FileEntry[],
  failed: ReadonlyMap<string, string>,
): void {
  const unread = entries.filter(({ kind, blob }) => kind === "file" && !blob).map(({ path }) =>
    [path, "has gone"] as const
  );
  const [path, reason] = [...failed, ...unread][0] ?? [];
  if (path === undefined) return;
  const state = reason === IN_USE ? "is being written to" : reason;
  throw new StewardError(`"${join(folder, path)}" ${state}`, {
    fix: "Mend it, or move it out of the worktree.",
  });
}

/** Deletes a park. Its bytes leave the store at the next repack. */
export async function discardPark(
  places: Places,
  id: string,
  park: Park | undefined,
): Promise<void> {
  // One that could not be migrated is still where an earlier release put it.
  if (folderOfPark(places, id) !== parkPath(places, id)) eraseAll(folderOfPark(places, id));
  setState(places, id, "partial");
  if (park) removeBackup(places, park);
  if (park?.oldRefs) await deleteOldParkRefs(park);
  await deleteRefsEverywhere(places, [parkRef(id)]);
  for (const name of listNames(parkPath(places, id))) {
    if (name !== "state.partial") eraseAll(parkPath(places, id, name));
  }
  eraseAll(parkPath(places, id));
}

/**
 * A file is left to git only if its very bytes are a blob that the index names. So no flag, filter,
 * line ending or stale time has a say in what is saved.
 */
function createBlobFinder({ worktrees }: Inventory): CaptureOptions["findInProject"] {
  const owners = worktrees.map(({ path, index }) => ({
    prefix: path === "" ? "" : `${path}/`,
    blobs: new Set(index.map(({ id }) => id)),
  }));
  return (path, blob) => {
    const worktree = owners.findLastIndex(({ prefix }) => path.startsWith(prefix));
    return owners[worktree]?.blobs.has(blob) ? worktree : undefined;
  };
}
