/** Finding transcripts, whichever agent wrote them. */

import { agentNamed, AGENTS, agentThat } from "../../adapters/agents/list.ts";
import type { Places } from "../../base/places.ts";
import type { AgentTranscripts, Retention } from "../../interfaces/agent.ts";
import type { AgentName, TranscriptFile, TranscriptListing } from "../../interfaces/entry.ts";

/** Every session's transcript. `archived` adds those that an agent has archived. */
export function listAllTranscripts(
  places: Places,
  options?: { archived?: boolean },
): TranscriptListing {
  return merge(AGENTS.map(({ transcripts }) => transcripts.list(places, options)));
}

/** The transcripts in a folder of copies, which is laid out as an agent lays out its projects. */
export function listCopiedTranscripts(folder: string): TranscriptListing {
  return merge(AGENTS.flatMap(({ transcripts }) => transcripts.projects?.listCopies(folder) ?? []));
}

function merge(listings: readonly TranscriptListing[]): TranscriptListing {
  return {
    files: listings.flatMap(({ files }) => files),
    unreadable: listings.flatMap(({ unreadable }) => unreadable),
  };
}

/** The names that the agents give to the folder for a working directory's transcripts. */
export function projectFolderNames(cwd: string): string[] {
  return AGENTS.flatMap(({ transcripts }) => transcripts.projects?.nameFor(cwd) ?? []);
}

/** The transcripts in these project folders, and in the others of the same repositories. */
export function listRelatedTranscripts(
  places: Places,
  folders: readonly string[],
): TranscriptFile[] {
  return AGENTS.flatMap(({ transcripts }) =>
    transcripts.projects?.listRelated(places, folders) ?? []
  );
}

/** A session's transcript: the newest, if it has several. */
export function findTranscript(places: Places, id: string): TranscriptFile | undefined {
  return AGENTS.values().map(({ transcripts }) => transcripts.find(places, id)).find(Boolean);
}

export function subagentsOf(file: TranscriptFile): readonly TranscriptFile[] {
  return file.subagents ?? agentNamed(file.format.agent).transcripts.listSubagents?.(file) ?? [];
}

function ownerOf(path: string): AgentTranscripts {
  return agentThat(({ transcripts }) => transcripts.owns?.(path)).transcripts;
}

/** The transcript at a path that its agent gave. */
export function transcriptAt(sessionId: string, path: string): TranscriptFile {
  return ownerOf(path).at(sessionId, path);
}

/** The folder with the rest of a session's files, if its agent keeps one. It need not exist. */
export function sideFolderOf(transcriptPath: string): string | undefined {
  return ownerOf(transcriptPath).sideFolder?.(transcriptPath);
}

/** The transcript in a file that the user named, if it is one. The default agent is asked last. */
export function recogniseFile(places: Places, path: string): TranscriptFile | undefined {
  return AGENTS.toReversed().values().map(({ transcripts }) =>
    transcripts.recognise?.(places, path)
  ).find(Boolean);
}

/** How long an agent keeps a transcript after its last change. */
export function transcriptRetention(places: Places, agent?: AgentName): Retention {
  return agentNamed(agent).transcripts.retention?.(places) ??
    { terminal: Infinity, desktop: Infinity };
}
