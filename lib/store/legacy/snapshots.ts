/** Reading snapshots of version 1. Their lists, files and git's objects are all in one content store. */

import { deflateSync } from "node:zlib";
import { concatBytes } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { blobIdOf, formatOf, type ObjectFormat, startHash } from "../files/checksum.ts";
import { damagedCopy } from "../objects/contents.ts";
import type { SnapshotContents, SnapshotFile } from "../snapshots/contents.ts";
import type { Snapshot } from "../snapshots/records.ts";
import { OldContentStore } from "./content.ts";
import { oldSnapshotsPath } from "./series.ts";

type ListName = "files" | "removals" | "refs" | "commits" | "objects";

/** One of git's objects. The content store has its bytes, without git's header. */
interface OldObject {
  id: string;
  type: string;
  size: number;
  sha256: string;
}

/** What one holds. A file that cannot be read has no blob. */
export interface OldContents extends SnapshotContents {
  files: (SnapshotFile & { sha256?: string; blobId?: string })[];
  objects: OldObject[];
}

export function openOldContent(places: Places): OldContentStore {
  return new OldContentStore(oldSnapshotsPath(places, "content"));
}

export function formatOfOld({ head }: Snapshot): ObjectFormat {
  return formatOf(head ?? "");
}

export function readOldContents(
  places: Places,
  snapshot: Snapshot,
  store = openOldContent(places),
): OldContents {
  // Each list is cut into parts, and the record has their checksums.
  const { lists } = snapshot as Snapshot & { lists?: Record<ListName, string[]> };
  const read = <T>(name: ListName): T[] =>
    (lists?.[name] ?? [""]).flatMap((sha256) => {
      const bytes = store.read(sha256);
      if (!bytes) throw damagedCopy(`the snapshot ${snapshot.id}`);
      return JSON.parse(new TextDecoder().decode(bytes));
    });
  const format = formatOfOld(snapshot);
  const files = read<OldContents["files"][number]>("files").map((file) => ({
    ...file,
    blob: file.target === undefined
      ? store.blobOf(file.sha256 ?? "", format)
      : blobIdOf(file.target, format),
  }));
  return {
    files,
    removals: read("removals"),
    refs: read("refs"),
    commits: read("commits"),
    objects: read("objects"),
    packs: [],
  };
}

export function readOldFile(
  places: Places,
  { path, sha256 = "" }: OldContents["files"][number],
): Uint8Array {
  const bytes = openOldContent(places).read(sha256);
  if (!bytes) throw damagedCopy(`"${path}"`);
  return bytes;
}

/** The codes of gitformat-pack(5). */
const TYPE_CODES: Readonly<Record<string, number>> = { commit: 1, tree: 2, blob: 3 };

/** A pack of git's with the objects that can be read, and whether that is all of them. */
export function packOldObjects(
  store: OldContentStore,
  objects: readonly OldObject[],
  format: ObjectFormat,
): { bytes: Uint8Array; isWhole: boolean } {
  const entries = objects.flatMap((object) => {
    const bytes = store.read(object.sha256);
    return bytes ? [[entryHeader(object), deflateSync(bytes, { level: 1 })]] : [];
  });
  const header = Uint8Array.of(...new TextEncoder().encode("PACK"), 0, 0, 0, 2, 0, 0, 0, 0);
  new DataView(header.buffer).setUint32(8, entries.length);
  const body = concatBytes([header, ...entries.flat()]);
  return {
    bytes: concatBytes([body, startHash(format).update(body).digest()]),
    isWhole: entries.length === objects.length,
  };
}

/** The type and the size: four bits of it in the first byte, and seven in each further one. */
function entryHeader({ type, size }: OldObject): Uint8Array {
  const bytes = [(TYPE_CODES[type] ?? 0) << 4 | size % 16];
  for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / 128)) {
    bytes.push(rest % 128);
  }
  return Uint8Array.from(bytes, (byte, at) => at < bytes.length - 1 ? byte | 0x80 : byte);
}
