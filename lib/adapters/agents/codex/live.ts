/** Codex's running sessions, from its locks and its rollouts. */

import { messageOf } from "../../../base/errors.ts";
import { realPathOrSame } from "../../../base/files/paths.ts";
import type { Places } from "../../../base/places.ts";
import { probeSync } from "../../../base/probe.ts";
import type { LiveOptions } from "../../../interfaces/agent.ts";
import type { LiveSession } from "../../../interfaces/client.ts";
import { idsOf, type TranscriptFile } from "../../../interfaces/entry.ts";
import { lacksLocks, readCodexFolders, readRunningThreads, type RunningThread } from "./locks.ts";
import { threadIdIn } from "./history.ts";
import { listRollouts } from "./rollouts.ts";

/** A failure counts as a session that may be running anywhere. */
export function readLiveSessions(places: Places, options: LiveOptions): Promise<LiveSession[]> {
  return readClients(places, options).catch((
    error: unknown,
  ) => [inUnknownFolder(messageOf(error))]);
}

async function readClients(
  places: Places,
  { inSandbox, readLastTurn }: LiveOptions,
): Promise<LiveSession[]> {
  if (lacksLocks(places)) return await clientsByFolder([]);
  const threads = await readRunningThreads(places, { inSandbox });
  if (threads.length === 0) return [];
  const { files, unreadable } = listRollouts(places);
  // A session and its subagents each hold a lock, and are one client.
  const byFile = new Map(
    threads.map((thread) => [files.findLast((file) => idsOf(file).includes(thread.id)), thread]),
  );
  const clients = [...byFile].flatMap(([file, thread]) =>
    file ? clientOf(file, thread, readLastTurn) : []
  );
  if (!byFile.has(undefined)) return clients;
  // Until its first prompt a session has no rollout. Or else it is in a folder that cannot be read.
  const unlisted = unreadable.find(({ path }) => !threadIdIn(path));
  return [
    ...clients,
    ...unlisted ? [inUnknownFolder(unlisted.reason)] : await clientsByFolder(clients),
  ];
}

/** Placeholders for sessions with no rollout: one for each Codex process's folder that is not `known`. */
async function clientsByFolder(known: readonly LiveSession[]): Promise<LiveSession[]> {
  const taken = known.flatMap(({ cwd }) => cwd ? realPathOrSame(cwd) : []);
  const doubt = "Codex was started in this folder";
  return (await readCodexFolders()).filter((cwd) => !taken.includes(cwd))
    .map((cwd) => ({ agent: "codex", cwd, damaged: false, doubt }));
}

function clientOf(
  file: TranscriptFile,
  { doubt }: RunningThread,
  readLastTurn: LiveOptions["readLastTurn"],
): LiveSession {
  const turn = probeSync(() => readLastTurn(file));
  if (!turn.ok) return inUnknownFolder(turn.reason);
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
function inUnknownFolder(doubt: string): LiveSession {
  return { agent: "codex", damaged: true, doubt };
}
