/** The agents that Steward knows. No other module names one. */

import type { Agent } from "../../interfaces/agent.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import { CLAUDE } from "./claude/agent.ts";
import { CODEX } from "./codex/agent.ts";

/** The default agent comes first. */
export const AGENTS: readonly Agent[] = [CLAUDE, CODEX];

/**
 * The agent that is assumed where nothing names another, and that screens leave unnamed. The
 * desktop app runs it, and it gets Steward's status line.
 */
export const DEFAULT_AGENT: Agent & Required<Pick<Agent, "readWindowRule" | "statusLine">> = CLAUDE;

/** The last agent that passes the test, or else the default one. */
export function agentThat(test: (agent: Agent) => boolean | undefined): Agent {
  return AGENTS.findLast(test) ?? DEFAULT_AGENT;
}

export function agentNamed(name: AgentName | undefined): Agent {
  return agentThat((agent) => agent.name === name);
}

/** Whether a screen should say which agent this is. */
export function isOtherAgent(name: AgentName | null | undefined): name is AgentName {
  return typeof name === "string" && name !== DEFAULT_AGENT.name;
}
