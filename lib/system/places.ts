import { type Env, readEnv } from "./env.ts";
import { UsageError } from "./errors.ts";
import { listNames } from "./files.ts";
import { probeSync } from "./probe.ts";
import { dirname, join, resolve } from "./quick_path.ts";

/** Where Claude Code's files and Steward's own live. None of them need exist. */
export interface Places {
  home: string;
  /** `$CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  config: string;
  /** Transcripts, in one folder per working directory. */
  projects: string;
  /** The live registry, and shutdown events under `<repo>/`. */
  sessions: string;
  /** The mailbox, and shutdown handoffs under `<repo>/`. */
  handoffs: string;
  /** Journals, backups, parked files, learnings and hook state. */
  steward: string;
}

/** Finds the places from the environment. Reads no file. */
export function findPlaces(env: Env = readEnv, os: string = Deno.build.os): Places {
  const named = env("CLAUDE_CONFIG_DIR");
  const home = (os === "windows" ? env("USERPROFILE") : undefined) ?? env("HOME") ??
    (named && dirname(named));
  if (!home) {
    throw new UsageError(
      "Cannot find your files: no home is set",
      "Set HOME or CLAUDE_CONFIG_DIR.",
    );
  }
  const config = resolve(named ?? join(home, ".claude"));
  return {
    home,
    config,
    projects: join(config, "projects"),
    sessions: join(config, "sessions"),
    handoffs: join(config, "handoffs"),
    steward: join(config, "steward"),
  };
}

/** Where a repository's session records and resume stubs live. */
export function repositoryHandoffs(primaryCheckout: string): string {
  return join(primaryCheckout, ".claude", "handoffs");
}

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
