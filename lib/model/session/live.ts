/** The sessions that are running, whichever agent runs them. */

import { agentNamed, AGENTS } from "../../adapters/agents/list.ts";
import type { Places } from "../../base/places.ts";
import { IN_SANDBOX } from "../../base/process/table.ts";
import { shellCommand } from "../../base/text/escape.ts";
import type { Agent } from "../../interfaces/agent.ts";
import type { LiveSession } from "../../interfaces/client.ts";
import { readLastTurn } from "../transcript/last_turn.ts";

/** The clients that may be running. Starts no process unless one has left a sign of itself. */
export async function readClients(
  places: Places,
  agents: readonly Agent[] = AGENTS,
): Promise<LiveSession[]> {
  const list = async (inSandbox: boolean): Promise<LiveSession[]> =>
    (await Promise.all(agents.map((agent) => agent.listLive(places, { inSandbox, readLastTurn }))))
      .flat();
  const clients = await list(false);
  // One agent's sandbox hides the processes of the others too.
  return clients.some(({ doubt }) => doubt === IN_SANDBOX) ? await list(true) : clients;
}

/** Where to find a running client: `tmux c:@3`, `the desktop app`, `pid 123` or `Codex`. */
export function describeClient({ agent, tmux, hostSessionId, pid }: LiveSession): string {
  if (pid === undefined) return agentNamed(agent).title;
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
