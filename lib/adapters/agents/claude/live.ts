/** Which of the registered clients are still running. */

import { readWaitingJobs, withJobs } from "./jobs.ts";
import { claudeClient, readRegistry } from "./registry.ts";
import { DAY, MINUTE } from "../../../base/clock.ts";
import type { Places } from "../../../base/places.ts";
import { probe } from "../../../base/probe.ts";
import {
  IN_SANDBOX,
  type ProcessTable,
  readPidNamespace,
  readProcessTable,
} from "../../../base/process/table.ts";
import type { LiveSession, RegistryEntry } from "../../../interfaces/client.ts";

// `ps` gives whole seconds, and the clock may have been set since.
const START_TOLERANCE = 2 * MINUTE;

/** Whether the entry's process is still there. One that started after it has reused its pid. */
export function isRunning(entry: RegistryEntry, processes: ProcessTable): boolean {
  const process = processes.get(entry.pid);
  if (!process) return false;
  if (process.startedAt === undefined || entry.startedAt === undefined) return true;
  return process.startedAt <= entry.startedAt + START_TOLERANCE;
}

/** The clients that may be running, and the jobs that wait. Starts `ps`, unless the registry is empty. */
export async function readLiveSessions(places: Places, inSandbox: boolean): Promise<LiveSession[]> {
  return withJobs(await readRunning(places, inSandbox), readWaitingJobs(places));
}

async function readRunning(places: Places, inSandbox: boolean): Promise<LiveSession[]> {
  const entries = readRegistry(places);
  if (entries.length === 0) return [];
  const inDoubt = (doubt: string): LiveSession[] => entries.map((entry) => ({ ...entry, doubt }));
  if (inSandbox) return inDoubt(IN_SANDBOX);
  const processes = await probe(readProcessTable);
  if (!processes.ok) return inDoubt(processes.reason);
  // The client that this runs under is alive, so if it looks dead, the others may be alive too.
  const { pid, sessionId } = claudeClient();
  const own = entries.find((entry) => entry.pid === pid && entry.sessionId === sessionId);
  if (own && !isRunning(own, processes.value)) return inDoubt(IN_SANDBOX);
  let ownNamespace: Promise<string | undefined> | undefined;
  const judged = await Promise.all(entries.map(async (entry): Promise<LiveSession[]> => {
    // A container that shares this folder counts its pids apart.
    const elsewhere = [{ ...entry, doubt: "it runs on another system" }];
    if (entry.pidDomain?.startsWith("linux:") && Deno.build.os !== "linux") return elsewhere;
    if (isRunning(entry, processes.value)) return [entry];
    const namespace = /:pid:\[(\d+)\]$/.exec(entry.pidDomain ?? "")?.[1];
    // Each restart of a container leaves such entries, so they count for a day only.
    if (!namespace || Date.now() - (entry.updatedAt ?? 0) > DAY) return [];
    ownNamespace ??= readPidNamespace();
    return (await ownNamespace ?? namespace) === namespace ? [] : elsewhere;
  }));
  return judged.flat();
}
