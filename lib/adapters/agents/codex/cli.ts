/** How Codex is started, and what it tells the commands that it runs. */

import { DAY } from "../../../base/clock.ts";
import { type Env, readEnv } from "../../../base/env.ts";
import { join } from "../../../base/files/quick_path.ts";
import type { Places } from "../../../base/places.ts";
import type { AgentCli } from "../../../interfaces/agent.ts";

export const CODEX_CLI: AgentCli = {
  // Without `-C` it asks which folder is meant, if the session last ran in another.
  resume: (sessionId, cwd, args) => ["codex", "resume", sessionId, "-C", cwd, ...args],
  // Some of its flags take any number of values, so the prompt comes before them.
  start: (prompt, _cwd, args) => ["codex", ...prompt === undefined ? [] : [prompt], ...args],
  cacheLife: DAY,
  uncachedCost: 10,
  afterQuitting: "Codex lets go of a session a minute after that.",
};

/** The Codex session that this process runs under, if any. Its hooks are not told this way. */
export function codexSessionId(env: Env = readEnv): string | undefined {
  return /^\w[\w-]{0,127}$/.exec(env("CODEX_THREAD_ID") ?? "")?.[0];
}

/** Where each running session has its lock. */
export function locksFolder(places: Places): string {
  return join(places.codex, "thread-writer-locks");
}
