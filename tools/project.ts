/** What the tools that generate, install and compile Steward share. */

import { fileURLToPath } from "node:url";
import { QUERY_PROGRAMS } from "../lib/base/grants/table.ts";
import { type GrantedPlaces, permissionFlags } from "../lib/base/grants/permissions.ts";
import { start } from "../lib/base/process/run.ts";

/** The path of a file of the project, named from its root. */
export function pathOf(name: string): string {
  return fileURLToPath(new URL(`../${name}`, import.meta.url));
}

/** The folders that a grant can name, from paths or from a shell's expressions for them. */
export function placesIn(config: string, store: string): GrantedPlaces {
  return { config, store, steward: `${config}/steward`, handoffs: `${config}/handoffs` };
}

/** The launcher's own grants. It names no folder, so they are the same for every user. */
export function launcherFlags(os: string): string[] {
  return permissionFlags({ write: [], run: ["deno", ...QUERY_PROGRAMS] }, placesIn("", ""), { os });
}

/** Runs Deno on this terminal. If it fails, having said why, this process ends with its code. */
export async function runDeno(args: string[], cwd?: string): Promise<void> {
  const { code } = await start("deno", { args, cwd }).status;
  if (code !== 0) Deno.exit(code);
}
