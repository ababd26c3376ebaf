/**
 * Puts `steward` on PATH, with the launcher's grants. It runs from this folder, which must stay.
 * Any arguments go to `deno install`, such as `--root DIR`.
 *
 * @module
 */

import { exists } from "../lib/system/files.ts";
import { scriptPath } from "../lib/system/launch.ts";
import { fail } from "../lib/ui/output.ts";
import { launcherFlags, pathOf, runDeno } from "./project.ts";

try {
  // A checkout has a lock file. A package has only its package.json.
  const pinned = exists(pathOf("deno.lock")) ? ["--frozen"] : [];
  await runDeno(["install", "--quiet", ...pinned], pathOf(""));
  await runDeno([
    ...["install", "--global", "--force", "--name", "steward", "--no-config"],
    ...launcherFlags(Deno.build.os),
    ...Deno.args,
    scriptPath("steward"),
  ]);
} catch (error) {
  fail(error);
}
