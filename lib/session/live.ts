/** The sessions that are running, whichever agent runs them. */

import { type LiveSession, readLiveSessions } from "../claude/registry.ts";
import { readRunningThreads, type RunningThread } from "../codex/locks.ts";
import { listRollouts } from "../codex/rollouts.ts";
import { messageOf } from "../system/errors.ts";
import type { Places } from "../system/places.ts";
import { probeSync } from "../system/probe.ts";
import type { TranscriptFile } from "../transcript/entry.ts";
import { readLastTurn } from "../transcript/last_turn.ts";
import { idsOf } from "./transcripts.ts";

/** The clients that may be running. Starts no process unless one has left a sign of itself. */
export async function readClients(places: Places): Promise<LiveSession[]> {
  const codex = readCodexClients(places).catch((error: unknown) => [unplaced(messageOf(error))]);
  return (await Promise.all([readLiveSessions(places), codex])).flat();
}

async function readCodexClients(places: Places): Promise<LiveSession[]> {
  const threads = await readRunningThreads(places);
  if (threads.length === 0) return [];
  const { files, unreadable: [unlisted] } = listRollouts(places);
  const found = threads.map((thread) => ({
    thread,
    file: files.findLast((file) => idsOf(file).includes(thread.id)),
  }));
  // A session and its subagents each hold a lock, and are one client.
  return [...new Map(found.map((one) => [one.file, one])).values()].flatMap(({ thread, file }) => {
    if (file) return clientOf(file, thread);
    // Until its first prompt a session has no rollout, and has done nothing.
    return unlisted ? unplaced(unlisted.reason) : [];
  });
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
