/** The servers that keep a finished worktree from being cleared away. */

import { probe } from "../../base/probe.ts";
import { listSome } from "../../base/text/format.ts";
import {
  describeServer,
  type IdentifiedServer,
  type Server,
  stopServer,
} from "../../model/worktree/servers.ts";
import type { CleanOutcome, LeftAlone } from "./outcome.ts";

export function serversIn(
  servers: readonly IdentifiedServer[],
  worktrees: readonly { path: string }[],
): IdentifiedServer[] {
  return servers.filter(({ worktree }) => worktrees.some(({ path }) => path === worktree));
}

export function withoutStart({ startedAt: _, ...server }: IdentifiedServer): Server {
  return server;
}

/** Why a worktree stays and what to do, if a server runs in it. */
export function blameServers(
  servers: readonly IdentifiedServer[],
  path: string,
): Partial<Pick<LeftAlone, "reason" | "fix">> {
  const own = serversIn(servers, [{ path }]).map(describeServer);
  return own.length === 0 ? {} : {
    reason: `${listSome(own, 3)} ${own.length === 1 ? "is" : "are"} running in it`,
    fix: "To stop what is listening there first, add --stop-servers.",
  };
}

/** Stops the servers. One that will not stop keeps its worktree, as any process does. */
export async function stopServers(
  servers: readonly IdentifiedServer[],
): Promise<Pick<CleanOutcome, "stopped" | "notes">> {
  const done: Pick<CleanOutcome, "stopped" | "notes"> = { stopped: [], notes: [] };
  for (const server of servers) {
    const stopped = await probe(() => stopServer(server));
    if (!stopped.ok) done.notes.push(`Cannot stop ${describeServer(server)}: ${stopped.reason}`);
    else if (stopped.value) done.stopped.push(withoutStart(server));
  }
  return done;
}
