/** What should not be published unasked: likely secrets and huge files. */

import {
  type CommitRange,
  type RawChange,
  readCommitChanges,
} from "../../git/history/commit_range.ts";
import { describeObjects, readBlobs } from "../../git/objects.ts";
import { readGit } from "../../git/read.ts";
import { decodeText } from "../../system/files.ts";
import { formatBytes, splitLines } from "../../text/format.ts";
import { findSecrets, secretByName } from "../../text/secrets.ts";

/** A larger file is huge. Any other is searched for secrets. */
export const MAX_FILE_BYTES = 10_000_000;

/** So many new files are most often a folder of dependencies that nothing ignores. */
export const MAX_NEW_FILES = 1000;

/** A path that is held back, and why. */
export interface Flagged {
  path: string;
  reason: string;
}

/** What is wrong with a file, as far as its name and size tell. */
export function hazardOutside(path: string, size: number): string | undefined {
  const kind = secretByName(path);
  if (kind) return `named like ${kind}`;
  return size > MAX_FILE_BYTES ? `very large: ${formatBytes(size)}` : undefined;
}

/**
 * The first likely secret that the content adds. A key that the file had before, as a test's
 * fixture may, is no reason to hold back every later change to it.
 */
export async function hazardInside(
  content: Uint8Array,
  readEarlier: () => Promise<string>,
): Promise<string | undefined> {
  const text = decodeText(content);
  const secrets = findSecrets(text);
  if (secrets.length === 0) return undefined;
  const earlier = new Set(splitLines(await readEarlier()));
  const lines = splitLines(text);
  const added = secrets.find(({ line, kind }) =>
    // Every private key has the same first line, and its own data in the next few.
    lines.slice(line - 1, kind === "a private key" ? line + 4 : line).some((each) =>
      !earlier.has(each)
    )
  );
  return added && `line ${added.line} seems to hold ${added.kind}`;
}

/** A blob's text. One that cannot be read has none, so nothing counts as known from it. */
export async function readEarlierText(root: string, revision: string): Promise<string> {
  const { code, bytes } = await readGit(root, "cat-file", {
    names: ["blob", revision],
    accept: "any",
  });
  return code === 0 ? decodeText(bytes) : "";
}

/** Each hazardous version of a file that the commits hold, by its blob, and the paths they add. */
export async function screenCommits(
  root: string,
  range: CommitRange,
): Promise<{ flagged: (Flagged & { id: string })[]; added: string[] }> {
  const changes = (await readCommitChanges(root, range)).filter(({ after }) =>
    after.mode.startsWith("100")
  );
  const byBlob = Map.groupBy(changes, ({ after }) => after.id);
  const blobs = await describeObjects(root, byBlob.keys());
  const sizes = new Map(blobs.map(({ id, size }) => [id, size]));
  const reasons = new Map<RawChange, string>();
  for (const change of changes) {
    const size = sizes.get(change.after.id);
    const reason = size === undefined
      ? "its content cannot be read"
      : hazardOutside(change.path, size);
    if (reason) reasons.set(change, reason);
  }
  const searchable = blobs.filter(({ size }) => size <= MAX_FILE_BYTES);
  for await (const [{ id }, content] of readBlobs(root, searchable)) {
    for (const change of byBlob.get(id) ?? []) {
      const reason = reasons.get(change) ??
        await hazardInside(content, () => readEarlierText(root, change.before.id));
      if (reason) reasons.set(change, reason);
    }
  }
  return {
    flagged: [...reasons].map(([{ path, after }, reason]) => ({ path, id: after.id, reason })),
    added: changes.filter(({ before }) => before.mode === "000000").map(({ path }) => path),
  };
}
