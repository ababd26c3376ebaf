/** What should not be published unasked: likely secrets, conflict markers and huge files. */

import { readGit } from "../../../git/read.ts";
import { decodeText } from "../../../base/files/read.ts";
import { probe } from "../../../base/probe.ts";
import { formatBytes, splitLines } from "../../../base/text/format.ts";
import { scanForSecrets } from "../../../base/text/secret_scan.ts";
import { PRIVATE_KEY, secretByName, type SecretFinding } from "../../../base/text/secrets.ts";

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
export function checkNameAndSize(path: string, size: number): string | undefined {
  const kind = secretByName(path);
  if (kind) return `named like ${kind}`;
  return size > MAX_FILE_BYTES ? `very large: ${formatBytes(size)}` : undefined;
}

const CONFLICT_MARKER = /^(<{7}|>{7}) \S/m;

/**
 * The first likely secret or conflict marker that the content adds. One that the file had before,
 * as a test's fixture may, is no reason to hold back every later change to it.
 */
export async function checkContent(
  content: Uint8Array,
  readEarlier: () => Promise<string>,
  { markers = true } = {},
): Promise<string | undefined> {
  const text = decodeText(content);
  const secrets = await probe(() => scanForSecrets(text));
  if (!secrets.ok) return "it could not be searched for secrets";
  const hasMarkers = markers && CONFLICT_MARKER.test(text);
  if (secrets.value.length === 0 && !hasMarkers) return undefined;

  const earlier = new Set(splitLines(await readEarlier()));
  const lines = splitLines(text);
  const added = secrets.value.find(({ line, kind }) =>
    // Every private key has the same first line, and its own data in the next few.
    lines.slice(line - 1, kind === PRIVATE_KEY ? line + 4 : line).some((each) => !earlier.has(each))
  );
  if (added) return describeSecret(added);
  const marker = lines.findIndex((line) => CONFLICT_MARKER.test(line) && !earlier.has(line));
  return hasMarkers && marker >= 0 ? `line ${marker + 1} is a conflict marker` : undefined;
}

export function describeSecret({ line, kind }: SecretFinding): string {
  return `line ${line} seems to hold ${kind}`;
}

/** A blob's text. One that cannot be read has none, so nothing counts as known from it. */
export async function readEarlierText(root: string, revision: string): Promise<string> {
  const { code, bytes } = await readGit(root, "cat-file", {
    names: ["blob", revision],
    accept: "any",
  });
  return code === 0 ? decodeText(bytes) : "";
}
