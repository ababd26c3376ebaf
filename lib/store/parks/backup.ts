/** Writing a park's second copy into its git folder, and taking one back into a store that lacks it. */

import { dirname } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { exists, listNames, readChunks } from "../../base/files/read.ts";
import {
  makePrivateFolder,
  removeTemporaries,
  removeTree,
  syncFolder,
  temporaryBeside,
  writeAll,
} from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { findMovedRepository, stampOf } from "../checkouts/whereabouts.ts";
import { formatOf, startHash } from "../files/checksum.ts";
import { damagedCopy, readContentsOf } from "../objects/contents.ts";
import {
  chooseRepository,
  createRepository,
  lockRepository,
  markDamaged,
  repositoryPath,
  streamStoreGit,
} from "../objects/repository.ts";
import { writeCopy } from "../objects/write.ts";
import { backupPath, commonDirOfBackup, listBackupsHere, readBackupStart } from "./backup_file.ts";
import { type Park, PARK_VERSION, type ParkContents } from "./park.ts";
import {
  parkPath,
  parkRef,
  publishPark,
  readParkContents,
  readState,
  withParksLock,
  writePark,
} from "./records.ts";
import { verifyStored } from "./verify.ts";

/** Where a park's backup belongs. Undefined while its repository cannot be found or read. */
export function placeOfBackup(places: Places, park: Park): string | undefined {
  const [own] = park.worktrees;
  if (park.backup || !own) return park.backup;
  const found = probeSync(() => {
    const { commonDir } =
      findMovedRepository({ checkout: own, commonDirStamp: park.commonDirStamp }, places.home) ??
        own;
    return exists(commonDir) ? backupPath(commonDir, park.id) : undefined;
  });
  return found.ok ? found.value : undefined;
}

/** Whether a finished park's repository is there, and has no second copy of it. */
export function lacksBackup(places: Places, park: Park): boolean {
  const path = park.copy && readState(places, park.id) === "saved" && placeOfBackup(places, park);
  return typeof path === "string" && !exists(path);
}

/** It appears whole, once it has been read back. The caller holds the lock on the parks. */
export async function writeBackup(places: Places, park: Park): Promise<void> {
  const { copy, packs } = park;
  const path = placeOfBackup(places, park);
  if (!copy || !path) return;
  makePrivateFolder(dirname(path));
  removeTemporaries(dirname(path));
  const temporary = temporaryBeside(path);
  try {
    {
      using file = Deno.openSync(temporary, {
        read: true,
        write: true,
        createNew: true,
        mode: 0o600,
      });
      const [written, read] = [startHash("sha1"), startHash("sha1")];
      const append = (bytes: Uint8Array): void => {
        written.update(bytes);
        writeAll(file, bytes);
      };
      append(new TextEncoder().encode(`${JSON.stringify({ ...park, version: PARK_VERSION })}\n`));
      // The repository that the backup is in has its default branch already.
      const revisions = [
        copy.commit,
        ...packs.filter((pack) => pack.defaultBranch).map(({ blob }) => `^${blob}`),
      ];
      const flags = ["--revs", "--quiet", "--stdout", "--window=0", "--delta-base-offset"];
      await streamStoreGit(
        repositoryPath(places, copy.repository),
        "pack-objects",
        { flags },
        async ({ stdin, stdout }) => {
          await stdin.write(new TextEncoder().encode(`${revisions.join("\n")}\n`));
          await stdin.close();
          for await (const chunk of stdout) append(chunk);
        },
      );
      file.syncSync();
      file.seekSync(0, Deno.SeekMode.Start);
      for (const chunk of readChunks(file)) read.update(chunk);
      if (read.digest("hex") !== written.digest("hex")) {
        throw new StewardError(`"${path}" does not read back`);
      }
    }
    Deno.renameSync(temporary, path);
    syncFolder(dirname(path));
  } finally {
    removeTree(temporary);
  }
}

export function removeBackup(places: Places, park: Park): void {
  const path = placeOfBackup(places, park);
  if (!path || !exists(dirname(path))) return;
  removeTree(path);
  removeTemporaries(dirname(path));
  if (listNames(dirname(path)).length === 0) Deno.removeSync(dirname(path));
}

/** Puts the park that a backup has into the store. The caller holds the lock on the parks. */
export async function adoptBackup(places: Places, path: string): Promise<void> {
  if (exists(parkPath(places, readBackupStart(path).park.id))) return;
  publishPark(places, await importBackup(places, path), "saved");
}

/**
 * Gives a park whose copy in the store is whole, if that or its backup is. Otherwise it gives the
 * park as it is. The caller holds the lock on the parks.
 */
export async function repairFromBackup(places: Places, park: Park): Promise<Park> {
  const path = placeOfBackup(places, park);
  if (!park.copy || !path || !exists(path)) return park;
  const read = await probe(async () =>
    await verifyStored(places, park, await readParkContents(places, park))
  );
  if (read.ok) return park;
  const folder = repositoryPath(places, park.copy.repository);
  if (exists(folder)) markDamaged(folder);
  const imported = await probe(() => importBackup(places, path));
  if (imported.ok) writePark(places, imported.value);
  return imported.ok ? imported.value : park;
}

async function importBackup(places: Places, path: string): Promise<Park> {
  const { park, packAt } = readBackupStart(path);
  if (!park.copy) throw damagedCopy(`"${path}"`);
  const format = formatOf(park.copy.commit);
  const repository = chooseRepository(places, park.project?.id ?? format);
  const folder = repositoryPath(places, repository);
  await createRepository(folder, format);
  // No repack may take the new objects for garbage before a ref names them.
  using _lock = await lockRepository(folder, { exclusive: false });
  await streamStoreGit(folder, "index-pack", { flags: ["--stdin"] }, async ({ stdin, stdout }) => {
    using file = Deno.openSync(path);
    file.seekSync(packAt, Deno.SeekMode.Start);
    for (const chunk of readChunks(file)) await stdin.write(chunk.slice());
    await stdin.close();
    await new Response(stdout).text();
  });
  const contents = await readContentsOf<ParkContents>(places, {
    repository,
    commit: park.copy.commit,
  }, `"${path}"`);
  const packs = contents.packs.filter(({ defaultBranch }) => !defaultBranch);
  const record = {
    ...park,
    packs,
    copy: undefined,
    commonDirStamp: stampOf(commonDirOfBackup(path)),
  };
  const written = await writeCopy(
    places,
    { repository, format, ref: parkRef(park.id) },
    () => ({ contents: { ...contents, packs }, record }),
  );
  return { ...record, copy: written?.copy };
}

/** Takes in the parks of a checkout's repository that the store lacks, as after the home was rebuilt. */
export async function adoptBackupsOf(places: Places, root: string): Promise<void> {
  for (const [id, path] of listBackupsHere(root)) {
    if (!exists(parkPath(places, id))) await withParksLock(places, () => adoptBackup(places, path));
  }
}
