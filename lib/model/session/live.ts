/** The sessions that are running, whichever agent runs them. */

import {
  type LiveSession,
  readLiveSessions,
  readRegistry,
} from "../../adapters/agents/claude/registry.ts";
import {
  lacksLocks,
  readCodexFolders,
  readRunningThreads,
  type RunningThread,
} from "../../adapters/agents/codex/locks.ts";
import { listRollouts, rolloutId } from "../../adapters/agents/codex/rollouts.ts";
import { messageOf } from "../../base/errors.ts";
import { realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { IN_SANDBOX } from "../../base/process/table.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { readLastTurn } from "../transcript/last_turn.ts";
import { idsOf } from "./transcripts.ts";

/** The clients that may be running. Starts no process unless one has left a sign of itself. */
export async function readClients(places: Places): Promise<LiveSession[]> {
  const readCodex = (inSandbox: boolean): Promise<LiveSession[]> =>
    readCodexClients(places, inSandbox).catch((error: unknown) => [unplaced(messageOf(error))]);
  const clients = (await Promise.all([readLiveSessions(places), readCodex(false)])).flat();
  if (!clients.some(({ doubt }) => doubt === IN_SANDBOX)) return clients;
  // One agent's sandbox hides the other's processes too.
  const claude = readRegistry(places).map((entry) => ({ ...entry, doubt: IN_SANDBOX }));
  return [...claude, ...await readCodex(true)];
}

async function readCodexClients(places: Places, inSandbox: boolean): Promise<LiveSession[]> {
  if (lacksLocks(places)) return await clientsByFolder([]);
  const threads = await readRunningThreads(places, { inSandbox });
  if (threads.length === 0) return [];
  const { files, unreadable } = listRollouts(places);
  // A session and its subagents each hold a lock, and are one client.
  const byFile = new Map(
    threads.map((thread) => [files.findLast((file) => idsOf(file).includes(thread.id)), thread]),
  );
  const clients = [...byFile].flatMap(([file, thread]) => file ? clientOf(file, thread) : []);
  if (!byFile.has(undefined)) return clients;
  // Until its first prompt a session has no rollout. Or else it is in a folder that cannot be read.
  const unlisted = unreadable.find(({ path }) => !rolloutId(path));
  return [...clients, ...unlisted ? [unplaced(unlisted.reason)] : await clientsByFolder(clients)];
}

/** Stand-ins for sessions that no rollout places: one wherever Codex stands and none is `known`. */
async function clientsByFolder(known: readonly LiveSession[]): Promise<LiveSession[]> {
  const taken = known.flatMap(({ cwd }) => cwd ? realPathOrSame(cwd) : []);
  const doubt = "Codex was started in this folder";
  return (await readCodexFolders()).filter((cwd) => !taken.includes(cwd))
    .map((cwd) => ({ agent: "codex", cwd, damaged: false, doubt }));
}

function clientOf(file: TranscriptFile, { doubt }: RunningThread): LiveSession {
  const turn = probeSync(() => readLastTurn(file));
  if (!turn.ok) return unplaced(turn.reason);
  const { cwd, state, at } = turn.value;
  return {
    agent: "codex",
    sessionId: file.sessionId,
    name: file.title,
    cwd,
    status: state === "open" ? "busy" : "idle",
    statusSince: at,
    damaged: cwd === undefined,
    doubt,
  };
}

/** A Codex session that may be at work anywhere. */
function unplaced(doubt: string): LiveSession {
  return { agent: "codex", damaged: true, doubt };
}
