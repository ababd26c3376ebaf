/** What `steward setup` is to do, from what it finds and what the user answers. */

import { DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import { FORGE } from "../../adapters/forges/forge.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { readSettings, settingsPath } from "../../base/settings.ts";
import { DAY } from "../../base/clock.ts";
import { plural } from "../../base/text/format.ts";
import { transcriptRetention } from "../../model/session/transcripts.ts";
import { isInstalled, loadPluginHosts } from "./agents.ts";
import { requirePluginFiles } from "./plugin_folder.ts";
import { findCheckoutsToProtect, planStoreUpdate } from "./protect.ts";
import { type EditedFile, type LinkChain, planChain, planEdit } from "./settings_file.ts";
import { findStatusLine, type FoundStatusLine } from "./status_line.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import { PLUGIN_ID } from "../../interfaces/plugin.ts";

export interface SetupPlan {
  remove: boolean;
  /** Those that were found. A dry run may start none, and so takes all. */
  agents: AgentName[];
  /** With `edit` if it is to change. */
  statusLine: FoundStatusLine & { edit?: EditedFile };
  /** With `edit` if they are to be written. */
  owners: { names: readonly string[]; edit?: EditedFile };
  /** Set if the client is to keep conversations for another number of days. */
  keepDays?: { days: number; edit: EditedFile };
  /** The checkouts to take a snapshot of. Absent if the user wants none. */
  checkouts?: string[];
  /** Set if the store is to be brought up to date: the folders of the parks' second copies. */
  backupFolders?: string[];
  /** Set if Claude Code's settings are behind several links. */
  chain?: LinkChain;
}

/** What the flags have settled. */
export interface SetupChoices {
  dryRun?: boolean;
  owners?: readonly string[];
  statusLine?: boolean;
  keepDays?: number;
  snapshot?: boolean;
}

/** Somebody at a terminal, who is asked about the rest. */
export interface SetupQuestions {
  whether(question: string, usual: boolean): Promise<boolean>;
  text(question: string, offered: string): Promise<string>;
}

export async function findAgents({ dryRun }: SetupChoices): Promise<AgentName[]> {
  const names = (await loadPluginHosts()).map(({ name }) => name);
  const found = await Promise.all(names.map(async (name) => dryRun || await isInstalled(name)));
  return names.filter((_, index) => found[index]);
}

/** The names of accounts in a list, or undefined if it holds anything else. */
export function parseOwners(text: string): string[] | undefined {
  const names = text.split(/[\s,]+/).map((name) => name.replace(/^@/, "")).filter(Boolean);
  return names.every((name) => /^\w[\w.-]*$/.test(name)) ? names : undefined;
}

export async function planSetup(
  places: Places,
  agents: AgentName[],
  choices: SetupChoices,
  ask?: SetupQuestions,
): Promise<SetupPlan> {
  requirePluginFiles();
  const line = findStatusLine(places);
  const owners = await chooseOwners(places, choices, ask);
  const wanted = choices.statusLine ?? await wantsStatusLine(line, agents, ask);
  const edit = wanted ? planEdit(DEFAULT_AGENT.statusLine.settingsPath(places)) : undefined;
  const chain = planChain(DEFAULT_AGENT.statusLine.settingsPath(places));
  return {
    remove: false,
    agents,
    owners,
    statusLine: { ...line, edit },
    keepDays: await chooseKeepDays(places, agents, choices, ask),
    checkouts: await chooseCheckouts(places, choices, ask),
    backupFolders: planStoreUpdate(places),
    chain,
  };
}

export async function planRemoval(places: Places, agents: AgentName[]): Promise<SetupPlan> {
  const line = findStatusLine(places);
  const edit = line.whose === "steward"
    ? planEdit(DEFAULT_AGENT.statusLine.settingsPath(places))
    : undefined;
  // One that has the plugin is tried even if it is not on PATH, so that the user hears of it.
  const hosts = (await loadPluginHosts()).filter(({ name, installer }) =>
    installer.readInstalled(places)?.id === PLUGIN_ID || agents.includes(name)
  );
  return {
    remove: true,
    agents: hosts.map(({ name }) => name),
    owners: { names: [] },
    statusLine: { ...line, edit },
    chain: planChain(DEFAULT_AGENT.statusLine.settingsPath(places)),
  };
}

/** The paths that applying the plan writes, besides Steward's own folder. */
export function pathsOfSetup(places: Places, plan: SetupPlan): string[] {
  const { statusLine, owners, keepDays, chain, backupFolders = [] } = plan;
  const edits = [statusLine.edit, owners.edit, keepDays?.edit, chain?.between, chain?.end].flatMap((
    edit,
  ) => edit ?? []);
  return [
    places.plugin,
    ...backupFolders,
    ...edits.flatMap(({ path, temporary }) => [path, temporary]),
  ];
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
  agents: readonly AgentName[],
  ask?: SetupQuestions,
): Promise<boolean> {
  if (whose === "steward") return true;
  if (!agents.includes(DEFAULT_AGENT.name)) return false;
  if (!ask) return whose === "nobody";
  return whose === "nobody"
    ? await ask.whether("Show context and unsaved work in Claude Code's status line?", true)
    : await ask.whether(`Replace your status line (${command}) with Steward's?`, false);
}

/** How long conversations stay is the user's to say, so `--yes` does not change it. */
async function chooseKeepDays(
  places: Places,
  agents: readonly AgentName[],
  { keepDays }: SetupChoices,
  ask?: SetupQuestions,
): Promise<SetupPlan["keepDays"]> {
  const { name, title, transcripts: { retentionSetting } } = DEFAULT_AGENT;
  if (!retentionSetting) return undefined;
  const { path, usualDays } = retentionSetting;
  const isUsual = transcriptRetention(places, name).terminal === usualDays * DAY;
  const question =
    `${title} deletes a conversation after ${usualDays} idle days. Have it keep them for a year?`;
  const isOffered = keepDays === undefined && isUsual && agents.includes(name);
  const days = isOffered && await ask?.whether(question, true) ? 365 : keepDays;
  return days === undefined ? undefined : { days, edit: planEdit(path(places)) };
}

async function chooseCheckouts(
  places: Places,
  { snapshot = true }: SetupChoices,
  ask?: SetupQuestions,
): Promise<string[] | undefined> {
  if (!snapshot) return undefined;
  const roots = await findCheckoutsToProtect(places);
  const question = `Take a snapshot now of any unsaved work in your ${
    plural(roots.length, "checkout")
  }?`;
  return roots.length === 0 || !ask || await ask.whether(question, true) ? roots : undefined;
}
