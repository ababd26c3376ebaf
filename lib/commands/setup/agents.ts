/** The agents that can take Steward as a plugin. */

import { AGENTS } from "../../adapters/agents/list.ts";
import { MissingProgramError, run } from "../../base/process/run.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import type { PluginInstaller } from "../../interfaces/plugin.ts";

/** An agent, with its installer loaded. */
export interface PluginHost {
  name: AgentName;
  title: string;
  installer: PluginInstaller;
}

export async function loadPluginHosts(): Promise<PluginHost[]> {
  const hosts = await Promise.all(
    AGENTS.map(async ({ name, title, loadInstaller }) =>
      loadInstaller ? [{ name, title, installer: await loadInstaller() }] : []
    ),
  );
  return hosts.flat();
}

/** Whether the agent's program is on PATH. One that is there but fails is told of later. */
export async function isInstalled(agent: AgentName): Promise<boolean> {
  try {
    await run(agent, ["--version"], { accept: "any" });
    return true;
  } catch (error) {
    return !(error instanceof MissingProgramError);
  }
}
