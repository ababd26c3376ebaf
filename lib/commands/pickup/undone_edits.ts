/** Finding the uncommitted edits that a record counted on, and that have since been undone. */

import { Buffer } from "node:buffer";
import { readLog } from "../../git/history/log.ts";
import { readBlobs } from "../../git/objects.ts";
import { listCommittedFiles } from "../../git/history/committed_files.ts";
import { sha256 } from "../../base/files/hash.ts";
import { MAX_HASHED_BYTES } from "../../model/handoff/record/cited_files.ts";

/** A cited file's fingerprints: when the record was written, and now. */
export interface FingerprintChange {
  then: string;
  now: string;
}

const EVERY_COMMIT = -1;

/**
 * Of some changed files, those that differed from the recorded commit and are now back at its
 * content, with no commit since that touched them. HEAD must descend from that commit.
 */
export async function findWiped(
  root: string,
  recorded: string,
  changes: ReadonlyMap<string, FingerprintChange>,
): Promise<string[]> {
  if (changes.size === 0) return [];
  const files = (await listCommittedFiles(root, recorded)).flatMap((file) => {
    const change = changes.get(file.path);
    return change && file.size <= MAX_HASHED_BYTES ? [{ ...file, ...change }] : [];
  });
  const undone: string[] = [];
  for await (const [{ path, then, now }, blob] of readBlobs(root, files)) {
    const clean = await Promise.all([blob, withCrlf(blob)].map(sha256));
    if (clean.includes(now) && !clean.includes(then)) undone.push(path);
  }
  if (undone.length === 0) return [];
  const since = await readLog(root, { revisions: ["HEAD", `^${recorded}`], most: EVERY_COMMIT });
  const committed = new Set(since.flatMap(({ files }) => files));
  return undone.filter((path) => !committed.has(path));
}

/** A blob as git checks it out on Windows. Latin-1 keeps every other byte as it is. */
function withCrlf(blob: Uint8Array): Uint8Array {
  return Buffer.from(Buffer.from(blob).toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1");
}
