/** What `steward setup` is to do, from what it finds and what the user answers. */

import { findInstalledPlugin, userSettingsPath } from "../../adapters/agents/claude/plugins.ts";
import { findCodexPlugin } from "../../adapters/agents/codex/plugins.ts";
import { FORGE } from "../../adapters/forges/forge.ts";
import { AGENT_PROGRAMS } from "../../base/grants/table.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { readSettings, settingsPath } from "../../base/settings.ts";
import { type AgentProgram, isInstalled, PLUGIN_ID } from "./agents.ts";
import { requirePluginFiles } from "./plugin_folder.ts";
import { type EditedFile, type LinkChain, planChain, planEdit } from "./settings_file.ts";
import { findStatusLine, type FoundStatusLine } from "./status_line.ts";

export interface SetupPlan {
  remove: boolean;
  /** Those that were found. A dry run may start none, and so takes all. */
  agents: AgentProgram[];
  /** With `edit` if it is to change. */
  statusLine: FoundStatusLine & { edit?: EditedFile };
  /** With `edit` if they are to be written. */
  owners: { names: readonly string[]; edit?: EditedFile };
  /** Set if Claude Code's settings are behind several links. */
  chain?: LinkChain;
}

/** What the flags have settled. */
export interface SetupChoices {
  dryRun?: boolean;
  owners?: readonly string[];
  statusLine?: boolean;
}

/** Somebody at a terminal, who is asked about the rest. */
export interface SetupQuestions {
  whether(question: string, usual: boolean): Promise<boolean>;
  text(question: string, offered: string): Promise<string>;
}

export async function findAgents({ dryRun }: SetupChoices): Promise<AgentProgram[]> {
  const found = await Promise.all(
    AGENT_PROGRAMS.map(async (agent) => dryRun || await isInstalled(agent)),
  );
  return AGENT_PROGRAMS.filter((_, index) => found[index]);
}

/** The names of accounts in a list, or undefined if it holds anything else. */
export function parseOwners(text: string): string[] | undefined {
  const names = text.split(/[\s,]+/).map((name) => name.replace(/^@/, "")).filter(Boolean);
  return names.every((name) => /^\w[\w.-]*$/.test(name)) ? names : undefined;
}

export async function planSetup(
  places: Places,
  agents: AgentProgram[],
  choices: SetupChoices,
  ask?: SetupQuestions,
): Promise<SetupPlan> {
  requirePluginFiles();
  const line = findStatusLine(places);
  const owners = await chooseOwners(places, choices, ask);
  const wanted = choices.statusLine ?? await wantsStatusLine(line, agents, ask);
  const edit = wanted ? planEdit(userSettingsPath(places)) : undefined;
  const chain = planChain(userSettingsPath(places));
  return { remove: false, agents, owners, statusLine: { ...line, edit }, chain };
}

export function planRemoval(places: Places, agents: AgentProgram[]): SetupPlan {
  const line = findStatusLine(places);
  const edit = line.whose === "steward" ? planEdit(userSettingsPath(places)) : undefined;
  // One that has the plugin is tried even if it is not on PATH, so that the user hears of it.
  const plugins = {
    claude: findInstalledPlugin(places, "steward"),
    codex: findCodexPlugin(places, "steward"),
  };
  return {
    remove: true,
    agents: AGENT_PROGRAMS.filter((agent) =>
      agents.includes(agent) || plugins[agent]?.id === PLUGIN_ID
    ),
    owners: { names: [] },
    statusLine: { ...line, edit },
    chain: planChain(userSettingsPath(places)),
  };
}

/** The paths that applying the plan writes, besides Steward's own folder. */
export function pathsOfSetup(places: Places, { statusLine, owners, chain }: SetupPlan): string[] {
  const edits = [statusLine.edit, owners.edit, chain?.between, chain?.end].flatMap((edit) =>
    edit ?? []
  );
  return [places.plugin, ...edits.flatMap(({ path, temporary }) => [path, temporary])];
}

async function chooseOwners(
  places: Places,
  choices: SetupChoices,
  ask?: SetupQuestions,
): Promise<SetupPlan["owners"]> {
  const { owners } = readSettings(places);
  let names = choices.owners ?? [];
  if (names.length === 0 && owners.length === 0 && ask) {
    const user = await probe(() => FORGE.readAccount());
    const login = user.ok ? user.value : undefined;
    const question = "Your GitHub accounts and organisations, with commas. Steward never cleans " +
      "other people's repositories. You may leave it empty:";
    let given = parseOwners(await ask.text(question, login ?? ""));
    while (!given) given = parseOwners(await ask.text("Give names such as me,my-company:", ""));
    names = given.filter((name) => name !== "none");
  }
  return names.length > 0 ? { names, edit: planEdit(settingsPath(places)) } : { names: owners };
}

async function wantsStatusLine(
  { whose, command }: FoundStatusLine,
  agents: readonly AgentProgram[],
  ask?: SetupQuestions,
): Promise<boolean> {
  if (whose === "steward") return true;
  if (!agents.includes("claude")) return false;
  if (!ask) return whose === "nobody";
  return whose === "nobody"
    ? await ask.whether("Show context and unsaved work in Claude Code's status line?", true)
    : await ask.whether(`Replace your status line (${command}) with Steward's?`, false);
}
