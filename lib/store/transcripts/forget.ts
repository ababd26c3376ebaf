/**
 * Forgetting a file in the kept conversations. A transcript quotes a file in pieces, escaped and with
 * line numbers, and Steward edits none. So one that holds the file goes whole.
 */

import { isWithin } from "../../base/files/paths.ts";
import { decodeText, exists, readChunks } from "../../base/files/read.ts";
import { removeTree } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import {
  type KeptConversation,
  keptPath,
  listConversations,
  withTranscriptsLock,
  writeKeptRecord,
} from "./records.ts";
import { listFilesAt } from "./session_files.ts";

/** A version of a file is known by its first lines, and by the keys among its first bytes. */
export const QUOTED_BYTES = 64_000;
const MOST_LINES = 100;
const LONGEST_PIECE = 200;

/** Long, and with both letters and digits, as a key or a token is. */
const KEY = /(?=[\w+/-]*\d)(?=[\w+/-]*[a-z])[\w+/-]{16,}/gi;

/** What shows that a conversation holds one version of a file: any key, or half of the lines. */
interface Signs {
  keys: string[];
  lines: string[];
}

function signsOf(bytes: Uint8Array): Signs {
  const text = decodeText(bytes.subarray(0, QUOTED_BYTES));
  // Quotes and backslashes may be escaped any number of times, so only what is between them counts.
  const lines = text.split(/\r?\n/).map((line) =>
    line.split(/["\\\p{Cc}]/u).map((piece) => piece.trim()).sort((a, b) =>
      b.length - a.length
    )[0] ?? ""
  ).filter(({ length }) => length >= 6);
  const shorten = (pieces: readonly string[]): string[] =>
    [...new Set(pieces.map((piece) => piece.slice(0, LONGEST_PIECE)))].slice(0, MOST_LINES);
  return { keys: shorten(text.match(KEY) ?? []), lines: shorten(lines) };
}

/** Those of the pieces that occur in a conversation's files. */
function findPieces({ folder }: KeptConversation, pieces: ReadonlySet<string>): Set<string> {
  const found = new Set<string>();
  for (const path of pieces.size > 0 ? listFilesAt(keptPath(folder)) : []) {
    using file = Deno.openSync(path);
    const decoder = new TextDecoder();
    let text = "";
    for (const chunk of readChunks(file)) {
      text = text.slice(-LONGEST_PIECE) + decoder.decode(chunk, { stream: true });
      for (const piece of pieces) if (!found.has(piece) && text.includes(piece)) found.add(piece);
    }
  }
  return found;
}

/** The conversations of the checkouts within `folders`, and those that quote one of `versions`. */
export function findConversationsHolding(
  places: Places,
  folders: readonly string[],
  versions: readonly Uint8Array[],
): KeptConversation[] {
  const signs = versions.map(signsOf);
  const pieces = new Set(signs.flatMap(({ keys, lines }) => [...keys, ...lines]));
  return listConversations(places).filter((conversation) => {
    const { roots, isForgotten } = conversation.record;
    // A killed run may have left its files.
    if (isForgotten) return exists(keptPath(conversation.folder));
    if (roots.some((root) => folders.some((folder) => isWithin(folder, root)))) return true;
    const found = findPieces(conversation, pieces);
    return signs.some(({ keys, lines }) =>
      keys.some((key) => found.has(key)) ||
      lines.filter((line) => found.has(line)).length >= Math.max(1, lines.length / 2)
    );
  });
}

/** Leaves a record of each, so that the next hook does not copy the agent's own transcript again. */
export async function forgetConversations(
  places: Places,
  conversations: readonly KeptConversation[],
): Promise<void> {
  for (const { folder } of conversations) {
    await withTranscriptsLock(places, () => {
      writeKeptRecord(folder, { roots: [], transcript: "", isForgotten: true });
      removeTree(keptPath(folder));
    });
  }
}
