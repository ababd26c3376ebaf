/** Where the desktop app keeps its records on each system. */

import { type Env, readEnv } from "../../base/env.ts";
import { listNames } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import { join, resolve } from "../../base/files/quick_path.ts";

/** Where the desktop app's store may be. A store that the user named must exist. */
export interface StoreLocations {
  paths: string[];
  named: boolean;
}

/** The store at `SESSION_SWEEP_STORE`, or else every place where this system's app keeps one. */
export function findStoreLocations(
  home: string,
  env: Env = readEnv,
  os: string = Deno.build.os,
): StoreLocations {
  const named = env("SESSION_SWEEP_STORE");
  if (named) return { paths: [resolve(named)], named: true };
  const paths = appDataRoots(home, env, os).flatMap((root) =>
    ["Claude", "Claude-3p"].map((app) => join(root, app, "claude-code-sessions"))
  );
  return { paths: [...new Set(paths)], named: false };
}

function appDataRoots(home: string, env: Env, os: string): string[] {
  if (os === "darwin") return [join(home, "Library", "Application Support")];
  const usual = join(home, ".config");
  if (os !== "windows") return [env("XDG_CONFIG_HOME") ?? usual, usual];

  const local = env("LOCALAPPDATA") ?? join(home, "AppData", "Local");
  const packages = probeSync(() => listNames(join(local, "Packages")));
  const packaged = (packages.ok ? packages.value : [])
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => join(local, "Packages", name, "LocalCache", "Roaming"));
  return [env("APPDATA") ?? join(home, "AppData", "Roaming"), ...packaged, local];
}
