/** What the phases have in common. Each looks first, so a plan and a run cannot disagree. */

import type { Ownership } from "../../git/remote/ownership.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import type { Client } from "../../interfaces/client.ts";
import type { WorktreeFolders } from "../../model/worktree/location.ts";
import type { LocalRepository } from "../../model/worktree/repository.ts";
import type { Sibling } from "../../safety/siblings.ts";
import type { ShutdownJournal } from "./journal.ts";
import type { Lookups } from "./lookups.ts";
import type { STATUSES } from "./phase_names.ts";
import type { Question } from "./questions.ts";

/** What a phase did, or would do. */
export interface PhaseOutcome {
  status: typeof STATUSES[number];
  summary: string;
  details?: string[];
  questions?: Question[];
}

/** What a phase has found. If there is something to do, `apply` does it. */
export interface Proposal extends PhaseOutcome {
  apply?(): Promise<PhaseOutcome> | PhaseOutcome;
}

/** Everything that a phase works with. */
export interface Shutdown {
  places: Places;
  location: WorktreeFolders;
  repository: LocalRepository;
  agent: string;
  client: Client;
  ownership: Ownership;
  now: number;
  lookups: Lookups;
  siblings(): Promise<Sibling[]>;
  journal: ShutdownJournal;
  /** Writes the journal as it stands. Only `apply` may call it. */
  save(): void;
}

export type Phase = (shutdown: Shutdown) => Promise<Proposal> | Proposal;

/** The outcome of a phase that threw. */
export function failure(error: unknown): PhaseOutcome & { details: string[] } {
  const [summary = "", ...said] = messageOf(error).split("\n");
  const fix = error instanceof StewardError ? error.fix : undefined;
  return { status: "failed", summary, details: fix ? [...said, fix] : said };
}

/** Whether the sequence ends here. */
export function stops({ status }: PhaseOutcome): boolean {
  return status === "failed" || status === "asks";
}
