/** The one reader of handoffs, of every kind and from any tool. */

import { parseTime } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import { modifiedAt, readWrittenText } from "../../base/files/read.ts";
import { basename } from "../../base/files/quick_path.ts";
import { splitLines } from "../../base/text/format.ts";
import { scanMarkdown } from "../../base/text/markdown.ts";
import { parseFrontmatter } from "./frontmatter.ts";
import { NO_BRANCH, parseHeader } from "./header.ts";
import { type Handoff, type Listing, MAX_HANDOFF_BYTES, type Stamp } from "./model.ts";
import { parseStamp, splitStamp } from "./stamp.ts";

/** Reads a handoff. Gives undefined if there is no such file, and throws if it is unreadable. */
export function readHandoff(path: string): Handoff | undefined {
  const content = readWrittenText(path, MAX_HANDOFF_BYTES);
  if (content === undefined) return undefined;
  const { text, line } = splitStamp(content);
  const stamp = line === undefined ? inferStamp(path, text) : parseStamp(line, path);
  return { ...stamp, path, text, title: titleOf(text) ?? basename(path).replace(/\.md$/, "") };
}

/** Reads files in order, and stops once it has `limit` handoffs that it should `keep`. */
export function readHandoffs(
  paths: Iterable<string>,
  { limit = Infinity, keep }: { limit?: number; keep?: (handoff: Handoff) => boolean } = {},
): Listing {
  const listing: Listing = { handoffs: [], unreadable: [] };
  for (const path of paths) {
    if (listing.handoffs.length >= limit) break;
    try {
      const handoff = readHandoff(path);
      if (handoff && (keep?.(handoff) ?? true)) listing.handoffs.push(handoff);
    } catch (error) {
      listing.unreadable.push({ path, reason: messageOf(error) });
    }
  }
  return listing;
}

/** The time with which a handoff's file name begins, if it does. */
export function timeInName(name: string): number | undefined {
  const [, ...parts] = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z/.exec(name) ?? [];
  return parseTime(parts[0] && `${parts.slice(0, 3).join("-")}T${parts.slice(3).join(":")}Z`);
}

/** What the name and the first lines tell of a handoff that Steward did not write. */
function inferStamp(path: string, text: string): Stamp {
  const name = basename(path);
  const lines = splitLines(text);
  const writtenAt = timeInName(name) ?? modifiedAt(path) ?? 0;
  const fields = parseFrontmatter(lines)?.fields;
  if (fields?.has("goal")) {
    const branch = fields.get("branch")?.value;
    return { kind: "note", writtenAt, branch: branch === NO_BRANCH ? undefined : branch };
  }
  const { sessionId, branch, worktree } = parseHeader(lines) ?? {};
  const kind = name.startsWith("resume-") ? "stub" : "record";
  return { kind, writtenAt, sessionId, branch, worktree };
}

function titleOf(text: string): string | undefined {
  const field = parseFrontmatter(splitLines(text))?.fields.get("title")?.value;
  return field ||
    scanMarkdown(text).find(({ heading }) => heading)?.heading?.title
      .replace(/^handoff\s*[:—–-]\s*/i, "");
}
