/** Steward's place in Claude Code's `statusLine` setting. */

import { join } from "node:path";
import { DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import { HOOKS } from "../../base/grants/table.ts";
import { asObject, asText } from "../../base/json.ts";
import { hookPath, MODULE_FLAGS } from "../../base/grants/launch.ts";
import { permissionFlags } from "../../base/grants/permissions.ts";
import type { Places } from "../../base/places.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import { removeTree } from "../../base/files/write.ts";
import { posixWord } from "../../base/text/escape.ts";
import { lastingDenoPath, pathWord } from "./plugin_folder.ts";
import { type EditedFile, editSettingsFile, readSettingsFile } from "./settings_file.ts";

/** Whose status line is set, and its command. */
export interface FoundStatusLine {
  whose: "nobody" | "steward" | "user";
  command: string;
}

/** The user's own status line, kept while Steward's stands in its place. */
const REPLACED = defineRecord<{ statusLine: unknown }>({
  version: 1,
  parse: ({ statusLine }) => ({ statusLine }),
});

const replacedPath = (places: Places): string => join(places.steward, "replaced-status-line.json");

const PREFIX = "DENO_NO_UPDATE_CHECK=1";

/** It runs after every reply, so it starts Deno once, with no launcher. */
function statusLineCommand(places: Places): string {
  const flags = [...MODULE_FLAGS, ...permissionFlags(HOOKS.status_line, places)];
  const words = [pathWord(lastingDenoPath()), "run", "-q", ...flags.map(posixWord)];
  return [PREFIX, ...words, pathWord(hookPath("status_line"))].join(" ");
}

/** Whether a command is Steward's line and nothing more. One that builds on it is the user's. */
function isStewards(command: string): boolean {
  const unquoted = command.replace(/'[^']*'|\\'/g, "");
  return command === "steward status --line" ||
    command.startsWith(`${PREFIX} `) && /\/hooks\/status_line\.[jt]s'?$/.test(command) &&
      !/[;&|$`]/.test(unquoted);
}

export function findStatusLine(places: Places): FoundStatusLine {
  const { statusLine } = readSettingsFile(DEFAULT_AGENT.statusLine.settingsPath(places));
  if (statusLine === undefined || statusLine === null) return { whose: "nobody", command: "" };
  const command = asText(asObject(statusLine)?.command) ?? JSON.stringify(statusLine);
  return { whose: isStewards(command) ? "steward" : "user", command };
}

/** Sets Steward's line. One of the user's is saved first. */
export function setStatusLine(places: Places, file: EditedFile): void {
  const { whose } = findStatusLine(places);
  editSettingsFile(file, (settings) => {
    const { statusLine } = settings;
    if (whose === "user") REPLACED.write(replacedPath(places), { statusLine });
    const kept = whose === "steward" ? asObject(statusLine) : {};
    const line = { ...kept, type: "command", command: statusLineCommand(places) };
    return { ...settings, statusLine: line };
  });
}

/** Takes Steward's line out. Gives whether an earlier one came back in its place. */
export function unsetStatusLine(places: Places, file: EditedFile): boolean {
  const earlier = REPLACED.read(replacedPath(places));
  editSettingsFile(file, (settings) => ({ ...settings, statusLine: earlier?.statusLine }));
  removeTree(replacedPath(places));
  return earlier !== undefined;
}
