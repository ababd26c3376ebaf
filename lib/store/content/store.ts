/**
 * Reading a content store: a private folder that holds files' bytes by their SHA-256. A large
 * content is a file of that name, and small ones share packs. Each file appears whole, in one
 * rename, and never changes. So reading takes no lock, unless the store may be pruned meanwhile.
 */

import { listNames } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import { checksumOf, checksumOfFile, readPieces } from "../files/checksum.ts";
import { type PackedContent, readPackIndex, readRange } from "./pack.ts";

/** What a store held when it was opened. */
export interface ContentStore {
  folder: string;
  /** The checksums of the contents that have a file of their own. These are read first. */
  loose: Set<string>;
  packed: Map<string, PackedContent>;
}

/** Opens a store. A missing folder is an empty one. */
export function openStore(folder: string): ContentStore {
  const names = listNames(folder);
  const loose = new Set(names.filter((name) => /^[0-9a-f]{64}$/.test(name)));
  const store: ContentStore = { folder, loose, packed: new Map() };
  for (const name of names) if (name.endsWith(".pack")) notePack(store, join(folder, name));
  return store;
}

/** Makes a pack's contents known to an open store. */
export function notePack({ packed }: ContentStore, pack: string): void {
  for (const content of readPackIndex(pack)) packed.set(content.sha256, content);
}

/** Whether the store lists the content. Nothing is read. */
export function hasContent({ loose, packed }: ContentStore, sha256: string): boolean {
  return loose.has(sha256) || packed.has(sha256);
}

/** A content's bytes, unchecked, or undefined if it is missing. Use each piece before the next. */
export function readContent(store: ContentStore, sha256: string): Iterable<Uint8Array> | undefined {
  if (store.loose.has(sha256)) return readPieces(join(store.folder, sha256));
  const content = store.packed.get(sha256);
  return content && [readRange(content.pack, content.offset, content.size)];
}

/** Reads contents back from the disk, and gives the checksums of those missing or damaged. */
export function findDamaged(store: ContentStore, checksums: Iterable<string>): Set<string> {
  const damaged = new Set<string>();
  const packed: PackedContent[] = [];
  for (const sha256 of new Set(checksums)) {
    const content = store.packed.get(sha256);
    if (store.loose.has(sha256)) {
      if (checksumOfFile(join(store.folder, sha256)) !== sha256) damaged.add(sha256);
    } else if (content) packed.push(content);
    else damaged.add(sha256);
  }
  for (const [pack, contents] of Map.groupBy(packed, ({ pack }) => pack)) {
    const start = contents.reduce((least, { offset }) => Math.min(least, offset), Infinity);
    const end = contents.reduce((most, { offset, size }) => Math.max(most, offset + size), 0);
    const bytes = readRange(pack, start, end - start);
    for (const { sha256, offset, size } of contents) {
      const content = bytes.subarray(offset - start, offset - start + size);
      if (checksumOf(content) !== sha256) damaged.add(sha256);
    }
  }
  return damaged;
}
