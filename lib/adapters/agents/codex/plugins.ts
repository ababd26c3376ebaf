/** What Codex has on record about a plugin. */

import { readText } from "../../../base/files/read.ts";
import type { Places } from "../../../base/places.ts";
import { join } from "../../../base/files/quick_path.ts";

/** The text of each table of its settings, from the name on. Codex itself writes those read here. */
function readTables(places: Places): string[] {
  return (readText(join(places.codex, "config.toml")) ?? "").split(/^\s*\[/m);
}

export function hasCodexMarketplace(places: Places, name: string): boolean {
  return readTables(places).some((table) => table.startsWith(`marketplaces.${name}]`));
}

/** The plugin of this name, from whichever marketplace, preferring one that is not disabled. */
export function findCodexPlugin(
  places: Places,
  name: string,
): { id: string; disabled: boolean } | undefined {
  const found = readTables(places).flatMap((table) => {
    const id = /^plugins\.["']([^"']+)["']\]/.exec(table)?.[1];
    const disabled = /^\s*enabled\s*=\s*false\b/m.test(table);
    return id?.startsWith(`${name}@`) ? { id, disabled } : [];
  });
  return found.find(({ disabled }) => !disabled) ?? found[0];
}
