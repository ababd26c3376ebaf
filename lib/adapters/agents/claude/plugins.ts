/** Steward as a plugin of Claude Code. */

import { join } from "node:path";
import { userSettingsPath } from "./compaction_settings.ts";
import { runPluginCommand } from "../plugin_command.ts";
import { StewardError } from "../../../base/errors.ts";
import { readText } from "../../../base/files/read.ts";
import { asList, asObject, asText, type JsonObject, parseObject } from "../../../base/json.ts";
import type { Places } from "../../../base/places.ts";
import {
  type InstalledPlugin,
  MARKETPLACE,
  PLUGIN_ID,
  PLUGIN_NAME,
  type PluginInstaller,
} from "../../../interfaces/plugin.ts";

const plugin = (...args: string[]): Promise<string> => runPluginCommand("claude", ...args);

export const CLAUDE_INSTALLER: PluginInstaller = {
  readInstalled,
  find: async () => (await listField(["list"], "id")).find(isSteward),
  async add(_places, folder) {
    await plugin("marketplace", "add", folder);
    await plugin("install", PLUGIN_ID);
    await plugin("update", PLUGIN_ID);
  },
  async remove() {
    if (!(await listField(["marketplace", "list"], "name")).includes(MARKETPLACE)) return false;
    // The plugin goes with it.
    await plugin("marketplace", "remove", MARKETPLACE);
    return true;
  },
};

function isSteward(id: string): boolean {
  return id.startsWith(`${PLUGIN_NAME}@`);
}

/** One field of each item that `claude plugin ... --json` lists. */
async function listField(args: string[], field: string): Promise<string[]> {
  return asList(JSON.parse(await plugin(...args, "--json")))
    .flatMap((item) => asText(asObject(item)?.[field]) ?? []);
}

function readInstalled(places: Places): InstalledPlugin | undefined {
  const { plugins } = readObject(join(places.config, "plugins", "installed_plugins.json"));
  const settings = readObject(userSettingsPath(places));
  const installed = Object.entries(asObject(plugins) ?? {})
    .filter(([id]) => isSteward(id))
    .flatMap(([id, installations]) =>
      asList(installations).map((installation) => ({
        id,
        version: asText(asObject(installation)?.version),
        disabled: asObject(settings.enabledPlugins)?.[id] === false,
        hooksDisabled: settings.disableAllHooks === true,
      }))
    );
  return installed.find(({ disabled }) => !disabled) ?? installed[0];
}

function readObject(path: string): JsonObject {
  const object = parseObject(readText(path)?.trim() || "{}");
  if (object) return object;
  throw new StewardError(`Cannot read "${path}": it is not a JSON object`, {
    fix: "Mend the file. Claude Code cannot read it either.",
  });
}
