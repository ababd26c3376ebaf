/** `steward budget`: a session's context, weighed against what its checkout shows. */

import { join } from "node:path";
import { RECENT_BYTES } from "../claude/transcript.ts";
import type { TranscriptFile } from "../claude/transcript_files.ts";
import { readFill } from "../context/fill.ts";
import { exists, modifiedAt } from "../system/files.ts";
import { realPath } from "../system/paths.ts";
import type { Places } from "../system/places.ts";
import { probe } from "../system/probe.ts";
import { readChanges } from "../worktree/changes.ts";
import { findCheckout } from "../worktree/find_checkout.ts";
import { findLooseEnds } from "./loose_ends.ts";
import { type Budget, type ContextReading, readContext, weigh } from "./present_context.ts";

/** Options for {@linkcode measureBudget}. */
export interface BudgetOptions {
  /** The tokens that count as 100%. */
  window?: number;
  /** The work that comes next. Without it there is no evidence for CLEAR. */
  next?: string;
}

/** Tells whether a session should be compacted or cleared. Reads anywhere, and runs git. */
export async function measureBudget(
  places: Places,
  { sessionId, path }: TranscriptFile,
  { window, next }: BudgetOptions = {},
): Promise<Budget & { sessionId: string }> {
  const reading = readContext(path, RECENT_BYTES);
  const { size, cwd, compactions, progress } = reading;
  const fill = readFill(places, {
    ...size,
    sessionId,
    cwd,
    compaction: compactions.lastAutomatic,
    given: window,
  });
  // Where the folder has gone, the transcript is all that there is to go by.
  const uncommitted = cwd && exists(cwd)
    ? await probe(() => uncommittedFiles(cwd, reading))
    : undefined;
  const looseEnds = findLooseEnds(places, sessionId, progress, uncommitted);
  return { sessionId, ...weigh(reading, fill, looseEnds, next) };
}

/** The checkout's uncommitted files, less those that were lying there before this work began. */
async function uncommittedFiles(
  cwd: string,
  { progress, since = 0 }: ContextReading,
): Promise<string[]> {
  const checkout = findCheckout(cwd);
  if (!checkout) return [];
  const { files } = await readChanges(checkout);
  const edited = new Set([...progress.edited].map(realPath));
  const isOfThisWork = (path: string): boolean =>
    edited.has(path) || (modifiedAt(path) ?? since) >= since;
  return files.map(({ path }) => path).filter((path) => isOfThisWork(join(checkout.root, path)));
}
