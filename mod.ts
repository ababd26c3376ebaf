/**
 * Steward looks after the life of Claude Code sessions, and never loses work.
 *
 * The library only reads. Each function gives what its command prints with `--json`, and needs to
 * read anywhere, to read the environment, and to run `git`, `gh` and `ps`.
 *
 * @example
 * ```ts
 * import { sweep } from "@steward/steward";
 *
 * const { rows } = await sweep({ repositories: ["."], offline: true });
 * for (const { title, risk } of rows) console.log(title, risk ?? "nothing to lose");
 * ```
 *
 * @module
 */

import { type BudgetOptions, measureBudget } from "./lib/commands/budget/budget.ts";
import type { Budget } from "./lib/commands/budget/present_context.ts";
import { type Pickup, pickUp } from "./lib/commands/pickup/pickup.ts";
import { checkHealth, type HealthReport } from "./lib/commands/health/health.ts";
import { resolveTranscriptOrFile } from "./lib/model/session/resolve.ts";
import type { Row } from "./lib/safety/row.ts";
import { sweep as sweepWithFacts, type SweepOptions as AllOptions } from "./lib/safety/sweep.ts";
import { StewardError } from "./lib/base/errors.ts";
import { findPlaces } from "./lib/base/places.ts";

export type { Budget, BudgetOptions, HealthReport, Pickup, Row };
export type { Risk, RiskKind } from "./lib/safety/risk.ts";
export type { Disposition } from "./lib/safety/row.ts";
export type { State, Thresholds } from "./lib/safety/verdict.ts";
export { StewardError };

/** Options for {@linkcode sweep}. */
export type SweepOptions = Pick<AllOptions, "repositories" | "thresholds" | "offline">;

/** What {@linkcode sweep} found. */
export interface SweepResult {
  rows: Row[];
  /** What went unchecked, each as a sentence. */
  notes: string[];
}

/** Tells which sessions can go without losing work, as `steward sweep` does. */
export async function sweep(
  { repositories, thresholds, offline }: SweepOptions = {},
): Promise<SweepResult> {
  const { rows, notes } = await sweepWithFacts({ repositories, thresholds, offline });
  return { rows, notes };
}

/** Reports on a session, given any of its names or its transcript's path, as `steward health` does. */
export async function health(session: string): Promise<HealthReport> {
  const places = findPlaces();
  const { reports: [report], unreadable } = await checkHealth(places, [
    await resolveTranscriptOrFile(places, session),
  ], Date.now());
  if (report) return report;
  throw new StewardError(`Cannot read "${session}": ${unreadable[0]?.reason}`);
}

/** Tells whether to compact or clear a session, as `steward budget` does. */
export async function budget(session: string, options?: BudgetOptions): Promise<Budget> {
  const places = findPlaces();
  return await measureBudget(places, await resolveTranscriptOrFile(places, session), options);
}

/** Finds the handoff for the checkout at `cwd` and checks it, as `steward pickup` does. */
export async function pickup(cwd: string): Promise<Pickup> {
  return await pickUp(findPlaces(), cwd);
}
