/** Adding the plugin to an agent, and taking it out, through the agent's own commands. */

import { StewardError } from "../system/errors.ts";
import type { AGENTS } from "../system/grants.ts";
import { asList, asObject, asText } from "../system/json.ts";
import { MissingProgramError, run } from "../system/process/run.ts";
import { splitLines } from "../text/format.ts";

export type AgentProgram = typeof AGENTS[number];

export const AGENT_TITLES: Record<AgentProgram, string> = { claude: "Claude Code", codex: "Codex" };

const MARKETPLACE = "steward";
export const PLUGIN_ID = `steward@${MARKETPLACE}`;

/** Runs `AGENT plugin ...`, and gives what it printed. */
async function plugin(agent: AgentProgram, ...args: string[]): Promise<string> {
  const label = [agent, "plugin", ...args].join(" ");
  const { code, stdout, stderr } = await run(agent, ["plugin", ...args], { accept: "any", label });
  if (code === 0) return stdout;
  // Warnings come first, and the cause last.
  const lines = splitLines(stderr.trim() || stdout.trim()).filter((line) => !/^warn/i.test(line));
  throw new StewardError(
    `${label} failed: ${lines.join(" ").slice(0, 400) || `exit code ${code}`}`,
  );
}

/** One field of each item that `AGENT plugin ... --json` lists. Codex puts its list under a key. */
async function list(agent: AgentProgram, args: string[], key: string, field: string) {
  const answer: unknown = JSON.parse(await plugin(agent, ...args, "--json"));
  return asList(asObject(answer)?.[key] ?? answer)
    .flatMap((item) => asText(asObject(item)?.[field]) ?? []);
}

/** Whether the agent's program is on PATH. One that is there but fails is told of later. */
export async function isInstalled(agent: AgentProgram): Promise<boolean> {
  try {
    await run(agent, ["--version"], { accept: "any" });
    return true;
  } catch (error) {
    return !(error instanceof MissingProgramError);
  }
}

/** The ids under which the agent has Steward, from any marketplace. */
export async function listStewardPlugins(agent: AgentProgram): Promise<string[]> {
  const ids = await list(agent, ["list"], "installed", agent === "codex" ? "pluginId" : "id");
  return ids.filter((id) => id.startsWith("steward@"));
}

async function removeMarketplace(agent: AgentProgram): Promise<boolean> {
  const names = await list(agent, ["marketplace", "list"], "marketplaces", "name");
  if (names.includes(MARKETPLACE)) await plugin(agent, "marketplace", "remove", MARKETPLACE);
  return names.includes(MARKETPLACE);
}

/** Installs the plugin from the folder, or brings an installed one up to date. */
export async function addPlugin(agent: AgentProgram, folder: string): Promise<void> {
  // Claude Code points a marketplace at its new folder, where Codex refuses to.
  if (agent === "codex") await removeMarketplace(agent);
  await plugin(agent, "marketplace", "add", folder);
  if (agent === "codex") return void await plugin(agent, "add", PLUGIN_ID);
  await plugin(agent, "install", PLUGIN_ID);
  await plugin(agent, "update", PLUGIN_ID);
}

/** Takes the plugin out. Gives whether there was anything to take. */
export async function removePlugin(agent: AgentProgram): Promise<boolean> {
  // Claude Code uninstalls a plugin along with its marketplace.
  if (agent === "codex") await plugin(agent, "remove", PLUGIN_ID);
  return await removeMarketplace(agent);
}
