/** The session that this process runs in. */

import { AGENTS, agentThat } from "../../adapters/agents/list.ts";
import { type Env, readEnv } from "../../base/env.ts";
import type { Places } from "../../base/places.ts";
import type { Agent } from "../../interfaces/agent.ts";
import type { Client, HookPayload, RegistryEntry } from "../../interfaces/client.ts";

/**
 * Reads what an agent tells its shell. The default agent often starts another, whose shell then
 * inherits its variables, so they count only if no other agent's are set.
 */
export function currentClient(env: Env = readEnv): Client {
  return clientOf(agentThat((agent) => agent.readClient?.(env).sessionId !== undefined), env);
}

/** The client that has called a hook. */
export function hookClient(payload: HookPayload): Client {
  const agent = agentThat(({ hooks }) => hooks?.sent?.(payload));
  return { ...clientOf(agent, readEnv), sessionId: payload.sessionId };
}

function clientOf(agent: Agent, env: Env): Client {
  return agent.readClient?.(env) ??
    { agent: agent.name, sessionId: undefined, pid: undefined, attended: true };
}

/** What the clients of all agents have registered, dead ones included. Starts no process. */
export function readRegistry(places: Places): RegistryEntry[] {
  return AGENTS.flatMap((agent) => agent.readRegistry?.(places) ?? []);
}
