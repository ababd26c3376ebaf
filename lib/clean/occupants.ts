/** The user's processes that stand in a worktree: an editor, a server, a shell. */

import type { SessionSources } from "../session/join.ts";
import { readEnv } from "../system/env.ts";
import { StewardError } from "../system/errors.ts";
import { isWithin } from "../system/paths.ts";
import { type Probe, probe } from "../system/probe.ts";
import { listProcessFolders, type StandingProcess } from "../system/process/folders.ts";
import { IN_SANDBOX } from "../system/process/table.ts";
import { listSome } from "../text/format.ts";

/** Every process but Steward's own, or why the system cannot tell. */
export type Occupants = Probe<StandingProcess[]>;

export function readOccupants(): Promise<Occupants> {
  const own = [Deno.pid, ...readEnv("STEWARD_STAGE") ? [Deno.ppid] : []];
  return probe(async () => (await listProcessFolders()).filter(({ pid }) => !own.includes(pid)));
}

/** Throws, naming them, if any processes are known to stand in the folder. */
export function requireUnoccupied(occupants: Occupants, root: string): void {
  const here = occupants.ok ? occupants.value.filter(({ folder }) => isWithin(root, folder)) : [];
  if (here.length === 0) return;
  const names = listSome(here.map(({ command, pid }) => `${command} (pid ${pid})`), 3);
  throw new StewardError(`${names} ${here.length === 1 ? "is" : "are"} running in it`);
}

/** A sentence, if the system cannot tell. */
export function occupantNotes(occupants: Occupants, { live }: SessionSources): string[] {
  // In a sandbox lsof succeeds, but lists only what runs inside it.
  const reason = occupants.ok
    ? live.find(({ doubt }) => doubt === IN_SANDBOX)?.doubt
    : occupants.reason;
  return reason === undefined
    ? []
    : [`Cannot tell whether an editor, a server or a shell is in a worktree: ${reason}.`];
}
