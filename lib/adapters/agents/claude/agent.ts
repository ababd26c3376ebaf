/** Claude Code. */

import { HOUR } from "../../../base/clock.ts";
import { asText } from "../../../base/json.ts";
import { shellCommand } from "../../../base/text/escape.ts";
import type { Agent } from "../../../interfaces/agent.ts";
import { readCompactionSettings, userSettingsPath } from "./compaction_settings.ts";
import { listJobFiles, readWaitingJobs } from "./jobs.ts";
import { claudeClient, listRegistryFiles, readRegistry } from "./registry.ts";
import { parseStatusLineInput } from "./status_line.ts";
import { readStoredTasks, tasksFolder } from "./tasks.ts";
import { CLAUDE_TRANSCRIPTS } from "./transcript/files.ts";
import { NOTIFICATION, toToolCall } from "./transcript/tools.ts";
import { chooseWindow } from "./window.ts";
import { CLAUDE_WORKTREES } from "./worktrees.ts";

export const CLAUDE: Required<Agent> = {
  name: "claude",
  title: "Claude Code",
  home: (places) => places.config,
  transcripts: CLAUDE_TRANSCRIPTS,
  cli: {
    // It runs in the folder that it is started in, wherever the session ran before.
    resume: (sessionId, _cwd, args) => ["claude", "--resume", sessionId, ...args],
    // Some of its flags take any number of values, so the prompt comes before them.
    start: (prompt, _cwd, args) => ["claude", ...prompt === undefined ? [] : [prompt], ...args],
    cacheLife: HOUR,
    uncachedCost: 12,
    attach: (jobId) => ["claude", "attach", jobId],
    howToStopJob: (jobId) =>
      jobId
        ? `To end it, run ${shellCommand("claude", "stop", jobId)} in a terminal.`
        : "To end it, find its id with claude agents, and run claude stop ID in a terminal.",
  },
  listLive: async (places, { inSandbox }) =>
    await (await import("./live.ts")).readLiveSessions(places, inSandbox),
  readRegistry,
  mayBeWaiting: (places) =>
    readRegistry(places).some(({ status }) => status === "waiting") ||
    readWaitingJobs(places).length > 0,
  listLiveFiles: (places) => [...listRegistryFiles(places), ...listJobFiles(places).values()],
  sharesProcess: false,
  readClient: claudeClient,
  hooks: {
    readToolCall(name, input) {
      const { command, edits } = toToolCall({ name, input });
      return command === undefined ? edits.map((path) => ({ path })) : [{ command }];
    },
    runsPowerShell: (tool) => tool === "PowerShell",
    readTurnId: ({ raw }) => asText(raw.prompt_id),
    isNotification: ({ raw }) => NOTIFICATION.test(asText(raw.prompt) ?? ""),
    canAsk: true,
  },
  worktrees: CLAUDE_WORKTREES,
  tasks: { folder: tasksFolder, read: readStoredTasks },
  readWindowRule(places, cwd) {
    const settings = readCompactionSettings(places, cwd);
    return (evidence) => chooseWindow({ ...evidence, settings });
  },
  statusLine: { settingsPath: userSettingsPath, parseInput: parseStatusLineInput },
  loadInstaller: async () => (await import("./plugins.ts")).CLAUDE_INSTALLER,
};
