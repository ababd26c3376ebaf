/** Searching the commits that a push would publish: their files, LFS content and messages. */

import { join } from "node:path";
import type { Checkout } from "../../../git/checkout.ts";
import {
  type CommitRange,
  type RawChange,
  readAllMessages,
  readCommitChanges,
} from "../../../git/history/commit_range.ts";
import { lfsFolder, lfsPath, readLfsPointers } from "../../../git/lfs.ts";
import { describeObjects, readBlobs } from "../../../git/objects.ts";
import { lstat, readBytes } from "../../../base/files/read.ts";
import { scanForSecrets } from "../../../base/text/secret_scan.ts";
import {
  checkContent,
  checkNameAndSize,
  describeSecret,
  type Flagged,
  MAX_FILE_BYTES,
  readEarlierText,
} from "./hazards.ts";

const UNREADABLE = "its content cannot be read";

/** A version of a file by its blob, or a message by its commit. */
export interface FlaggedObject extends Flagged {
  id: string;
}

/** What the commits hold that should not be published unasked, and the paths that they add or write. */
export async function screenCommits(
  checkout: Checkout,
  range: CommitRange,
): Promise<{ flagged: FlaggedObject[]; added: string[]; written: string[] }> {
  const changes = await readCommitChanges(checkout.root, range);
  const files = changes.filter(({ after }) => after.mode.startsWith("100"));
  const latest = new Map(changes.toReversed().map((change) => [change.path, change]));
  return {
    flagged: [
      ...await screenFiles(checkout, files, new Set(latest.values())),
      ...await screenMessages(checkout.root, range),
    ],
    added: files.filter(({ before }) => before.mode === "000000").map(({ path }) => path),
    written: files.map(({ path }) => path),
  };
}

/** Conflict markers count only in `latest`: unlike a secret, they are harmless once removed. */
async function screenFiles(
  { root, commonDir }: Checkout,
  changes: readonly RawChange[],
  latest: ReadonlySet<RawChange>,
): Promise<FlaggedObject[]> {
  const byBlob = Map.groupBy(changes, ({ after }) => after.id);
  const blobs = await describeObjects(root, byBlob.keys());
  const sizes = new Map(blobs.map(({ id, size }) => [id, size]));
  const reasons = new Map<RawChange, string>();
  for (const change of changes) {
    const size = sizes.get(change.after.id);
    const reason = size === undefined ? UNREADABLE : checkNameAndSize(change.path, size);
    if (reason) reasons.set(change, reason);
  }
  const pointers = await readLfsPointers(root, byBlob.keys());
  const searchable = blobs.filter(({ size }) => size <= MAX_FILE_BYTES);
  for await (const [{ id }, blob] of readBlobs(root, searchable)) {
    const sha256 = pointers.get(id);
    const lfsFile = sha256 && join(lfsFolder(commonDir), lfsPath(sha256));
    // A huge file that somebody has committed under LFS is where it belongs.
    if (lfsFile && (lstat(lfsFile)?.size ?? 0) > MAX_FILE_BYTES) continue;
    const content = lfsFile ? readBytes(lfsFile, MAX_FILE_BYTES) : blob;
    for (const change of byBlob.get(id) ?? []) {
      if (reasons.has(change)) continue;
      const readEarlier = (): Promise<string> => readEarlierText(root, change.before.id);
      const reason = content
        ? await checkContent(content, readEarlier, { markers: latest.has(change) })
        : UNREADABLE;
      if (reason) reasons.set(change, reason);
    }
  }
  return [...reasons].map(([{ path, after }, reason]) => ({ path, id: after.id, reason }));
}

async function screenMessages(root: string, range: CommitRange): Promise<FlaggedObject[]> {
  const flagged: FlaggedObject[] = [];
  for (const { id, message } of await readAllMessages(root, range)) {
    const [secret] = await scanForSecrets(message);
    const path = `the message of ${id.slice(0, 7)}`;
    if (secret) flagged.push({ path, id, reason: describeSecret(secret) });
  }
  return flagged;
}
