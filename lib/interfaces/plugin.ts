/** Steward as a plugin of an agent. */

import type { Places } from "../base/places.ts";

export const PLUGIN_NAME = "steward";
export const MARKETPLACE = "steward";
export const PLUGIN_ID = `${PLUGIN_NAME}@${MARKETPLACE}`;

/** One installation, as the user's own settings have it. A project's may say otherwise. */
export interface InstalledPlugin {
  /** `<plugin>@<marketplace>`. */
  id: string;
  version?: string;
  disabled: boolean;
  /** Whether a setting switches off all hooks. */
  hooksDisabled?: boolean;
}

/** Adds the plugin to an agent, and takes it out, through the agent's own commands. */
export interface PluginInstaller {
  /** The installation in the agent's files, preferring an enabled one. Starts no process. */
  readInstalled(places: Places): InstalledPlugin | undefined;
  /** The id under which the agent has Steward, from any marketplace. May start the agent. */
  find(places: Places): Promise<string | undefined>;
  /** Installs the plugin from the folder, or brings an installed one up to date. */
  add(places: Places, folder: string): Promise<void>;
  /** Takes the plugin out. Gives whether there was anything to take. */
  remove(places: Places): Promise<boolean>;
  /** What is left for the user to do. */
  lastStep?: string;
}
