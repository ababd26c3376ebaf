/** Giving a repository back the objects that it has lost. */

import { deflateSync } from "node:zlib";
import { findMissingObjects, listObjects } from "../../git/objects.ts";
import { writeGit } from "../../git/write.ts";
import { readWhole, type SavedObject } from "../../store/snapshots/contents.ts";
import { startHash } from "../../store/files/checksum.ts";
import type { ContentStore } from "../../store/content/store.ts";
import { concatBytes } from "../../base/files/read.ts";
import { probe } from "../../base/probe.ts";

/** The codes of gitformat-pack(5). */
const TYPE_CODES: Readonly<Record<string, number>> = { commit: 1, tree: 2, blob: 3 };

/** Writes those of the objects that the repository lacks. Git works out each id from the bytes. */
export async function returnObjects(
  folder: string,
  store: ContentStore,
  objects: readonly SavedObject[],
): Promise<void> {
  const missing = await findMissingObjects(folder, objects.map(({ id }) => id));
  // Git always claims to have the empty tree, yet `git fsck` misses it.
  const lacking = objects.filter(({ id, size }) => missing.has(id) || size === 0);
  if (lacking.length === 0) return;
  const header = Uint8Array.of(...new TextEncoder().encode("PACK"), 0, 0, 0, 2, 0, 0, 0, 0);
  new DataView(header.buffer).setUint32(8, lacking.length);
  const body = concatBytes([
    header,
    ...lacking.flatMap((object) => [
      entryHeader(object),
      deflateSync(readWhole(store, object.sha256, `the object ${object.id}`), { level: 1 }),
    ]),
  ]);
  const algorithm = lacking.some(({ id }) => id.length > 40) ? "sha256" : "sha1";
  const input = concatBytes([body, startHash(algorithm).update(body).digest()]);
  await writeGit(folder, "unpack-objects", { flags: ["-q"], input });
}

/** The type and the size: four bits of it in the first byte, and seven in each further one. */
function entryHeader({ type, size }: SavedObject): Uint8Array {
  const bytes = [(TYPE_CODES[type] ?? 0) << 4 | size % 16];
  for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / 128)) {
    bytes.push(rest % 128);
  }
  return Uint8Array.from(bytes, (byte, at) => at < bytes.length - 1 ? byte | 0x80 : byte);
}

/** Whether the repository has a commit with all that it builds on. A ref to any other breaks git. */
export async function isWhole(folder: string, commit: string): Promise<boolean> {
  return (await probe(() => listObjects(folder, ["--quiet", "--not", "--all"], [commit]))).ok;
}
