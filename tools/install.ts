/**
 * Puts `steward` on PATH, with the launcher's grants. It runs from this folder, which must stay.
 * Any arguments go to `deno install`, such as `--root DIR`.
 *
 * @module
 */

import { scriptPath } from "../lib/system/launch.ts";
import { fail } from "../lib/ui/output.ts";
import { launcherFlags, pathOf, runDeno } from "./project.ts";

try {
  // A package needs its node_modules, and a checkout then works offline.
  await runDeno(["install", "--quiet"], pathOf(""));
  await runDeno([
    ...["install", "--global", "--force", "--name", "steward", "--no-config"],
    ...launcherFlags(Deno.build.os),
    ...Deno.args,
    scriptPath("steward"),
  ]);
} catch (error) {
  fail(error);
}
