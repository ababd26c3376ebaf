/** Adding the plugin to an agent, and taking it out, through the agent's own commands. */

import { findCodexPlugin, hasCodexMarketplace } from "../../adapters/agents/codex/plugins.ts";
import { StewardError } from "../../base/errors.ts";
import type { AGENT_PROGRAMS } from "../../base/grants/table.ts";
import { asList, asObject, asText } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { MissingProgramError, run } from "../../base/process/run.ts";
import { splitLines } from "../../base/text/format.ts";

export type AgentProgram = typeof AGENT_PROGRAMS[number];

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

/** Whether the agent's program is on PATH. One that is there but fails is told of later. */
export async function isInstalled(agent: AgentProgram): Promise<boolean> {
  try {
    await run(agent, ["--version"], { accept: "any" });
    return true;
  } catch (error) {
    return !(error instanceof MissingProgramError);
  }
}

/** One field of each item that `claude plugin ... --json` lists. */
async function listInClaude(args: string[], field: string): Promise<string[]> {
  return asList(JSON.parse(await plugin("claude", ...args, "--json")))
    .flatMap((item) => asText(asObject(item)?.[field]) ?? []);
}

/** How one agent is told about the plugin. */
export interface PluginInstaller {
  title: string;
  /** The id under which it has Steward, from any marketplace. */
  find(places: Places): Promise<string | undefined>;
  /** Installs the plugin from the folder, or brings an installed one up to date. */
  add(places: Places, folder: string): Promise<void>;
  /** Takes the plugin out. Gives whether there was anything to take. */
  remove(places: Places): Promise<boolean>;
  /** What is left for the user to do. */
  lastStep?: string;
}

export const INSTALLERS: Record<AgentProgram, PluginInstaller> = {
  claude: {
    title: "Claude Code",
    find: async () => (await listInClaude(["list"], "id")).find((id) => id.startsWith("steward@")),
    async add(_places, folder) {
      await plugin("claude", "marketplace", "add", folder);
      await plugin("claude", "install", PLUGIN_ID);
      await plugin("claude", "update", PLUGIN_ID);
    },
    async remove() {
      if (!(await listInClaude(["marketplace", "list"], "name")).includes(MARKETPLACE)) {
        return false;
      }
      // The plugin goes with it.
      await plugin("claude", "marketplace", "remove", MARKETPLACE);
      return true;
    },
  },
  // Its own lists fail once a marketplace's folder has gone, so its settings are read instead.
  codex: {
    title: "Codex",
    find: (places) => Promise.resolve(findCodexPlugin(places, "steward")?.id),
    async add(places, folder) {
      const addMarketplace = () => plugin("codex", "marketplace", "add", folder);
      await addMarketplace().catch(async (error) => {
        // It will not point a marketplace at another folder.
        if (!hasCodexMarketplace(places, MARKETPLACE)) throw error;
        await plugin("codex", "marketplace", "remove", MARKETPLACE);
        await addMarketplace();
      });
      await plugin("codex", "add", PLUGIN_ID);
    },
    async remove(places) {
      await plugin("codex", "remove", PLUGIN_ID);
      if (!hasCodexMarketplace(places, MARKETPLACE)) return false;
      await plugin("codex", "marketplace", "remove", MARKETPLACE);
      return true;
    },
    lastStep: "Its hooks run once you have trusted them in /hooks.",
  },
};
