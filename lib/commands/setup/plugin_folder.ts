/**
 * The folder that the agents install the plugin from. They copy such a folder whole, so it has only
 * the skills and the list of hooks, and a script that leads to this Steward and its Deno.
 */

import { join } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { ROOT } from "../../base/grants/launch.ts";
import { copyTree, removeTree, replaceFile } from "../../base/files/write.ts";
import { posixWord } from "../../base/text/escape.ts";

const COPIED = [".claude-plugin", "skills", "hooks/hooks.json"];

/** This Deno, by a path that outlasts an upgrade of it. */
export function lastingDenoPath(): string {
  return Deno.execPath().replace(/\/Cellar\/deno\/[^/]+\//, "/opt/deno/");
}

/** A path as a word for the shell that runs hooks, which on Windows is Git Bash. */
export function pathWord(path: string): string {
  return posixWord(Deno.build.os === "windows" ? path.replaceAll("\\", "/") : path);
}

/** Throws unless this Steward came with the plugin's files. */
export function requirePluginFiles(): void {
  if (COPIED.every((name) => exists(join(ROOT, name)))) return;
  throw new StewardError("Cannot set up: this copy of Steward came without the plugin", {
    fix: "Install it with deno task install, or from the package that deno task package builds.",
  });
}

export function writePluginFolder(folder: string): void {
  for (const name of COPIED) {
    removeTree(join(folder, name));
    copyTree(join(ROOT, name), join(folder, name));
  }
  replaceFile(
    join(folder, "hooks", "run.sh"),
    `# Written by steward setup.
export CLAUDE_PLUGIN_ROOT=${pathWord(ROOT)}
setup_deno=${pathWord(lastingDenoPath())}
if [ ! -f "$CLAUDE_PLUGIN_ROOT/hooks/run.sh" ]; then
  echo "Steward is no longer in $CLAUDE_PLUGIN_ROOT. Run steward setup, or uninstall its plugin." >&2
  exit 1
fi
. "$CLAUDE_PLUGIN_ROOT/hooks/run.sh"
`,
  );
}
