/** Turns rows of the table of grants into Deno's flags. */

import { StewardError } from "../errors.ts";
import {
  type Grants,
  type OwnFolder,
  type Program,
  QUERY_PROGRAMS,
  VISIBLE_ENV,
  VISIBLE_ENV_ON_WINDOWS,
} from "./table.ts";
import { ancestry } from "../files/paths.ts";
import type { Places } from "../places.ts";
import { relative } from "../files/quick_path.ts";

// Windows does not tell when a process started, so there no process is ever signalled.
const ON_WINDOWS: Partial<Record<string, string[]>> = { ps: ["tasklist"], kill: [], tmux: [] };
const ELSEWHERE: typeof ON_WINDOWS = { ps: ["ps", "lsof", "lslocks"] };

function programNames(programs: readonly string[], windows: boolean): string[] {
  return programs.flatMap((program) => (windows ? ON_WINDOWS : ELSEWHERE)[program] ?? program);
}

/** The places that a grant can name, spelt as paths or as a shell's expressions for them. */
export type GrantedPlaces = Pick<Places, "config" | OwnFolder>;

/** Deno's permission flags for some grants, plus any paths that a plan has named. */
export function permissionFlags(
  grants: Omit<Grants, "run"> & { run: readonly (Program | "deno")[] },
  places: GrantedPlaces,
  options: { planned?: readonly string[]; os?: string } = {},
): string[] {
  const windows = (options.os ?? Deno.build.os) === "windows";
  const write = [...grants.write.map((folder) => places[folder]), ...options.planned ?? []];
  const run = programNames(grants.run, windows);
  const env = windows ? [...VISIBLE_ENV, ...VISIBLE_ENV_ON_WINDOWS] : VISIBLE_ENV;
  return [
    "--no-prompt",
    grants.read ? `--allow-read=${places[grants.read]}` : "--allow-read",
    `--allow-env=${env.join(",")}`,
    "--ignore-env",
    ...write.length > 0 ? [`--allow-write=${write.join(",")}`] : [],
    ...grants.statfs ? ["--allow-sys=statfs"] : [],
    ...run.length > 0 ? [`--allow-run=${run.join(",")}`] : [],
  ];
}

/**
 * Deno splits a grant at every comma and has no escape for one. So a path with a comma is granted
 * relative to the folder that has it, and Deno is started there.
 */
export function avoidCommas(paths: readonly string[]): {
  startIn: string | undefined;
  spell: (path: string) => string;
} {
  const deepest = paths.find((path) => path.includes(","));
  const startIn = deepest && [...ancestry(deepest)]
    .findLast((folder) => !relative(folder, deepest).includes(","));
  const spell = (path: string): string => {
    const spelt = startIn && path.includes(",") ? relative(startIn, path) || "." : path;
    if (!spelt.includes(",")) return spelt;
    throw new StewardError(`Cannot grant "${path}": Deno can take only one folder with a comma`, {
      fix: "Name one such path at a time, or take the comma out of the folder's name.",
    });
  };
  return { startIn, spell };
}

/** Whether this process may write at all of the paths. */
export function mayWrite(paths: readonly string[]): boolean {
  return paths.every((path) =>
    Deno.permissions.querySync({ name: "write", path }).state === "granted"
  );
}

/**
 * Cuts the launcher's own grants down to those of a command that only reads, for good. If it cannot,
 * as when it was started with other grants than its usual ones, it changes nothing and gives false.
 */
export function narrowLauncher(grants: Grants, deno: string): boolean {
  const has = (descriptor: Deno.PermissionDescriptor): boolean =>
    Deno.permissions.querySync(descriptor).state === "granted";
  const onlyReads = grants.write.length === 0 && !grants.planned && !grants.read &&
    !grants.statfs &&
    grants.run.every((program) => QUERY_PROGRAMS.some((one) => one === program));
  const isUsual = has({ name: "run", command: "git" }) && !has({ name: "run" }) &&
    !has({ name: "env" });
  if (!onlyReads || !isUsual) return false;

  const unwanted = [
    "deno",
    deno,
    ...QUERY_PROGRAMS.filter((program) => !grants.run.includes(program)),
  ];
  for (const command of programNames(unwanted, Deno.build.os === "windows")) {
    Deno.permissions.revokeSync({ name: "run", command });
  }
  for (const name of ["write", "net", "sys", "ffi"] as const) Deno.permissions.revokeSync({ name });
  return true;
}
