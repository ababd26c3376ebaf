/** Codex. */

import { asText } from "../../../base/json.ts";
import { join } from "../../../base/files/quick_path.ts";
import { listNames } from "../../../base/files/read.ts";
import type { Agent, AgentWorktrees } from "../../../interfaces/agent.ts";
import { CODEX_CLI, codexSessionId, locksFolder } from "./cli.ts";
import { CODEX_TRANSCRIPTS } from "./rollouts.ts";
import { patchedPaths, textOf } from "./tools.ts";

/** `codex --worktree` makes `worktrees/<4 hex digits>/<repository>` in its home. */
const WORKTREES: AgentWorktrees = {
  listExternal(places) {
    const top = join(places.codex, "worktrees");
    return listNames(top).flatMap((id) =>
      listNames(join(top, id)).map((name) => join(top, id, name))
    );
  },
  externalName(root) {
    const id = /(?<!\.claude)[\\/]worktrees[\\/]([\da-f]{4})[\\/][^\\/]+$/.exec(root)?.[1];
    return id && `codex-${id}`;
  },
};

export const CODEX: Agent = {
  name: "codex",
  title: "Codex",
  home: (places) => places.codex,
  transcripts: CODEX_TRANSCRIPTS,
  cli: CODEX_CLI,
  listLive: async (places, options) =>
    await (await import("./live.ts")).readLiveSessions(places, options),
  listLiveFiles: (places) => [locksFolder(places)],
  sharesProcess: true,
  readClient: (env) => ({
    agent: "codex",
    sessionId: codexSessionId(env),
    pid: undefined,
    attended: true,
  }),
  hooks: {
    // A session that keeps no rollout has no path, but each of its turns still has an id.
    sent: ({ transcriptPath, raw }) =>
      transcriptPath ? /[\\/]rollout-[^\\/]*$/.test(transcriptPath) : "turn_id" in raw,
    // It reports shell commands exactly as Claude Code does, so they need no reading here.
    readToolCall: (name, input) =>
      name === "apply_patch" ? patchedPaths(textOf(input?.command)).map((path) => ({ path })) : [],
    // Its one shell tool is called Bash on every system.
    runsPowerShell: (_tool, os) => os === "windows",
    readTurnId: ({ raw }) => asText(raw.turn_id),
    canAsk: false,
  },
  worktrees: WORKTREES,
  loadInstaller: async () => (await import("./plugins.ts")).CODEX_INSTALLER,
};
