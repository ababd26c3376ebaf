/** How a reset and its undoing are shown. Pure. */

import { harmless, shellCommand } from "../../base/text/escape.ts";
import { plural } from "../../base/text/format.ts";
import type { ResetPlan, ResetResult } from "./reset.ts";
import type { Undo } from "./undo.ts";

function list(title: string, paths: readonly string[]): string[] {
  return [title, ...paths.map((path) => `  ${harmless(path)}`)];
}

function leftToApp(records: ResetPlan["leftToApp"]): string[] {
  return records.map(({ sessionId }) =>
    `Its record ${harmless(sessionId)} stays, since the desktop app has it open: archive it there.`
  );
}

/** A reset that has not been done: `removed` is what it would remove. */
export function renderResetPlan(
  plan: Pick<ResetResult, "sessionId" | "removed" | "leftToApp">,
): string {
  const title =
    `Resetting ${plan.sessionId} would copy these, stage a handoff, and then remove them:`;
  return [...list(title, plan.removed), ...leftToApp(plan.leftToApp)].join("\n");
}

export function renderReset(
  { sessionId, backup, removed, handoff, leftToApp: left }: ResetResult,
): string {
  return [
    `Reset ${sessionId}: ${plural(removed.length, "file")} copied, verified and removed.`,
    `The copies are in ${harmless(backup)}`,
    handoff.listedIn === null
      ? "Its folder is gone and its repository is not known, so no session will be offered its handoff."
      : `A handoff is staged for the next session in ${harmless(handoff.listedIn)}`,
    `The handoff is ${harmless(handoff.path)}`,
    `To read it: steward mailbox show ${handoff.token}`,
    ...leftToApp(left),
    `To put it back: ${shellCommand("steward", "health", "reset", sessionId, "--undo")}`,
  ].join("\n");
}

export function renderUndo({ sessionId, backup, restored }: Undo, verb: string): string {
  const title = `${verb} ${plural(restored.length, "file")} of ${sessionId}:`;
  return [...list(title, restored), `The copies stay in ${harmless(backup)}`].join("\n");
}
