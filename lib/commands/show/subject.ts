/** The session that `show` or `rewind` is asked about, and its prompts. */

import { UsageError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { plural } from "../../base/text/format.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { currentClient } from "../../model/session/client.ts";
import { ambiguousName, matchIds } from "../../model/session/names.ts";
import type { Session } from "../../model/session/session.ts";
import { findFullerCopy } from "../../model/transcript/kept_copies.ts";
import { listKeptTranscripts } from "../../store/transcripts/list.ts";
import { listAllTranscripts } from "../../model/session/transcripts.ts";
import { readPrompts } from "../../model/transcript/prompts.ts";
import { readSummary } from "../../model/transcript/summary.ts";
import { findSite } from "../../model/worktree/site.ts";
import { joinToLog, type LoggedPrompt } from "../../store/prompts/turns.ts";

/** A session with its prompts. It has none if its transcript is gone. */
export interface SessionWithPrompts {
  session: Session;
  prompts: LoggedPrompt[];
}

/** Enough to hold the client's latest word on the title and the worktree. */
const TAIL_BYTES = 500_000;

/** With no name: the session that this runs in, or else this checkout's latest. */
export async function readSubject(
  places: Places,
  name: string | undefined,
): Promise<SessionWithPrompts> {
  const wanted = name ?? currentClient().sessionId;
  // An id needs no listing of the other sessions.
  const [file, ...others] = wanted === undefined
    ? []
    : matchIds(wanted, listAllTranscripts(places).files, ({ sessionId }) => [sessionId]);
  const isOne = file && others.length === 0 &&
    !findFullerCopy(file, listKeptTranscripts(places).files);
  const session = isOne ? sessionOf(file) : await findListed(places, wanted);
  const transcript = isOne ? file : session.transcripts[0];
  const prompts = transcript
    ? joinToLog(places, transcript.sessionId, readPrompts(transcript))
    : [];
  return { session, prompts };
}

function sessionOf(file: TranscriptFile): Session {
  const summary = readSummary(file, TAIL_BYTES);
  const { cwd, originalCwd: originCwd, title, lastActiveAt } = summary;
  return {
    ...{ id: file.sessionId, agent: file.format.agent, source: "terminal" },
    ...{ title, cwd, originCwd, summary, lastActiveAt, recordedAt: undefined, client: undefined },
    ...{ folders: [], branches: [], records: [], pullRequests: [] },
    transcriptIds: [file.sessionId],
    transcripts: [file],
    site: probeSync(() => findSite({ cwd, originCwd })),
  };
}

async function findListed(places: Places, name: string | undefined): Promise<Session> {
  const { candidatesFor, listResumable } = await import("../resume/choose.ts");
  const sessions = await listResumable(places, Deno.cwd());
  const fitting = await candidatesFor(places, sessions, name ?? ".").catch((error) => {
    if (name !== undefined) throw error;
    return [];
  });
  const [session] = fitting;
  if (name !== undefined && fitting.length > 1) throw ambiguousName(name, fitting);
  if (session) return session;
  throw new UsageError(
    `Cannot find a session: none has been run in "${Deno.cwd()}"`,
    "Name one: steward status --all lists them.",
  );
}

/** The prompt with a number. `name` is the session's, for the error. */
export function requirePrompt(
  prompts: readonly LoggedPrompt[],
  number: number,
  name: string,
): LoggedPrompt {
  const prompt = prompts[number - 1];
  if (prompt) return prompt;
  throw new UsageError(
    `Cannot find prompt ${number}: the session has ${plural(prompts.length, "prompt")}`,
    `To list them: steward show ${name}`,
  );
}
