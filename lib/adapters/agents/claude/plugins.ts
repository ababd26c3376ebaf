/** What the client has on record about a plugin. */

import { join } from "node:path";
import { StewardError } from "../../../base/errors.ts";
import { readText } from "../../../base/files/read.ts";
import { asList, asObject, asText, type JsonObject, parseObject } from "../../../base/json.ts";
import type { Places } from "../../../base/places.ts";

/** One installation, as the user's own settings have it. A project's may say otherwise. */
export interface InstalledPlugin {
  /** `<plugin>@<marketplace>`. */
  id: string;
  version: string | undefined;
  disabled: boolean;
  /** Whether `disableAllHooks` is set. */
  hooksDisabled: boolean;
}

/** The client's settings for every project. */
export function userSettingsPath(places: Places): string {
  return join(places.config, "settings.json");
}

/** The plugin of this name, from whichever marketplace, preferring one that is not disabled. */
export function findInstalledPlugin(places: Places, name: string): InstalledPlugin | undefined {
  const { plugins } = readObject(join(places.config, "plugins", "installed_plugins.json"));
  const settings = readObject(userSettingsPath(places));
  const installed = Object.entries(asObject(plugins) ?? {})
    .filter(([id]) => id.startsWith(`${name}@`))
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
