/** Moving an earlier release's parks into the store. The project's repository is only read. */

import { join } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { exists, listNames } from "../../base/files/read.ts";
import { copyTree, removeTree, withLock } from "../../base/files/write.ts";
import { mayWrite } from "../../base/grants/permissions.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { identifyProject } from "../checkouts/project.ts";
import { stampOf } from "../checkouts/whereabouts.ts";
import type { FileEntry } from "../files/manifest.ts";
import { type HistoryPack, listBlobs } from "../objects/contents.ts";
import { inStore, readBlobs, requireNone } from "../objects/read.ts";
import { chooseRepository } from "../objects/repository.ts";
import { type BlobWriter, writeCopy } from "../objects/write.ts";
import { saveHistory } from "../parks/history.ts";
import type { Park, ParkContents } from "../parks/park.ts";
import { parkPath, parkRef, publishPark, readState } from "../parks/records.ts";
import { keepConversation } from "../transcripts/keep.ts";
import { listKeptTranscripts } from "../transcripts/list.ts";
import {
  formatOfOldPark,
  openOldParkContent,
  readOldPark,
  readOldParkContents,
  readOtherPins,
} from "./parks.ts";
import { listOldParkIds, oldParksFolder } from "./series.ts";
import { listOldParkTranscripts } from "./transcripts.ts";

/** Left in an old park of which a part is damaged. Somebody might still get more out of it. */
const KEEP = "damaged-and-kept";

/** Gives what went wrong. One that fails stays as it is. The caller holds the lock on the parks. */
export async function migrateParks(places: Places): Promise<string[]> {
  const parent = oldParksFolder(places);
  if (listOldParkIds(places).length === 0 || !mayWrite([parent])) return [];
  // An earlier release's command may be at work on one.
  return await withLock(join(parent, "lock"), async () => {
    const problems: string[] = [];
    for (const id of listOldParkIds(places)) {
      const folder = join(parent, id);
      const moved = await probe(() => migratePark(places, id, folder));
      if (!moved.ok) problems.push(`Cannot migrate the park ${id}: ${moved.reason}`);
      else if (!exists(join(folder, KEEP))) {
        // In one step, so that what a kill leaves is not taken for a park.
        removeTree(join(parent, ".migrated"));
        Deno.renameSync(folder, join(parent, ".migrated"));
        removeTree(join(parent, ".migrated"));
      }
    }
    return problems;
  });
}

async function migratePark(places: Places, id: string, folder: string): Promise<void> {
  if (exists(parkPath(places, id))) return;
  const [old, state] = [readOldPark(folder), readState(places, id)];
  if (state === undefined && listNames(folder).length > 0) {
    throw new StewardError("a part of its record is missing");
  }
  // Nothing depends on a partial copy. If it has refs, its record lets the next `park` delete them.
  if (state === "partial" || state === undefined) return old && publishPark(places, old, "partial");
  if (!old) throw new StewardError("its record is missing");

  const stored = new Set<string>();
  const read = readOldParkContents(folder, (sha256) => stored.add(sha256));
  const contents = withoutDamaged(read);
  if (listBlobs(contents).toArray().length < listBlobs(read).toArray().length) {
    Deno.writeTextFileSync(join(folder, KEEP), "");
  }
  const commonDir = old.worktrees[0]?.commonDir ?? "";
  const asked = await probe(() => identifyProject(commonDir));
  const format = formatOfOldPark(old);
  const project = asked.ok ? asked.value : undefined;
  const repository = chooseRepository(places, project?.format === format ? project.id : format);
  const written = await writeCopy(
    places,
    { repository, format, ref: parkRef(id) },
    async (writer) => {
      const store = openOldParkContent(folder);
      for (const sha256 of stored) await store.copyTo(writer, sha256);
      const history = await probe(() => savePinned(places, old, readOtherPins(folder), writer));
      const packs = history.ok ? history.value : [];
      const oldRefs = history.ok ? "copied" : "needed";
      const record: Park = { ...old, packs, project, commonDirStamp: stampOf(commonDir), oldRefs };
      return { contents: { ...contents, packs }, record };
    },
  );
  if (!written) return;
  requireNone(
    await readBlobs(
      inStore(places, written.copy),
      Array.from(listBlobs(written.contents), ([, entry]) => entry),
    ),
  );
  await migrateTranscripts(places, old);
  publishPark(places, { ...written.record, copy: written.copy }, state, (staging) => {
    for (const name of ["restoring.json", "restored.json"]) {
      if (exists(join(folder, name))) copyTree(join(folder, name), join(staging, name));
    }
  });
}

/** Of two copies of a session the larger is the later, so a smaller one replaces none. */
async function migrateTranscripts(places: Places, { id, root }: Park): Promise<void> {
  const { files, unreadable: [first] } = listOldParkTranscripts(places, id);
  if (first) throw new StewardError(first.reason);
  const latest = new Set(listKeptTranscripts(places).files.map(({ path }) => path));
  for (const file of files.filter(({ path }) => latest.has(path))) {
    await keepConversation(places, file, { root, now: Date.now() });
  }
}

/** Throws if the repository, or any object that the park's refs kept, is not to be had. */
async function savePinned(
  places: Places,
  park: Park,
  otherPins: string[][],
  writer: BlobWriter,
): Promise<HistoryPack[]> {
  const packs: HistoryPack[] = [];
  for (const [worktree, { primary, tips }] of park.worktrees.entries()) {
    const objects = otherPins[worktree] ?? [];
    if ((await findMissingObjects(primary, [...tips, ...objects])).size > 0) {
      throw new StewardError("git has pruned its commits");
    }
    const saved = await saveHistory(places, primary, { tips, objects }, writer);
    packs.push(...saved.map((pack) => ({ ...pack, worktree })));
  }
  return packs;
}

/** A damaged file stays listed, as an obstacle, so that a restore names it. */
function withoutDamaged(contents: ParkContents): ParkContents {
  const mark = (entry: FileEntry): FileEntry =>
    entry.kind === "file" && !entry.blob
      ? { ...entry, kind: "obstacle", reason: "its copy is damaged" }
      : entry;
  return {
    ...contents,
    files: contents.files.map(mark),
    worktrees: contents.worktrees.map(({ gitFolder, largeFiles }) => ({
      gitFolder: { ...gitFolder, entries: gitFolder.entries.map(mark) },
      largeFiles: largeFiles.filter(({ blob }) => blob),
    })),
  };
}
