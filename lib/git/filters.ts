/** Telling whether a content filter gives back all that it takes, without running it. */

import { join } from "node:path";
import { lstat, MAX_TEXT_BYTES, readText } from "../base/files/read.ts";
import { type GitConfig, setting } from "./config.ts";
import { readSmallBlobs } from "./objects.ts";
import type { ChangedPath } from "./status.ts";

const KNOWN_TWO_WAY = /\bgit[- ](lfs|crypt|annex)\b/;

/** Programs that pass text on or edit it. What they add does not come from the repository. */
const TEXT_TOOL =
  /(^|[\s"'/\\|;])(g?cat|tee|true|g?sed|[gmn]?awk|perl|e?grep|envsubst|jq|yq)(\.exe)?($|[\s"';|])/;

/** Programs that undo an encoding. A pipeline may have one beside a text tool. */
const DECODER = /\b(openssl|gpg2?|age|base64|gzip|gunzip|xz|zstd|bzip2)\b/;

/** What a filter's settings tell of it. A `one-way` filter cannot bring back what it dropped. */
export function filterDirection(
  config: GitConfig,
  name: string,
): "one-way" | "two-way" | "unknown" {
  const command = (key: string): string => setting(config, `filter.${name}.${key}`)?.trim() ?? "";
  if (KNOWN_TWO_WAY.test(command("process") || command("clean"))) return "two-way";
  const smudge = command("smudge");
  return smudge === "" || (TEXT_TOOL.test(smudge) && !DECODER.test(smudge)) ? "one-way" : "unknown";
}

/**
 * Leaves out the files that are stored in another form altogether: encrypted, compressed or as a
 * pointer. A blob that still has much of its file's wording is that file with parts taken out.
 */
export async function withoutEncoded(
  root: string,
  files: readonly ChangedPath[],
): Promise<ChangedPath[]> {
  const ids = files.flatMap(({ indexed }) => indexed ?? []);
  const blobs = await readSmallBlobs(root, ids, MAX_TEXT_BYTES);
  return files.filter(({ path, indexed = "" }) => {
    const stored = blobs.get(indexed);
    const info = lstat(join(root, path));
    if (stored === undefined || !info?.isFile || info.size > MAX_TEXT_BYTES) return true;
    if (stored.includes("\0")) return false;
    const words = wordsOf(stored);
    const shared = words.intersection(wordsOf(readText(join(root, path)) ?? ""));
    return shared.size >= words.size / 4;
  });
}

function wordsOf(text: string): Set<string> {
  return new Set(text.match(/[\p{L}_]{2,}/gu));
}
