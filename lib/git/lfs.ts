/** Large files that git-lfs keeps outside of git's objects. git-lfs itself is never run. */

import { join } from "node:path";
import { readSmallBlobs } from "./objects.ts";

const MAX_POINTER_BYTES = 1024;

/** Where git-lfs keeps the content of large files. */
export function lfsFolder(commonDir: string): string {
  return join(commonDir, "lfs", "objects");
}

/** Where in that folder the content with this SHA-256 is. */
export function lfsPath(sha256: string): string {
  return `${sha256.slice(0, 2)}/${sha256.slice(2, 4)}/${sha256}`;
}

/** For each of the objects that is an LFS pointer, the SHA-256 of the content that it stands for. */
export async function readLfsPointers(
  root: string,
  ids: Iterable<string>,
): Promise<Map<string, string>> {
  const texts = await readSmallBlobs(root, ids, MAX_POINTER_BYTES);
  return new Map([...texts].flatMap(([id, text]) => {
    const sha256 = /^version https:\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})$/m.exec(text)?.[1];
    return sha256 ? [[id, sha256] as const] : [];
  }));
}
