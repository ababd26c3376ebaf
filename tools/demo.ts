/**
 * Builds a small throwaway world, and shows its status, a loss and its recovery, and a rewind.
 * With `--picture`, it draws the live view of that world for the README instead.
 *
 * @module
 */

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readEnv } from "../lib/base/env.ts";
import { StewardError } from "../lib/base/errors.ts";
import { exists } from "../lib/base/files/read.ts";
import { randomToken } from "../lib/base/files/hash.ts";
import { scriptPath } from "../lib/base/grants/launch.ts";
import { realPath } from "../lib/base/files/paths.ts";
import { permissionFlags } from "../lib/base/grants/permissions.ts";
import { findPlaces } from "../lib/base/places.ts";
import { run, start } from "../lib/base/process/run.ts";
import { print } from "../lib/base/terminal/output.ts";
import { pathOf } from "./project.ts";

const temp = readEnv("TMPDIR") ?? readEnv("TEMP") ?? "/tmp";
const root = join(realPath(temp), `steward-demo-${randomToken(6)}`);

// Everything that Steward reads is pointed into the world, away from the user's own sessions.
const env = {
  HOME: root,
  USERPROFILE: root,
  DENO_DIR: JSON.parse((await run("deno", ["info", "--json"])).stdout).denoDir,
  CLAUDE_CONFIG_DIR: join(root, ".claude"),
  CODEX_HOME: join(root, ".codex"),
  SESSION_SWEEP_STORE: join(root, "store"),
  GIT_CONFIG_GLOBAL: join(root, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
};

async function deno(flags: string[], script: string, args: string[]): Promise<void> {
  const options = {
    args: ["run", "--quiet", ...flags, script, ...args],
    env,
    cwd: exists(root) ? root : undefined,
  };
  const { code } = await start("deno", options).status;
  if (code !== 0) throw new StewardError(`The demo stopped at: ${args.join(" ")}`);
}

const places = findPlaces();
const builder = fileURLToPath(new URL("demo_world.ts", import.meta.url));
const building = permissionFlags({ write: [], run: ["git"], statfs: true }, places, {
  planned: [root],
});
const launching = permissionFlags({ write: [], run: ["deno"] }, places);

async function steward(...args: string[]): Promise<void> {
  print(`$ steward ${args.join(" ")}`);
  await deno(launching, scriptPath("steward"), args);
}

async function showCommands(): Promise<void> {
  await steward("status", "--offline");
  print("");
  await steward("recover", "coupons", "--yes");
  print("");
  await steward("show", "webhooks");
  print("");
  await steward("rewind", "webhooks", "--before", "2", "--yes");
}

async function drawPicture(): Promise<void> {
  const file = pathOf("docs/watch.svg");
  const flags = permissionFlags({ write: [], run: ["git", "ps"] }, places, { planned: [file] });
  await deno(flags, pathOf("tools/picture.ts"), [file]);
}

try {
  // This process stands in for the running clients.
  await deno(building, builder, ["build", root, `${Deno.pid}`]);
  await (Deno.args.includes("--picture") ? drawPicture() : showCommands());
} finally {
  await start("deno", { args: ["run", "--quiet", ...building, builder, "remove", root] }).status;
}
