/** What a session that has stopped last said: what it wants permission for, or how its reply began. */

import { relative } from "node:path";
import { isWithin } from "../../base/files/paths.ts";
import { splitLines } from "../../base/text/format.ts";
import type { Entry, ToolCall, TranscriptFile } from "../../interfaces/entry.ts";
import { readEntriesBackwards } from "../../model/transcript/read.ts";
import { readSubagents } from "../../model/session/activity.ts";
import { quote } from "../../model/session/history.ts";

const TAIL_BYTES = 4_000_000;
const LONGEST = 200;

/** The question, or the tool and its command or file, of the call that has no answer yet. */
export function readRequest(file: TranscriptFile): string | undefined {
  const own = findOpenCall(file);
  // While a subagent asks, the session's own open call is only the one that started it.
  const ofSubagents = own?.call.command || own?.call.question || own?.call.edits.length
    ? []
    : readSubagents(file, own?.entry.time ?? 0).flatMap((one) => findOpenCall(one) ?? [])
      .sort((a, b) => (b.entry.time ?? 0) - (a.entry.time ?? 0));
  const open = ofSubagents[0] ?? own;
  if (!open) return undefined;
  const { call: { name, question, command, subject = "" }, entry: { cwd } } = open;
  const isInside = command === undefined && cwd !== undefined && isWithin(cwd, subject);
  const what = isInside ? relative(cwd, subject) : subject;
  return quote(question ?? (what ? `${name}: ${what}` : name), LONGEST);
}

/** The calls of one reply are asked about in order, so this is the first that has no result. */
function findOpenCall(file: TranscriptFile): { call: ToolCall; entry: Entry } | undefined {
  const answered = new Set<string>();
  let open: ReturnType<typeof findOpenCall>;
  let latest: { messageId?: string } | undefined;
  for (const entry of readEntriesBackwards(file, { maxBytes: TAIL_BYTES, skim: true })) {
    if (entry.kind === "prompt" && entry.from === "person") break;
    if (entry.kind === "results") { for (const { callId } of entry.results) answered.add(callId); }
    if (entry.kind !== "reply") continue;
    if (entry.messageId !== (latest ??= entry).messageId) break;
    const call = entry.calls.find(({ id }) => !answered.has(id));
    if (call) open = { call, entry };
  }
  return open;
}

/** The first line of the last reply, without Markdown's marks around it. */
export function readReplyOpening(file: TranscriptFile): string | undefined {
  const reply = readEntriesBackwards(file, { maxBytes: TAIL_BYTES, skim: true })
    .find((entry) => entry.kind === "reply" && !entry.sidechain && entry.text.trim());
  const line = reply?.kind === "reply" &&
    splitLines(reply.text).find((one) => /[\p{L}\p{N}]/u.test(one) && !one.startsWith("```"));
  return line ? quote(line.replace(/^[\s#>]+|\*\*/g, ""), LONGEST) : undefined;
}
