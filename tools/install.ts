/**
 * Puts `steward` on PATH, with the launcher's grants. It runs from a copy, so that the checkout can
 * go. Any arguments go to `deno install`, such as `--root DIR`.
 *
 * @module
 */

import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { readEnv } from "../lib/base/env.ts";
import { MODULE_FLAGS, PACKED, ROOT, scriptPath } from "../lib/base/grants/launch.ts";
import { avoidCommas } from "../lib/base/grants/permissions.ts";
import { findPlaces } from "../lib/base/places.ts";
import { fail, inform } from "../lib/base/terminal/output.ts";
import { launcherFlags, pathOf, runDeno } from "./project.ts";

/** The folder whose `bin` gets the command, by the rule of `deno install`. */
function findInstallRoot(): string {
  const { values: { root } } = parseArgs({
    args: Deno.args,
    options: { root: { type: "string" } },
    strict: false,
  });
  const named = typeof root === "string" ? root : readEnv("DENO_INSTALL_ROOT");
  const folder = resolve(named ?? join(findPlaces().home, ".deno"));
  return basename(folder) === "bin" ? resolve(folder, "..") : folder;
}

/** Copies Steward below the root, in a process that may write only there. Gives the copy's path. */
async function makeCopy(): Promise<string> {
  const root = findInstallRoot();
  const { startIn, spell } = avoidCommas([root]);
  const grants = ["--no-prompt", "--allow-read", `--allow-write=${spell(root)}`];
  await runDeno(["run", "--quiet", ...grants, pathOf("tools/install_copy.ts"), root], startIn);
  return join(root, "steward");
}

try {
  // A package that was unpacked by hand is where its user wants it.
  const folder = PACKED ? ROOT : await makeCopy();
  // With its packages at hand, it works offline.
  await runDeno(["install", "--quiet"], folder);
  await runDeno([
    ...["install", "--global", "--force", "--name", "steward"],
    // Given deno.json, it would copy that and not the lock file. Each command then finds both itself.
    ...PACKED ? MODULE_FLAGS : ["--no-config"],
    ...launcherFlags(Deno.build.os),
    ...Deno.args,
    join(folder, "scripts", basename(scriptPath("steward"))),
  ]);
  inform("To add the plugin to your agents: steward setup");
} catch (error) {
  fail(error);
}
