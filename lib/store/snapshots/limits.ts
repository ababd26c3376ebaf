/** Holding a snapshot to its limits, by sizes alone, before anything is read. */

import { exists } from "../../base/files/read.ts";
import { ancestry } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import type { Settings } from "../../base/settings.ts";
import { formatBytes, plural } from "../../base/text/format.ts";
import { totalSize } from "../files/manifest.ts";
import { storeSize } from "../objects/repository.ts";
import type { SnapshotFile } from "./contents.ts";
import type { FileGroup } from "./priority.ts";
import { NO_ROOM, type Skipped } from "./records.ts";

const MEGABYTE = 1_000_000;

/** Work up to this size is saved however full the store is, and is never given up for room. */
export const LARGE_BYTES = MEGABYTE;

/** Past this many, what was left out is named by its top folder. */
const MOST_NAMED = 20;

/** How many bytes may be added to the store, by its own limit and by its disk's. */
export function roomIn(places: Places, settings: Settings): number {
  const folder = [...ancestry(places.store)].find(exists) ?? places.store;
  const { bavail, bsize } = process.getBuiltinModule("node:fs").statfsSync(folder);
  const onDisk = bavail * bsize - settings.snapshotDiskReserveMegabytes * MEGABYTE;
  return Math.min(onDisk, settings.snapshotStoreMegabytes * MEGABYTE - storeSize(places));
}

interface Cost {
  files?: number;
  bytes: number;
  /** The part of `bytes` that the store may not have yet. */
  newBytes?: number;
  largest?: number;
  isBulk?: boolean;
}

/** What is left of one snapshot's limits, and what they have kept out. */
export class Allowance {
  /** The room in the store that was asked for, whether or not there was enough. */
  roomWanted = 0;
  readonly #maxFileBytes: number;
  #files: number;
  #bytes: number;
  #room: number;
  readonly #skipped: Skipped[] = [];

  constructor(settings: Settings, room: number) {
    this.#maxFileBytes = settings.snapshotFileMegabytes * MEGABYTE;
    this.#files = settings.snapshotFiles;
    this.#bytes = settings.snapshotMegabytes * MEGABYTE;
    this.#room = room;
  }

  /** The files that fit, taken in the order given. */
  admitFiles(groups: readonly FileGroup[], { isBulk }: Pick<Cost, "isBulk"> = {}): SnapshotFile[] {
    return groups.filter((group) => {
      const reason = group.find((file) => file.reason)?.reason ?? this.spend({
        files: group.length,
        bytes: totalSize(group),
        newBytes: totalSize(group.filter(({ blob }) => !blob)),
        isBulk,
        largest: Math.max(...group.map(({ size }) => size)),
      });
      if (reason) new Set(group.map(({ path }) => path)).forEach((path) => this.skip(path, reason));
      return !reason;
    }).flat();
  }

  /** Takes a cost from what is left, or gives the reason that it does not fit. */
  spend({ files = 0, bytes, newBytes = 0, largest = 0, isBulk }: Cost): string | undefined {
    if (largest > this.#maxFileBytes) return `larger than ${formatBytes(this.#maxFileBytes)}`;
    if (files > this.#files) return "more files than one snapshot may hold";
    if (bytes > this.#bytes) return "more bytes than one snapshot may hold";
    this.roomWanted += newBytes;
    if (newBytes > (isBulk ? 0 : LARGE_BYTES) && newBytes > this.#room) return NO_ROOM;
    this.#files -= files;
    this.#bytes -= bytes;
    this.#room -= newBytes;
    return undefined;
  }

  skip(path: string, reason: string): void {
    this.#skipped.push({ path, reason });
  }

  /** What was left out, in a bounded list. */
  get skipped(): Skipped[] {
    if (this.#skipped.length <= MOST_NAMED) return this.#skipped;
    const byFolder = gather(this.#skipped, (path) => path.replace(/\/.*/s, "/"));
    return byFolder.length <= MOST_NAMED ? byFolder : gather(this.#skipped, () => "./");
  }
}

function gather(skipped: readonly Skipped[], folderOf: (path: string) => string): Skipped[] {
  const groups = Map.groupBy(skipped, ({ path, reason }) => `${folderOf(path)}\0${gist(reason)}`);
  return [...groups.values()].flatMap((group) =>
    group.slice(0, 1).map(({ path, reason }) =>
      group.length === 1
        ? { path, reason }
        : { path: folderOf(path), reason: `${plural(group.length, "file")}: ${gist(reason)}` }
    )
  );
}

/** A reason, without the detail in brackets that differs from file to file. */
function gist(reason: string): string {
  return reason.replace(/ \(.*/s, "");
}
