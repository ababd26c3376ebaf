/** The session that this process runs in. */

import { claudeClient, type Client, type HookPayload } from "../../adapters/agents/claude/hook.ts";
import { codexSessionId } from "../../adapters/agents/codex/cli.ts";
import { type Env, readEnv } from "../../base/env.ts";

/**
 * Reads what an agent tells its shell. Claude Code often starts Codex, whose shell then inherits
 * its variables, so they count only outside Codex.
 */
export function currentClient(env: Env = readEnv): Client {
  const sessionId = codexSessionId(env);
  return sessionId ? codexClient(sessionId) : claudeClient(env);
}

/** The client that has called a hook. */
export function hookClient({ sessionId, transcriptPath, raw }: HookPayload): Client {
  // A session that keeps no rollout has no path, but each of its turns still has an id.
  const isCodex = transcriptPath ? /[\\/]rollout-[^\\/]*$/.test(transcriptPath) : "turn_id" in raw;
  return isCodex ? codexClient(sessionId) : { ...claudeClient(), sessionId };
}

function codexClient(sessionId: string): Client {
  return { agent: "codex", sessionId, pid: undefined, attended: true };
}
