/** Finding transcripts, whichever agent wrote them. */

import {
  claudeTranscript,
  findTranscript as findClaudeTranscript,
  listSubagentTranscripts,
  listTranscripts,
  recogniseTranscript,
} from "../../adapters/agents/claude/transcript/files.ts";
import {
  codexTranscript,
  listRollouts,
  recogniseRollout,
  rolloutId,
} from "../../adapters/agents/codex/rollouts.ts";
import type { Places } from "../../base/places.ts";
import type { Unreadable } from "../../base/probe.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";

/** Every session's transcript, and what could not be listed. `archived` adds Codex's archived ones. */
export function listAllTranscripts(
  places: Places,
  options?: { archived?: boolean },
): { files: TranscriptFile[]; unreadable: Unreadable[] } {
  const all = [listTranscripts(places), listRollouts(places, options)];
  return {
    files: all.flatMap(({ files }) => files),
    unreadable: all.flatMap(({ unreadable }) => unreadable),
  };
}

/** A session's transcript: the newest, if it has several. */
export function findTranscript(places: Places, id: string): TranscriptFile | undefined {
  return findClaudeTranscript(places, id) ??
    listRollouts(places, { archived: true }).files.findLast((file) => idsOf(file).includes(id));
}

/** The ids that lead to a transcript: its own, and then those of subagents that have their own. */
export function idsOf({ sessionId, subagents = [] }: TranscriptFile): string[] {
  return [sessionId, ...subagents.map((subagent) => subagent.sessionId)];
}

export function subagentsOf(file: TranscriptFile): readonly TranscriptFile[] {
  return file.subagents ?? listSubagentTranscripts(file);
}

/** The transcript at a path that its agent gave. */
export function transcriptAt(sessionId: string, path: string): TranscriptFile {
  return (rolloutId(path) ? codexTranscript : claudeTranscript)(sessionId, path);
}

/** The transcript in a file that the user named, if it is one. */
export function recogniseFile(places: Places, path: string): TranscriptFile | undefined {
  return recogniseRollout(places, path) ?? recogniseTranscript(places, path);
}
