/** Carries out a plan of `steward setup`, step by step. A step that fails stops no other. */

import { DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { abbreviateHome } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { makePrivateFolder, removeTree } from "../../base/files/write.ts";
import { DAY } from "../../base/clock.ts";
import { plural } from "../../base/text/format.ts";
import { transcriptRetention } from "../../model/session/transcripts.ts";
import { loadPluginHosts, type PluginHost } from "./agents.ts";
import type { SetupPlan } from "./plan.ts";
import { writePluginFolder } from "./plugin_folder.ts";
import { protect, updateStore } from "./protect.ts";
import { editSettingsFile, keepingLinks } from "./settings_file.ts";
import { findStatusLine, setStatusLine, unsetStatusLine } from "./status_line.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import { PLUGIN_ID } from "../../interfaces/plugin.ts";

export type SetupSubject =
  | AgentName
  | "owners"
  | "statusLine"
  | "keepDays"
  | "store"
  | "snapshots"
  | "files";

/** What became of one part of the setup. `planned` is a dry run's word for what it would do. */
export interface SetupStep {
  subject: SetupSubject;
  status: "done" | "skipped" | "failed" | "planned";
  detail: string;
}

type Outcome = Omit<SetupStep, "subject">;

/** A step that is settled already, or what it would do and how. */
type Action = Outcome | { would: string; act(before: SetupStep[]): Outcome | Promise<Outcome> };

const done = (detail: string): Outcome => ({ status: "done", detail });
const skipped = (detail: string): Outcome => ({ status: "skipped", detail });

export async function applySetup(
  places: Places,
  plan: SetupPlan,
  { dryRun = false } = {},
): Promise<SetupStep[]> {
  const steps: SetupStep[] = [];
  const hosts = await loadPluginHosts();
  for (const [subject, action] of (plan.remove ? removing : adding)(places, plan, hosts)) {
    try {
      if (!("act" in action)) steps.push({ subject, ...action });
      else if (dryRun) steps.push({ subject, status: "planned", detail: action.would });
      else steps.push({ subject, ...await action.act(steps) });
    } catch (error) {
      const fix = error instanceof StewardError && error.fix ? `. ${error.fix}` : "";
      steps.push({ subject, status: "failed", detail: messageOf(error) + fix });
    }
  }
  return steps;
}

function forEachAgent(
  { agents, chain }: SetupPlan,
  hosts: readonly PluginHost[],
  verb: string,
  act: (host: PluginHost) => Promise<Outcome>,
): [SetupSubject, Action][] {
  return hosts.map((host) => [
    host.name,
    agents.includes(host.name)
      ? {
        would: `${verb} the plugin, if ${host.name} is on PATH.`,
        // The chain leads to the settings that hold the status line, which that agent rewrites.
        act: () =>
          keepingLinks(host.name === DEFAULT_AGENT.name ? chain : undefined, () => act(host)),
      }
      : skipped(`There is no ${host.name} on PATH.`),
  ]);
}

const fromElsewhere = (title: string, id: string): string =>
  `${title} has Steward as ${id}, which is left as it is.`;

function adding(
  places: Places,
  plan: SetupPlan,
  hosts: readonly PluginHost[],
): [SetupSubject, Action][] {
  const add = async ({ title, installer }: PluginHost): Promise<Outcome> => {
    const id = await installer.find(places);
    // A second copy would run every hook twice.
    if (id && id !== PLUGIN_ID) return skipped(fromElsewhere(title, id));
    writePluginFolder(places.plugin);
    await installer.add(places, places.plugin);
    return done(`${id ? "Updated" : "Added"} the plugin. ${installer.lastStep ?? ""}`.trim());
  };
  return [
    ...forEachAgent(plan, hosts, "Add", add),
    ["owners", settingOwners(places, plan)],
    ["statusLine", settingStatusLine(places, plan)],
    ["keepDays", settingKeepDays(places, plan)],
    ...plan.backupFolders
      ? [["store", updatingStore(places)] satisfies [SetupSubject, Action]]
      : [],
    ["snapshots", protecting(places, plan)],
  ];
}

function settingKeepDays(places: Places, { keepDays }: SetupPlan): Action {
  const { name, title, transcripts: { retentionSetting } } = DEFAULT_AGENT;
  const keeps = (days: number): string =>
    `${title} keeps conversations for ${plural(days, "day")}.`;
  if (!keepDays || !retentionSetting) {
    const days = transcriptRetention(places, name).terminal / DAY;
    return skipped(`${keeps(days)} To change: steward setup --keep-days DAYS`);
  }
  const { days, edit } = keepDays;
  return {
    would: `Set ${retentionSetting.key} to ${days}.`,
    act() {
      editSettingsFile(edit, (settings) => ({ ...settings, [retentionSetting.key]: days }));
      return done(keeps(days));
    },
  };
}

function unlessProblems(detail: string, problems: readonly string[]): Outcome {
  return problems.length > 0 ? { status: "failed", detail: problems.join("\n") } : done(detail);
}

function updatingStore(places: Places): Action {
  const folder = abbreviateHome(places.store, places.home);
  return {
    would: `Move what an earlier release saved to ${folder}, and give each park a second copy.`,
    act: async () => unlessProblems(`Your saved work is in ${folder}.`, await updateStore(places)),
  };
}

function protecting(places: Places, { checkouts }: SetupPlan): Action {
  if (!checkouts) return skipped("None taken. To take one, run in a checkout: steward snapshot");
  if (checkouts.length === 0) return skipped("Found no checkout to take one of.");
  const all = plural(checkouts.length, "checkout");
  return {
    would: `Save any unsaved work in ${all}.`,
    async act() {
      const { snapshots, conversations, problems } = await protect(places, checkouts);
      const saved = `Saved the work in ${snapshots} of ${all}, and ${
        plural(conversations, "unfinished conversation")
      }.`;
      const isNothing = snapshots + conversations === 0;
      return unlessProblems(isNothing ? `Found nothing unsaved in ${all}.` : saved, problems);
    },
  };
}

function settingOwners(places: Places, { owners: { names, edit } }: SetupPlan): Action {
  const listed = names.join(", ");
  if (!edit) {
    return skipped(
      listed ? `Kept as ${listed}. To change: steward setup --owner NAMES` : "None named.",
    );
  }
  return {
    would: `Set to ${listed}.`,
    act() {
      makePrivateFolder(places.steward);
      editSettingsFile(edit, (settings) => {
        const key = Object.keys(settings).find((key) => key.toLowerCase() === "owners");
        return { ...settings, [key ?? "owners"]: names };
      });
      return done(`Set to ${listed}.`);
    },
  };
}

function settingStatusLine(places: Places, { statusLine: planned }: SetupPlan): Action {
  const { whose, command, edit } = planned;
  if (!edit) {
    const state = { nobody: "Not set.", steward: "Left as it is.", user: "Yours is kept." }[whose];
    return skipped(`${state} To use Steward's: steward setup --status-line`);
  }
  return {
    would: whose === "user" ? "Replace yours, and keep it for --remove." : "Set it.",
    act() {
      const now = findStatusLine(places);
      if (now.whose === "user" && now.command !== command) {
        return skipped("Yours changed in the meantime, and is kept.");
      }
      makePrivateFolder(places.steward);
      setStatusLine(places, edit);
      const undo = whose === "user" ? " steward setup --remove puts yours back." : "";
      return done(`It shows context, unsaved work and sessions that wait.${undo}`);
    },
  };
}

function removing(
  places: Places,
  plan: SetupPlan,
  hosts: readonly PluginHost[],
): [SetupSubject, Action][] {
  const remove = async ({ title, installer }: PluginHost): Promise<Outcome> => {
    if (await installer.remove(places)) return done("Removed the plugin.");
    const other = await installer.find(places);
    return skipped(other ? fromElsewhere(title, other) : "It does not have the plugin.");
  };
  return [
    ...forEachAgent(plan, hosts, "Remove", remove),
    ["statusLine", unsettingStatusLine(places, plan)],
    ["files", deletingPluginFolder(places)],
  ];
}

function unsettingStatusLine(places: Places, { statusLine: { edit } }: SetupPlan): Action {
  const notOurs = skipped("Steward's is not in use.");
  if (!edit) return notOurs;
  return {
    would: "Remove it, and put back any that it replaced.",
    act() {
      if (findStatusLine(places).whose !== "steward") return notOurs;
      return done(unsetStatusLine(places, edit) ? "Put yours back." : "Removed it.");
    },
  };
}

function deletingPluginFolder(places: Places): Action {
  const folder = places.plugin;
  const shown = abbreviateHome(folder, places.home);
  if (!exists(folder)) return skipped(`There is no ${shown}.`);
  return {
    would: `Delete ${shown}.`,
    act(before) {
      if (before.some(({ status }) => status === "failed")) {
        return skipped(`Kept ${shown}, since an agent may still use it.`);
      }
      removeTree(folder);
      return done(`Deleted ${shown}.`);
    },
  };
}
