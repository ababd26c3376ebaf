/** The "Session Handoff" part of a report: what the evidence gives, and null for the rest. Pure. */

import { basename } from "node:path";
import { quote } from "../../model/session/history.ts";
import { listSome, plural } from "../../base/text/format.ts";
import { isOpen } from "../../model/transcript/tasks.ts";
import { type Group, isCutOff } from "./relations.ts";
import type { HealthFacts } from "./session_facts.ts";
import { QUOTED } from "./signals.ts";

export interface SessionHandoff {
  task: string | null;
  canonical: string;
  /** Why that session is canonical. Unless it is marked, it is a proposal. */
  canonicalReason: string;
  secondary: string[];
  owner: string | null;
  stage: string | null;
  done: string | null;
  remaining: string | null;
  blocker: string | null;
  nextAction: string;
}

/** What a session is about: its title, or else its first prompt. */
export function titleOf({ summary }: HealthFacts): string | null {
  const text = summary.title ?? summary.firstPrompt;
  return text ? quote(text, QUOTED) : null;
}

function stageOf(session: HealthFacts): string | null {
  const { ended, progress, summary } = session;
  const pullRequest = summary.pullRequests.at(-1)?.number;
  if (ended) return "ended";
  if (isCutOff(session)) return "stopped in mid-turn";
  if (progress.failing.size > 0) return "mending a failing run";
  if (progress.editedSinceCommit.size > 0) return "editing, with no commit since";
  if (pullRequest) return `pull request #${pullRequest} opened`;
  return progress.commits > 0 ? "committed" : null;
}

function doneIn({ tasks, progress: { commits, edited } }: HealthFacts): string | null {
  return [
    listSome(tasks.filter((task) => !isOpen(task)).map(({ subject }) => quote(subject, QUOTED))),
    commits > 0 && plural(commits, "recent commit"),
    edited.size > 0 && `edited ${listSome([...edited].map((path) => basename(path)))}`,
  ].filter(Boolean).join("; ") || null;
}

function blockerOf({ condition: { outages }, progress }: HealthFacts): string | null {
  if (outages.dominate && outages.last) return quote(outages.last, QUOTED);
  const [command] = progress.failing.values();
  return command === undefined ? null : `${quote(command, QUOTED)} fails`;
}

/** Where the work stands, as the canonical session of the group has it. */
export function describeHandoff({ members, reason }: Group, nextAction: string): SessionHandoff {
  const [canonical, ...secondary] = members;
  const owner = members.find(({ mark }) => mark?.owner)?.mark?.owner;
  return {
    task: titleOf(canonical),
    canonical: canonical.sessionId,
    canonicalReason: reason,
    secondary: secondary.map(({ sessionId }) => sessionId),
    owner: owner ?? null,
    stage: stageOf(canonical),
    done: doneIn(canonical),
    remaining:
      listSome(canonical.tasks.filter(isOpen).map(({ subject }) => quote(subject, QUOTED))) ||
      null,
    blocker: blockerOf(canonical),
    nextAction,
  };
}
