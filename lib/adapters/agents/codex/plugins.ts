/** Steward as a plugin of Codex. */

import { runPluginCommand } from "../plugin_command.ts";
import { readText } from "../../../base/files/read.ts";
import type { Places } from "../../../base/places.ts";
import { join } from "../../../base/files/quick_path.ts";
import {
  type InstalledPlugin,
  MARKETPLACE,
  PLUGIN_ID,
  PLUGIN_NAME,
  type PluginInstaller,
} from "../../../interfaces/plugin.ts";

const plugin = (...args: string[]): Promise<string> => runPluginCommand("codex", ...args);

// Its own lists fail once a marketplace's folder has gone, so its settings are read instead.
export const CODEX_INSTALLER: PluginInstaller = {
  readInstalled,
  find: (places) => Promise.resolve(readInstalled(places)?.id),
  async add(places, folder) {
    const addMarketplace = () => plugin("marketplace", "add", folder);
    await addMarketplace().catch(async (error) => {
      // It will not point a marketplace at another folder.
      if (!hasMarketplace(places)) throw error;
      await plugin("marketplace", "remove", MARKETPLACE);
      await addMarketplace();
    });
    await plugin("add", PLUGIN_ID);
  },
  async remove(places) {
    await plugin("remove", PLUGIN_ID);
    if (!hasMarketplace(places)) return false;
    await plugin("marketplace", "remove", MARKETPLACE);
    return true;
  },
  lastStep: "Its hooks run once you have trusted them in /hooks.",
};

/** The text of each table of its settings, from the name on. Codex itself writes those read here. */
function readTables(places: Places): string[] {
  return (readText(join(places.codex, "config.toml")) ?? "").split(/^\s*\[/m);
}

function hasMarketplace(places: Places): boolean {
  return readTables(places).some((table) => table.startsWith(`marketplaces.${MARKETPLACE}]`));
}

function readInstalled(places: Places): InstalledPlugin | undefined {
  const found = readTables(places).flatMap((table) => {
    const id = /^plugins\.["']([^"']+)["']\]/.exec(table)?.[1];
    const disabled = /^\s*enabled\s*=\s*false\b/m.test(table);
    return id?.startsWith(`${PLUGIN_NAME}@`) ? { id, disabled } : [];
  });
  return found.find(({ disabled }) => !disabled) ?? found[0];
}
