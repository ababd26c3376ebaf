/** How the client is started. */

import { HOUR } from "../../../base/clock.ts";
import type { AgentCli } from "../../../interfaces/entry.ts";

export const CLAUDE_CLI: AgentCli = {
  // It runs in the folder that it is started in, wherever the session ran before.
  resume: (sessionId, _cwd, args) => ["claude", "--resume", sessionId, ...args],
  // Some of its flags take any number of values, so the prompt comes before them.
  start: (prompt, _cwd, args) => ["claude", ...prompt === undefined ? [] : [prompt], ...args],
  cacheLife: HOUR,
  uncachedCost: 12,
};
