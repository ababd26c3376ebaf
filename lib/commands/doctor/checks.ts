/** What Steward depends on, and whether it is there. */

import { join } from "node:path";
import { AGENTS, DEFAULT_AGENT, isOtherAgent } from "../../adapters/agents/list.ts";
import type { StoreLocations } from "../../adapters/desktop/locations.ts";
import { allRecords, readDesktopStores } from "../../adapters/desktop/store.ts";
import { FORGE } from "../../adapters/forges/forge.ts";
import { readGit } from "../../git/read.ts";
import { denylistPath, describeFlaws, readDenylist } from "../../git/remote/ownership.ts";
import type { Agent } from "../../interfaces/agent.ts";
import { PLUGIN_ID } from "../../interfaces/plugin.ts";
import { readClients } from "../../model/session/live.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { listOpenFiles } from "../../base/process/open_files.ts";
import { readProcessTable } from "../../base/process/table.ts";
import { inspectSettings, type SettingKey, settingsPath } from "../../base/settings.ts";
import { VERSION } from "../../base/version.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { plural } from "../../base/text/format.ts";
import { checkExpiry } from "./expiry.ts";
import { type CheckOutcome, fault, limited, ok } from "./outcome.ts";
import { findExposedFolders } from "./own_data.ts";
import { checkStore } from "./store.ts";

/** One thing that was looked for. */
export interface DoctorCheck extends CheckOutcome {
  subject: string;
}

const OLDEST_TESTED = { deno: "2.9", git: "2.34" };

/** Looks for everything. A check that throws is a fault, and stops no other. */
export function runChecks(
  places: Places,
  stores: StoreLocations,
  { thorough = false } = {},
): Promise<DoctorCheck[]> {
  const checks: Record<string, () => CheckOutcome | Promise<CheckOutcome>> = {
    deno: () => checkVersion("deno", Deno.version.deno),
    git: checkGit,
    gh: checkGh,
    processes: () => checkProcesses(places),
    transcripts: () => checkTranscripts(places),
    expiry: () => checkExpiry(places, stores, Date.now()),
    saved: () => checkStore(places, thorough),
    stores: () => checkStores(stores),
    plugin: () => checkPlugin(places),
    ...Object.fromEntries(
      otherAgents().filter((agent) => exists(agent.home(places))).map((
        agent,
      ) => [agent.name, () => checkOtherAgent(places, agent)]),
    ),
    privacy: () => checkPrivacy(places),
    owner: () => checkOwner(places),
    settings: () => checkSettings(places),
  };
  return Promise.all(
    Object.entries(checks).map(async ([subject, check]) => {
      try {
        return { subject, ...await check() };
      } catch (error) {
        const fix = error instanceof StewardError ? error.fix : undefined;
        return { subject, ...fault(messageOf(error), fix ?? "Mend that, and run this again.") };
      }
    }),
  );
}

function versionIn(text: string): string | undefined {
  return /\d+\.\d+(\.\d+)?/.exec(text)?.[0];
}

function checkVersion(program: keyof typeof OLDEST_TESTED, said: string): CheckOutcome {
  const version = versionIn(said);
  const fix = `Install ${program} ${OLDEST_TESTED[program]} or newer.`;
  if (!version) return fault("it did not tell its version", fix);
  const older = version.localeCompare(OLDEST_TESTED[program], "en", { numeric: true }) < 0;
  return older ? limited(`${version}, older than Steward was tested with`, fix) : ok(version);
}

async function checkGit(): Promise<CheckOutcome> {
  return checkVersion("git", (await readGit(".", "version")).stdout);
}

async function checkGh(): Promise<CheckOutcome> {
  const [version, user] = await Promise.all([
    probe(() => FORGE.readClientVersion()),
    probe(() => FORGE.readAccount()),
  ]);
  const loss = "pull requests and issues go unchecked";
  if (!version.ok) {
    return limited(version.reason, `Install it from https://cli.github.com. Until then ${loss}.`);
  }
  const found = versionIn(version.value) ?? "an unknown version";
  const login = user.ok ? user.value : undefined;
  if (login) return ok(`${found}, signed in as ${login}`);
  return limited(
    `${found}, but not signed in, or GitHub cannot be reached`,
    `Run gh auth login, or check the network. Until then ${loss}.`,
  );
}

async function checkProcesses(places: Places): Promise<CheckOutcome> {
  await readProcessTable();
  const found = plural((await readClients(places)).length, "live session");
  const files = Deno.build.os === "windows" ? undefined : await probe(listOpenFiles);
  if (!files || files.ok) return ok(found);
  return limited(
    `${found}, but not the files that processes have open: ${files.reason}`,
    "Install lsof. Until it works, park and clean remove nothing.",
  );
}

function checkTranscripts(places: Places): CheckOutcome {
  const { files, unreadable: [first] } = DEFAULT_AGENT.transcripts.list(places);
  if (first) return fault(first.reason, `Give your user access to "${first.path}".`);
  if (files.length > 0) return ok(`${files.length} in ${places.projects}`);
  if (usesOnlyOtherAgents(places)) return ok("none of Claude Code's");
  return limited(
    `none in ${places.projects}`,
    "If Claude Code keeps its files elsewhere, set CLAUDE_CONFIG_DIR.",
  );
}

