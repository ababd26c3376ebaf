/** The script's half of planning with no write grant and applying with a narrow one. */

import { readEnv } from "../env.ts";
import { StewardError } from "../errors.ts";
import { readInput } from "../files/read.ts";
import type { CommandName } from "../grants/table.ts";
import {
  HANDED_OVER,
  PACKED,
  RUN_AGAIN,
  scriptPath,
  type Step,
  type StepInput,
} from "../grants/launch.ts";
import { mayWrite } from "../grants/permissions.ts";
import { exitWithChildren } from "../process/children.ts";
import { shellCommand } from "../text/escape.ts";
import { emit } from "./output.ts";
import { noteWrittenPaths } from "./sandbox.ts";

const MAX_PLAN_BYTES = 256_000_000;

/** A change in two halves, which the launcher runs as two processes. */
export interface PlannedChange<Plan> {
  /**
   * Plans and asks, with no write grant. It prints only to stderr, unless it has nothing to
   * do and gives undefined. The plan must survive JSON.
   */
  plan(): Promise<Plan | undefined> | Plan | undefined;
  /** The paths that applying needs, besides the mode's own folders. */
  paths(plan: Plan): readonly string[];
  /** Other commands to run first, each with grants of its own. */
  first?(plan: Plan): Step[];
  /**
   * Checks the facts again, since time has passed, then changes things and prints the result.
   * `previous` is what the last of the `first` steps printed.
   */
  apply(plan: Plan, previous: string): Promise<void> | void;
}

/** Runs whichever half of a change this process was started for. */
export async function planThenApply<Plan>(
  command: CommandName,
  change: PlannedChange<Plan>,
): Promise<void> {
  const given = receivedStep<Plan>();
  if (given) {
    noteWrittenPaths(change.paths(given.plan));
    return await change.apply(given.plan, given.previous);
  }

  const plan = await change.plan();
  if (plan === undefined) return;
  const write = change.paths(plan);
  const first = change.first?.(plan) ?? [];
  if (readEnv("STEWARD_STAGE") === "plan") {
    const steps: Step[] = [...first, { command, args: Deno.args, write, plan }];
    emit(Deno.stdout, JSON.stringify(steps));
    exitWithChildren(HANDED_OVER);
  }
  if (first.length > 0) throw needsLauncher(command);
  requireWriteGrant(command, write);
  await change.apply(plan, "");
}

/** The plan that the launcher started this process to apply, if it did. */
export function receivedStep<Plan>(): StepInput<Plan> | undefined {
  if (readEnv("STEWARD_STAGE") !== "apply") return undefined;
  return JSON.parse(readEnv("STEWARD_STEP") ?? readInput("-", MAX_PLAN_BYTES));
}

/** Has the launcher run this command's background work once it has ended. Run directly, it cannot. */
export function askForBackgroundRun(): void {
  if (readEnv("STEWARD_STAGE") === "only") Deno.exitCode = RUN_AGAIN;
}

export function isBackgroundRun(): boolean {
  return readEnv("STEWARD_STAGE") === "background";
}

/** Refuses to go on without a grant for the paths, and gives the command that has one. */
export function requireWriteGrant(command: CommandName, paths: readonly string[]): void {
  if (!mayWrite(paths)) throw needsLauncher(command);
  noteWrittenPaths(paths);
}

function needsLauncher(command: CommandName): StewardError {
  const launcher = Deno.build.standalone || PACKED ? "steward" : scriptPath("steward");
  return new StewardError(`Cannot go on: run directly, ${command} may not write there`, {
    fix: `The launcher grants just what is needed:\n  ${
      shellCommand(launcher, command, ...Deno.args)
    }`,
  });
}
