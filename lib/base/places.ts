import { type Env, readEnv } from "./env.ts";
import { UsageError } from "./errors.ts";
import { nativePath } from "./files/paths.ts";
import { dirname, join, resolve } from "./files/quick_path.ts";

/** Where the agents' files and Steward's own live. None of them need exist. */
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
  /** Settings, learnings and the state of hooks. */
  steward: string;
  /** Saved work. It is apart from `config`, which people wipe to mend the client. */
  store: string;
  /** What the agents install the plugin from. Not in `steward`, where hooks may write. */
  plugin: string;
  /** `$CODEX_HOME`, else `~/.codex`. Steward only reads it. */
  codex: string;
}

/** Finds the places from the environment. Reads no file. */
export function findPlaces(variables: Env = readEnv, os: string = Deno.build.os): Places {
  const env: Env = (name) => {
    const path = variables(name);
    return path && nativePath(path, os);
  };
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
    store: findStore(env, os, home),
    plugin: join(config, "steward-plugin"),
    codex: resolve(env("CODEX_HOME") ?? join(home, ".codex")),
  };
}

/** `find_store` in hooks/run.sh follows the same rules. */
function findStore(env: Env, os: string, home: string): string {
  const named = env("STEWARD_HOME");
  // Commands and hooks start in different folders, so a relative path is taken from the home.
  if (named) return resolve(home, named.replace(/^~([\\/]|$)/, ""));
  const data = env("XDG_DATA_HOME");
  if (data && /^([\\/]|[a-z]:)/i.test(data)) return resolve(data, "steward");
  if (os !== "windows") return resolve(home, ".local", "share", "steward");
  return resolve(env("LOCALAPPDATA") ?? join(home, "AppData", "Local"), "steward");
}

/** Where a repository's session records and resume stubs live. */
export function repositoryHandoffs(primaryCheckout: string): string {
  return join(primaryCheckout, ".claude", "handoffs");
}
