/**
 * Builds a small throwaway world and sweeps it. Arguments go to the sweep.
 *
 * @module
 */

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readEnv } from "../lib/system/env.ts";
import { randomToken } from "../lib/system/hash.ts";
import { scriptPath } from "../lib/system/launch.ts";
import { realPath } from "../lib/system/paths.ts";
import { permissionFlags } from "../lib/system/permissions.ts";
import { findPlaces } from "../lib/system/places.ts";
import { start } from "../lib/system/process/run.ts";

const temp = readEnv("TMPDIR") ?? readEnv("TEMP") ?? "/tmp";
const root = join(realPath(temp), `steward-demo-${randomToken(6)}`);

// Everything that the sweep reads is pointed into the world, away from the user's own sessions.
const env = {
  CLAUDE_CONFIG_DIR: join(root, "config"),
  SESSION_SWEEP_STORE: join(root, "store"),
  SESSION_SWEEP_OWNER: "you",
  GIT_CONFIG_GLOBAL: join(root, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
};

async function deno(
  flags: string[],
  script: string,
  args: string[],
  cwd?: string,
): Promise<number> {
  const options = { args: ["run", "--quiet", ...flags, script, ...args], env, cwd };
  return (await start("deno", options).status).code;
}

const places = findPlaces();
const builder = fileURLToPath(new URL("demo_world.ts", import.meta.url));
const building = permissionFlags({ write: [], run: ["git"] }, places, { planned: [root] });
const launching = permissionFlags({ write: [], run: ["deno"] }, places);

Deno.exitCode = await deno(building, builder, ["build", root]) ||
  await deno(launching, scriptPath("steward"), ["sweep", "--list-excluded", ...Deno.args], root);
await deno(building, builder, ["remove", root]);
