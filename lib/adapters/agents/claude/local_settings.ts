/** The settings that Claude Code keeps for one checkout, mostly answers to its permission prompts. */

import { parseObject } from "../../../base/json.ts";

/** From the folder in which a session began. */
export const LOCAL_SETTINGS = ".claude/settings.local.json";

/** What the client writes there by itself. `env` and `hooks` are written by people. */
const ANSWERS = new Set([
  "$schema",
  "permissions",
  "enabledMcpjsonServers",
  "disabledMcpjsonServers",
  "enableAllProjectMcpServers",
  "enabledPlugins",
  "model",
  "outputStyle",
  "sandbox",
  "spinnerTipsEnabled",
]);

/** Whether the file's text holds only choices made in the client's prompts and menus. */
export function holdsOnlyAnswers(text: string): boolean {
  const settings = parseObject(text);
  return settings !== undefined && Object.keys(settings).every((key) => ANSWERS.has(key));
}
