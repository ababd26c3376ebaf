/** The sessions that are running, whichever agent runs them. */

import { agentNamed, AGENTS } from "../../adapters/agents/list.ts";
import type { Places } from "../../base/places.ts";
import { IN_SANDBOX } from "../../base/process/table.ts";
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

/** Where to find a running client: `tmux c:@3`, `the background`, `pid 123` or `Codex`. */
export function describeClient(client: LiveSession): string {
  const { agent, tmux, hostSessionId, pid, background } = client;
  if (background) return "the background";
  if (pid === undefined) return agentNamed(agent).title;
  if (tmux) return `tmux ${tmux.replace(/\.%\d+$/, "")}`;
  return hostSessionId ? "the desktop app" : `pid ${pid}`;
}

/** The command that enters a background session, if the client is one. */
export function attachCommand({ agent, background }: LiveSession): string[] | undefined {
  return background?.jobId ? agentNamed(agent).cli.attach?.(background.jobId) : undefined;
}

/** The process by which to find a client's tmux pane, if it runs in one. */
export function pidInPane({ tmux, pid, background, doubt }: LiveSession): number | undefined {
  return tmux && !background && !doubt ? pid : undefined;
}
