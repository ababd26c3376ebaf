/** The phases of a shutdown, in order, and how each can end. */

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
