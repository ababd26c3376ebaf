/** Phases 4 to 6: what the session leaves for those that follow. */

import { findTranscript } from "../../model/session/transcripts.ts";
import { currentBranch, resolveCommit } from "../../git/refs.ts";
import { broadcastEnding } from "../../model/handoff/event_log.ts";
import {
  listShutdownHandoffs,
  shutdownFolder,
  writeShutdownHandoff,
} from "../../model/handoff/shutdown_handoffs.ts";
import { logLearning } from "../../model/learnings/add.ts";
import { projectStore } from "../../model/learnings/store.ts";
import { SECOND } from "../../base/clock.ts";
import { codeSpan } from "../../base/text/escape.ts";
import { plural } from "../../base/text/format.ts";
import { readStart } from "../../model/transcript/summary.ts";
import { chosenName } from "../../model/worktree/agent_name.ts";
import type { HandoffDraft } from "./drafts.ts";
import type { Proposal, Shutdown } from "./phase.ts";

export function proposeReflection({ places, repository, journal, now }: Shutdown): Proposal {
  const { learnings = [] } = journal.words;
  if (learnings.length === 0) return { status: "nothing", summary: "nothing to learn" };
  return {
    status: "planned",
    summary: `log ${plural(learnings.length, "learning")}`,
    async apply() {
      const store = await projectStore(places, repository);
      let known = 0;
      for (const draft of learnings) {
        if ((await logLearning(store, draft, now, journal.id)).timesLogged > 1) known++;
      }
      const reinforced = known > 0 ? ` (${known} known already, and now reinforced)` : "";
      return {
        status: "done",
        summary: `logged ${plural(learnings.length, "learning")}${reinforced}`,
      };
    },
  };
}

export function proposeHandoff(shutdown: Shutdown): Proposal {
  const { handoff } = shutdown.journal.words;
  const folder = shutdownFolder(shutdown.places, shutdown.repository);
  if (!handoff) return { status: "nothing", summary: "none given" };
  return {
    status: "planned",
    summary: `write "${handoff.title}" in ${folder}`,
    apply: async () => ({ status: "done", summary: await writeHandoff(shutdown, handoff) }),
  };
}

/** Gives the path, which is the same again for the same words in one shutdown. */
async function writeHandoff(shutdown: Shutdown, { title, body }: HandoffDraft): Promise<string> {
  const { places, location: { root }, repository, agent, client: { sessionId }, journal, now } =
    shutdown;
  const { repo, remote, primary, git } = repository;
  const heading = `# Handoff — ${title}\n`;
  const written = listShutdownHandoffs(places, repository, { since: journal.startedAt - SECOND })
    .handoffs.find(({ text, worktreePath, writtenAt }) =>
      worktreePath === root && writtenAt >= journal.startedAt && text.startsWith(heading) &&
      text.endsWith(body)
    );
  if (written) return written.path;

  const branch = git && await currentBranch(git.checkout);
  const head = git && await resolveCommit(root, "HEAD");
  const pullRequest = journal.pullRequest ?? undefined;
  const { issues } = journal;
  const facts = [
    ...chosenName(agent) ? [`Agent: ${codeSpan(agent)}`] : [],
    `Repo: ${codeSpan(repo)}`,
    `Branch: ${branch ? codeSpan(branch) : "none"}`,
    `Pull request: ${
      pullRequest ? `#${pullRequest}` : journal.pullRequest === null ? "none" : "not known"
    }`,
    `Issue: ${issues.map((number) => `#${number}`).join(", ") || "none"}`,
  ];
  const transcript = sessionId && findTranscript(places, sessionId);
  const startedAt = transcript ? readStart(transcript) : undefined;
  const stamp = { agent, repo, remote, primary, branch, head, pullRequest, issues, sessionId };
  const text = `${heading}\n${facts.join(" · ")}\n\n${body}`;
  return writeShutdownHandoff(places, text, { ...stamp, worktreePath: root, startedAt }, now);
}

export async function proposeBroadcast(shutdown: Shutdown): Promise<Proposal> {
  const { places, location, repository, agent, journal, now } = shutdown;

  const dirty = (await shutdown.siblings()).filter((sibling) => sibling.dirty).length;
  const warning = dirty > 0
    ? `; ${plural(dirty, "other checkout has", "other checkouts have")} uncommitted work`
    : "";
  return {
    status: "planned",
    summary: `note that this session ended cleanly${warning}`,
    apply() {
      const branch = journal.branch ?? null;
      broadcastEnding(places, repository, {
        at: now,
        agent,
        branch,
        path: location.root,
        shutdown: journal.id,
      });
      return { status: "done", summary: `noted that this session ended cleanly${warning}` };
    },
  };
}
