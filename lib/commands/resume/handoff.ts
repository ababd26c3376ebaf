/** The first prompt of a session that takes over another's work. */

import { join } from "node:path";
import { DAY } from "../../base/clock.ts";
import { listNames, modifiedAt } from "../../base/files/read.ts";
import { removeTree, replaceFile } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { harmless } from "../../base/text/escape.ts";
import { fence } from "../../base/text/fence.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { handoffFromTranscript } from "../../model/handoff/from_transcript.ts";
import { carryTitle } from "../../model/transcript/titles.ts";

/** A plan reaches its second process in a variable, and Windows allows those only so much. */
const HANDOFF_CHARACTERS = 7000;
const FILE_KEPT_FOR = DAY;

const TASK =
  "against the repository, then tell me where the work stands and what you would do next.";

/** A handoff that the prompt only names. */
export interface HandoffFile {
  path: string;
  text: string;
}

/**
 * On Windows the notes go in a file. There npm installs an agent as a batch file, such as
 * `claude.cmd`, which cannot be given an argument with a line break.
 */
export async function composeHandoff(
  places: Places,
  transcript: TranscriptFile,
  title: string | undefined,
  os: string = Deno.build.os,
): Promise<{ prompt: string; file?: HandoffFile }> {
  const notes = (await handoffFromTranscript(transcript)).text;
  const text = fence(notes, { budget: HANDOFF_CHARACTERS });
  const opening = carryTitle(title && harmless(title));
  if (os !== "windows") return { prompt: `${opening} Check these notes ${TASK}\n\n${text}` };
  const path = join(handoffFolder(places), `${transcript.sessionId}.md`);
  return {
    prompt: `${opening} Read the notes in ${path} and check them ${TASK}`,
    file: { path, text },
  };
}

function handoffFolder({ steward }: Places): string {
  return join(steward, "resume");
}

/** Also deletes those that have long been read. */
export function writeHandoffFile(places: Places, { path, text }: HandoffFile, now: number): void {
  for (const name of listNames(handoffFolder(places))) {
    const old = join(handoffFolder(places), name);
    if (now - (modifiedAt(old) ?? now) > FILE_KEPT_FOR) removeTree(old);
  }
  replaceFile(path, text);
}
