/** What `sweep --write-resume` and `--archive-orphaned` set out to do, and how the two combine. */

import { dirname } from "node:path";
import type { StubRequest, StubResult } from "../../model/handoff/stub.ts";
import type { Report } from "../sweep/report.ts";
import { planStubs } from "./stub_text.ts";
import type { Sweep } from "../../safety/sweep.ts";
import type { Step } from "../../base/grants/launch.ts";
import type { Places } from "../../base/places.ts";
import { type ArchivePlan, named, planArchiving } from "./archive.ts";

/** The changes that follow from a sweep. Each is absent unless it was asked for. */
export interface Actions {
  report: Report;
  stubs?: StubRequest[];
  archive?: ArchivePlan;
}

/** Plans the changes that were asked for. */
export async function planActions(
  sweep: Sweep,
  places: Places,
  wanted: { writeResume?: boolean; archiveOrphaned?: boolean },
  now: number,
): Promise<Actions> {
  const { rows, withoutWorktree, notes } = sweep;
  return {
    report: { rows, withoutWorktree, notes },
    stubs: wanted.writeResume ? planStubs(sweep, places, now) : undefined,
    archive: wanted.archiveOrphaned ? await planArchiving(sweep, now) : undefined,
  };
}

/** The mailbox writes the stubs, so that the sweep needs no grant for any handoff directory. */
export function stubSteps({ stubs }: Actions): Step[] {
  if (!stubs) return [];
  const write = [...new Set(stubs.map(({ folder }) => folder))];
  return [{ command: "mailbox", args: ["stubs"], write, plan: stubs }];
}

/** The workspaces that some records are in. */
export function workspacesOf(records: readonly { path: string }[]): string[] {
  return [...new Set(records.map(({ path }) => dirname(path)))];
}

/** Stubs come first: a session whose stub could not be written is not archived. */
export function afterStubs(plan: ArchivePlan, stubs: readonly StubResult[]): ArchivePlan {
  const failed = new Set(
    stubs.filter(({ path }) => path === null).map(({ sessionId }) => sessionId),
  );
  const reason = "its resume stub could not be written";
  const held = plan.records.filter(({ sessionId }) => failed.has(sessionId));
  return {
    records: plan.records.filter(({ sessionId }) => !failed.has(sessionId)),
    skipped: [...plan.skipped, ...held.map((record) => ({ ...named(record), reason }))],
  };
}