async function checkStores(locations: StoreLocations): Promise<CheckOutcome> {
  const stores = await readDesktopStores(locations);
  if (stores.length === 0) {
    return limited(
      `no sessions of the desktop app at ${locations.paths.join(", ")}`,
      "Nothing to do unless you use that app. If you do, set SESSION_SWEEP_STORE to its claude-code-sessions folder.",
    );
  }
  const found = stores.map((store) =>
    `${plural(allRecords([store]).length, "record")} in ${
      plural(store.workspaces.length, "workspace")
    } at ${store.path}`
  ).join("; ");
  const damaged = allRecords(stores).filter(({ damage }) => damage).length;
  if (damaged === 0) return ok(found);
  return limited(`${found}; ${damaged} damaged`, "Run steward sweep, which names them.");
}

async function checkPlugin(places: Places): Promise<CheckOutcome> {
  const plugin = (await DEFAULT_AGENT.loadInstaller?.())?.readInstalled(places);
  if (!plugin) {
    if (usesOnlyOtherAgents(places)) return ok("not in Claude Code, which has no sessions here");
    return limited(
      "not installed, so there are no snapshots, skills or guard",
      "Run steward setup.",
    );
  }
  const found = `${plugin.id} ${plugin.version ?? "of an unknown version"}`;
  const run = (action: string): string =>
    `Run ${shellCommand(DEFAULT_AGENT.name, "plugin", action, plugin.id)}`;
  if (plugin.disabled) return limited(`${found}, disabled`, `${run("enable")}.`);
  if (plugin.hooksDisabled) {
    return limited(
      `${found}, but its hooks and guard do not run`,
      "Take disableAllHooks out of Claude Code's settings.json.",
    );
  }
  if (plugin.version === VERSION) return ok(found);
  return limited(
    `${found}, while this command is ${VERSION}`,
    plugin.id === PLUGIN_ID
      ? "Run steward setup."
      : `${run("update")}, or update the command, whichever is older.`,
  );
}

function otherAgents(): Agent[] {
  return AGENTS.filter(({ name }) => isOtherAgent(name));
}

function usesOnlyOtherAgents(places: Places): boolean {
  return !exists(places.projects) &&
    otherAgents().some(({ transcripts }) => transcripts.list(places).files.length > 0);
}

async function checkOtherAgent(places: Places, agent: Agent): Promise<CheckOutcome> {
  const { files, unreadable: [first] } = agent.transcripts.list(places);
  if (first) return fault(first.reason, `Give your user access to "${first.path}".`);
  const sessions = `${plural(files.length, "session")} in ${agent.home(places)}`;
  if (!agent.loadInstaller) return ok(sessions);
  const plugin = (await agent.loadInstaller()).readInstalled(places);
  if (plugin && !plugin.disabled) return ok(`${plugin.id}; ${sessions}`);
  const state = plugin ? `${plugin.id} is disabled` : "the plugin is not installed";
  return limited(
    `${state}, so ${agent.title} takes no snapshots; ${sessions}`,
    "Run steward setup.",
  );
}

async function checkPrivacy(places: Places): Promise<CheckOutcome> {
  const exposed = await findExposedFolders(places);
  if (exposed.length === 0) return ok("no repository tracks or sees Steward's data");
  const found = exposed.map(({ root, path, tracked, visible }) =>
    tracked > 0
      ? `git tracks ${plural(tracked, "file")} of Steward's in ${join(root, path)}`
      : `git does not ignore ${plural(visible, "file")} of Steward's in ${join(root, path)}`
  );
  const ignore = exposed.filter(({ visible }) => visible > 0).map(({ root, path }) =>
    `Put a line with * in ${join(root, path, ".gitignore")}.`
  );
  const tracked = Map.groupBy(exposed.filter(({ tracked }) => tracked > 0), ({ root }) => root);
  if (tracked.size === 0) return limited(found.join("\n"), ignore.join(" "));
  const untrack = [...tracked].map(([root, folders]) => {
    // The settings are the user's to keep there.
    const paths = folders.flatMap(({ path, hasSettings }) =>
      hasSettings ? [path, `:!${path}/settings.json`] : [path]
    );
    return shellCommand("git", "-C", root, "rm", "-rfq", "--cached", "--", ...paths);
  });
  return fault(
    found.join("\n"),
    [
      ...ignore,
      "They may hold copies of secrets, such as .env. Untrack them, which deletes no file, and commit:",
      ...untrack,
      "Earlier commits keep them. Take them out of those with git reset or git filter-repo.",
      "If they were ever pushed, rotate the secrets that your ignored and unsaved files held.",
    ].join("\n"),
  );
}

function checkOwner(places: Places): CheckOutcome {
  const { owners } = inspectSettings(places).values;
  const denylist = readDenylist(places);
  const denied = `${plural(denylist.length, "line")} in ${denylistPath(places)}`;
  const named = owners.join(", ").toLowerCase() ||
    "none set, so every repository counts as yours";
  const fixes = describeFlaws(denylist);
  if (owners.length === 0) {
    fixes.push(
      "Name your accounts and organisations: steward setup --owner NAME,NAME",
    );
  }
  const found = denylist.length > 0 ? `${named}; left alone are those of ${denied}` : named;
  return fixes.length === 0 ? ok(found) : limited(found, fixes.join(" "));
}

function checkSettings(places: Places): CheckOutcome {
  const { values, origins, problems } = inspectSettings(places);
  const lines = Object.entries(values).map(([key, value]) =>
    `${key}: ${JSON.stringify(value)} (${origins[key as SettingKey]})`
  );
  const found = [settingsPath(places), ...lines, ...problems.map(({ message }) => message)];
  if (problems.length === 0) return ok(found.join("\n"));
  return fault(found.join("\n"), problems.map(({ fix }) => fix).join(" "));
}
