/** `steward budget`: assesses a session's context together with its checkout. */

import { join } from "node:path";
import { readFill } from "../../model/context/fill.ts";
import { quote } from "../../model/session/history.ts";
import { DAY } from "../../base/clock.ts";
import { exists, modifiedAt } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import type { AgentName, TranscriptFile } from "../../interfaces/entry.ts";
import { RECENT_BYTES } from "../../model/transcript/read.ts";
import { readChanges } from "../../model/worktree/changes.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { findLooseEnds } from "./loose_ends.ts";
import { type Budget, type ContextReading, readContext, weigh } from "./present_context.ts";

/** Options for {@linkcode measureBudget}. */
export interface BudgetOptions {
  /** The tokens that count as 100%. */
  window?: number;
  /** The work that comes next. Without it there is no evidence for CLEAR. */
  next?: string;
}

/** A budget, and the session that it is of. */
export interface SessionBudget extends Budget {
  sessionId: string;
  agent: AgentName;
  title: string | null;
  cwd: string | null;
}

/** Tells whether a session should be compacted or cleared. Reads anywhere, and runs git. */
export async function measureBudget(
  places: Places,
  file: TranscriptFile,
  { window, next }: BudgetOptions = {},
): Promise<SessionBudget> {
  const { sessionId } = file;
  const reading = readContext(file, RECENT_BYTES);
  const { size, summary: { cwd, title, firstPrompt }, compactions, progress } = reading;
  const fill = readFill(places, {
    agent: file.format.agent,
    ...size,
    sessionId,
    cwd,
    compaction: compactions.lastAutomatic,
    given: window,
  });
  // If the folder is gone, only the transcript can be used.
  const uncommitted = cwd && exists(cwd)
    ? await probe(() => uncommittedFiles(cwd, reading))
    : undefined;
  const looseEnds = findLooseEnds(places, sessionId, progress, uncommitted);
  const named = title ?? firstPrompt;
  return {
    sessionId,
    agent: file.format.agent,
    title: named ? quote(named, 80) : null,
    cwd: cwd ?? null,
    ...weigh(reading, fill, looseEnds, next),
  };
}

/** The checkout's uncommitted files, except untracked ones from long before the session. */
async function uncommittedFiles(cwd: string, { summary }: ContextReading): Promise<string[]> {
  const checkout = findCheckout(cwd);
  if (!checkout) return [];
  const { files } = await readChanges(checkout);
  // The work may have begun in an earlier context, before a `/clear`.
  const since = (summary.startedAt ?? 0) - DAY;
  return files.filter(({ path, code }) =>
    code !== "??" || (modifiedAt(join(checkout.root, path)) ?? since) >= since
  ).map(({ path }) => path);
}
