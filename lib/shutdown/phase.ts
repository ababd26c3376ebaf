/** What the phases have in common. Each looks first, so a plan and a run cannot disagree. */

import type { Client } from "../claude/hook.ts";
import type { Ownership } from "../git/ownership.ts";
import { messageOf, StewardError } from "../system/errors.ts";
import type { Places } from "../system/places.ts";
import type { Identity } from "./identity.ts";
import type { Journal } from "./journal.ts";
import type { Lookups } from "./lookups.ts";
import type { Question } from "./questions.ts";
import type { Sibling } from "./siblings.ts";

export const PHASE_NAMES = [
  "background",
  "tree",
  "issues",
  "reflect",
  "handoff",
  "broadcast",
] as const;

export type PhaseName = typeof PHASE_NAMES[number];

export const STATUSES = [
  "done",
  "nothing",
  "skipped",
  "planned",
  "asks",
  "failed",
  "not-run",
] as const;

/** What a phase did, or would do. */
export interface Outcome {
  status: typeof STATUSES[number];
  summary: string;
  details?: string[];
  questions?: Question[];
}

/** What a phase has found. If there is something to do, `apply` does it. */
export interface Proposal extends Outcome {
  apply?(): Promise<Outcome> | Outcome;
}

/** Everything that a phase works with. */
export interface Shutdown {
  places: Places;
  identity: Identity;
  client: Client;
  ownership: Ownership;
  now: number;
  lookups: Lookups;
  siblings(): Promise<Sibling[]>;
  journal: Journal;
  /** Writes the journal as it stands. Only `apply` may call it. */
  save(): void;
}

export type Phase = (shutdown: Shutdown) => Promise<Proposal> | Proposal;

/** The outcome of a phase that threw. */
export function failure(error: unknown): Outcome & { details: string[] } {
  const [summary = "", ...said] = messageOf(error).split("\n");
  const fix = error instanceof StewardError ? error.fix : undefined;
  return { status: "failed", summary, details: fix ? [...said, fix] : said };
}

/** Whether the sequence ends here. */
export function stops({ status }: Outcome): boolean {
  return status === "failed" || status === "asks";
}
