/** The live registry: one `<config>/sessions/<pid>.json` for each running client. */

import { DAY, latest, MINUTE } from "../../../base/clock.ts";
import { listNames, readText } from "../../../base/files/read.ts";
import { asNumber, asText, type JsonObject, parseObject } from "../../../base/json.ts";
import type { Places } from "../../../base/places.ts";
import { probe, probeSync } from "../../../base/probe.ts";
import {
  IN_SANDBOX,
  type ProcessTable,
  readPidNamespace,
  readProcessTable,
} from "../../../base/process/table.ts";
import { join } from "../../../base/files/quick_path.ts";
import { shellCommand } from "../../../base/text/escape.ts";
import type { Agent } from "../../../interfaces/entry.ts";
import { claudeClient } from "./hook.ts";

/** What a client says of itself. A killed one leaves this behind. */
export interface RegistryEntry {
  pid: number;
  /** The transcript's id. It follows `/clear`. */
  sessionId?: string;
  /** The desktop record's id. */
  hostSessionId?: string;
  cwd?: string;
  name?: string;
  /** `busy`, `idle` or `waiting`. */
  status?: string;
  /** What a `waiting` client waits for, such as `permission prompt`. */
  waitingFor?: string;
  statusSince?: number;
  /** The pane that it runs in, as tmux takes it. */
  tmux?: string;
  startedAt?: number;
  /** When it last did or reported anything. */
  updatedAt?: number;
  /** Which system's processes the pid counts among. */
  pidDomain?: string;
  /** Set if the client's daemon runs the session. `jobId` is what `claude stop` takes. */
  background?: { jobId?: string };
  /** The file could not be read, so only the pid in its name is known. */
  damaged: boolean;
}

/** A client that is running, or that could not be shown to have ended. */
export interface LiveSession extends Omit<RegistryEntry, "pid"> {
  /** Claude Code, unless this says otherwise. */
  agent?: Agent;
  /** Codex's sessions have no process of their own. */
  pid?: number;
  /** Why it is not certain, if it is not. */
  doubt?: string;
}

/** Reads the registry, dead clients included. */
export function readRegistry(places: Places): RegistryEntry[] {
  return listNames(places.sessions).filter((name) => /^\d+\.json$/.test(name)).flatMap((name) => {
    const text = probeSync(() => readText(join(places.sessions, name)));
    if (text.ok && text.value === undefined) return [];
    const fields = text.ok ? parseObject(text.value ?? "") : undefined;
    return [{
      pid: asNumber(fields?.pid) ?? parseInt(name),
      sessionId: asText(fields?.sessionId),
      hostSessionId: asText(fields?.hostSessionId),
      cwd: asText(fields?.cwd),
      // A derived name is only the folder's, with a few random letters.
      name: fields?.nameSource === "derived" ? undefined : asText(fields?.name),
      status: asText(fields?.status),
      waitingFor: asText(fields?.waitingFor),
      statusSince: asNumber(fields?.statusUpdatedAt),
      tmux: asText(fields?.tmux),
      startedAt: asNumber(fields?.startedAt),
      updatedAt: latest([fields?.updatedAt, fields?.promptedAt, fields?.startedAt].map(asNumber)),
      pidDomain: asText(fields?.pidDomain),
      background: fields && backgroundOf(fields),
      damaged: fields === undefined,
    }];
  });
}

function backgroundOf(fields: JsonObject): RegistryEntry["background"] {
  // A terminal whose session was sent to the background names the job as parked.
  const jobId = asText(fields.jobId) ?? asText(fields.parkedJobId);
  const kind = asText(fields.kind) ?? "interactive";
  return jobId || kind !== "interactive" ? { jobId } : undefined;
}

// `ps` gives whole seconds, and the clock may have been set since.
const START_TOLERANCE = 2 * MINUTE;

/** Whether the entry's process is still there. One that started after it has reused its pid. */
export function isRunning(entry: RegistryEntry, processes: ProcessTable): boolean {
  const process = processes.get(entry.pid);
  if (!process) return false;
  if (process.startedAt === undefined || entry.startedAt === undefined) return true;
  return process.startedAt <= entry.startedAt + START_TOLERANCE;
}

/** The clients that may be running. Starts `ps`, unless the registry is empty. */
export async function readLiveSessions(places: Places): Promise<LiveSession[]> {
  const entries = readRegistry(places);
  if (entries.length === 0) return [];
  const processes = await probe(readProcessTable);
  const inDoubt = (doubt: string): LiveSession[] => entries.map((entry) => ({ ...entry, doubt }));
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

/** Where to find a running client: `tmux c:@3`, `the desktop app`, `pid 123` or `Codex`. */
export function describeClient({ agent, tmux, hostSessionId, pid }: LiveSession): string {
  if (agent === "codex") return "Codex";
  return tmux
    ? `tmux ${tmux.replace(/\.%\d+$/, "")}`
    : hostSessionId
    ? "the desktop app"
    : `pid ${pid}`;
}

/** The command that goes to a running client, if there is one. */
export function attachCommand({ tmux }: LiveSession): string | undefined {
  return tmux && shellCommand("tmux", "attach", "-t", tmux);
}
