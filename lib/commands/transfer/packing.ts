/** Writing a parcel into the store, by the same capture as a snapshot. */

import { StewardError } from "../../base/errors.ts";
import { randomToken } from "../../base/files/hash.ts";
import { isWithin, realPathOrSame } from "../../base/files/paths.ts";
import { basename, relative, sep } from "../../base/files/quick_path.ts";
import { removeTree } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { readActivity } from "../../model/session/activity.ts";
import { identifyProject } from "../../store/checkouts/project.ts";
import { totalSize } from "../../store/files/manifest.ts";
import { readContentsOf } from "../../store/objects/contents.ts";
import { planPacks, savePacks } from "../../store/objects/history.ts";
import { writeCopy } from "../../store/objects/write.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";
import { saveFiles } from "../../store/snapshots/files.ts";
import {
  cacheFolder,
  parcelRepository,
  readTransfer,
  type SyncPoint,
  type Transfer,
  withTransferLock,
  writeTransfer,
} from "../../store/transfers/records.ts";
import { findLastWork, saveConversation } from "./conversation.ts";
import { listOwnHandoffs } from "./handoffs.ts";
import { copyOf, listParcels, newParcelRef } from "./objects.ts";
import type { Outgoing } from "./outgoing.ts";
import {
  PARCEL_VERSION,
  type ParcelContents,
  type ParcelLabel,
  type ParcelRecord,
} from "./parcel.ts";
import { digestWork, writeKnownFiles } from "./work.ts";

/** Compressing more than this takes longer than sending it on a good network. */
const MOST_COMPRESSED_BYTES = 16_000_000;

const MOST_POINTS = 20;
const MOST_FOLLOWED = 200;

/** Puts the parcel on record before it leaves, so that it can come back whatever is killed. */
export function packParcel(places: Places, outgoing: Outgoing): Promise<ParcelLabel> {
  const { workId } = outgoing.transfer;
  return withTransferLock(places, workId, async () => {
    if ((await listParcels(places, workId)).length > 0) {
      const packed = await probe(() => pack(places, outgoing));
      if (packed.ok) return packed.value;
    }
    // Earlier parcels that are damaged must not fail every later send.
    removeTree(cacheFolder(places, workId));
    for (const file of outgoing.work.files) if (file.status !== "staged") file.blob = undefined;
    return await pack(places, outgoing);
  });
}

async function pack(places: Places, outgoing: Outgoing): Promise<ParcelLabel> {
  const { transfer, transcript, work, head, graph, summary } = outgoing;
  const { workId } = transfer;
  const { checkout: { root, primary }, removals, branch, upstream, config } = work.survey;
  const { id: _, ...project } = await identifyProject(root, { config });
  const [last] = await listParcels(places, workId);
  const before = last === undefined
    ? undefined
    : await readContentsOf<ParcelContents>(places, copyOf({ workId, commit: last }), "a parcel");
  const target = {
    repository: parcelRepository(workId),
    format: project.format,
    ref: newParcelRef(),
    isUncompressed: summary.size - totalSize(work.files.filter(({ blob }) => blob)) >
      MOST_COMPRESSED_BYTES,
  };
  const skipped = [...work.skipped];
  const written = await writeCopy(places, target, async (writer) => {
    const activity = readActivity(transcript);
    const lastWork = findLastWork(transcript);
    const session = await saveConversation(places, transcript, writer, before?.session ?? []);
    const files = await saveFiles({ ...work.survey, repositories: [] }, work.files, [], writer, {
      skip: (path, reason) => void skipped.push({ path, reason }),
    });
    const carried = new Set(files.map(({ path }) => path));
    const contents: ParcelContents = {
      files: files.map(withoutTimes),
      removals,
      packs: await savePacks(places, root, planPacks(graph, before?.packs ?? []), writer),
      session,
      handoffs: await listOwnHandoffs(places, work.survey, transcript.sessionId),
      leftOut: [...new Set([...transfer.leftOut, ...skipped.map(({ path }) => path)])]
        .filter((path) => !carried.has(path)),
    };
    const record: ParcelRecord = {
      version: PARCEL_VERSION,
      ...summary,
      skipped: [...summary.skipped, ...skipped.slice(work.skipped.length)],
      ...{ id: randomToken(16), workId, follows: transfer.follows, project, head, upstream },
      agent: transcript.format.agent,
      projectPath: pathFromHome(places, primary),
      branch: branch && branch === transfer.branch?.here ? transfer.branch.there : branch,
      digest: await digestWork(head, contents),
      transcript: { cwd: activity?.cwd, worktree: activity?.worktree?.path, lastWork },
    };
    return { contents, record, files };
  });
  if (!written) throw new StewardError("the store did not take it");

  const { record, contents: { leftOut }, files, copy } = written;
  const withheld = skipped.map(({ path }) => path);
  const point = { parcelId: record.id, carried: record.digest, local: record.digest, withheld };
  writeTransfer(places, { ...withPoint(transfer, record, point), leftOut });
  writeKnownFiles(places, workId, files);
  return { ...record, commit: copy.commit };
}

/** Times differ between machines, and would make every entry news to the other side. */
function withoutTimes(file: SnapshotFile): SnapshotFile {
  const { path, kind, status, mode, size, blob, target, isStaged, isLink } = file;
  return { path, kind, status, mode, mtime: 0, size, blob, target, isStaged, isLink };
}

function pathFromHome(places: Places, primary: string): string {
  const home = realPathOrSame(places.home);
  return isWithin(home, primary) && relative(home, primary).replaceAll(sep, "/") ||
    basename(primary);
}

/** The record after a parcel has left or come. */
export function withPoint(transfer: Transfer, parcel: ParcelRecord, point: SyncPoint): Transfer {
  return {
    ...transfer,
    sessionIds: [...new Set([...transfer.sessionIds, parcel.sessionId])],
    points: [...transfer.points, point].slice(-MOST_POINTS),
    follows: [...new Set([...transfer.follows, ...parcel.follows, parcel.id])]
      .slice(-MOST_FOLLOWED),
  };
}

/** Has `status` say where the checkout went. */
export function noteSent(places: Places, { workId }: ParcelLabel, sentTo: string): Promise<void> {
  return withTransferLock(places, workId, () => {
    const transfer = readTransfer(places, workId);
    if (transfer) writeTransfer(places, { ...transfer, sentTo });
  });
}
