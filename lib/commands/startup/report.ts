/** The startup screen. Pure. */

import { formatDuration } from "../../base/clock.ts";
import { harmless } from "../../base/text/escape.ts";
import { listSome, plural } from "../../base/text/format.ts";
import { paint, type Screen } from "../../base/terminal/screen.ts";
import { LABEL_WIDTH, labelled } from "../../base/terminal/sections.ts";
import { truncate, wrap } from "../../base/terminal/table.ts";
import { checkoutLabel, chosenName } from "../../model/worktree/agent_name.ts";
import type { GitState, Startup } from "./startup.ts";
const MOST_LINES = 4;

export function renderStartup(startup: Startup, screen: Screen, now: number): string {
  const { agent, repo, path, git, pullRequests, handoffs, ended, live, learnings, unread } =
    startup;
  const ago = (time: number): string => `${formatDuration(now - time)} ago`;
  const who = (name = "", where?: string | null): string =>
    where === path
      ? "this checkout"
      : where
      ? checkoutLabel(where, name)
      : chosenName(name) ?? "another checkout";
  const some = (label: string, texts: readonly string[] = []): string[] => {
    const more = texts.length - MOST_LINES;
    const shown = more > 0 ? [...texts.slice(0, MOST_LINES - 1), `and ${more + 1} more`] : texts;
    const room = Math.min(200, screen.width - LABEL_WIDTH - 2);
    return labelled(screen, label, shown.map((text) => truncate(harmless(text), room)));
  };
  const inLine = (label: string, texts: readonly string[] = []): string[] =>
    labelled(screen, label, texts.length > 0 ? [listSome(texts, MOST_LINES)] : []);
  const isOwn = ({ headBranch }: { headBranch: string }): number =>
    Number(headBranch === git?.branch);
  return [
    ...wrap(screen, chosenName(agent) ? `${repo}, as ${agent}` : repo).map((line) =>
      paint(screen, "bold", line)
    ),
    ...labelled(screen, "Git", git ? [describeGit(git)] : []),
    ...some(
      "Pull requests",
      pullRequests?.toSorted((a, b) => isOwn(b) - isOwn(a))
        .map((one) => `#${one.number}${isOwn(one) ? " (this branch)" : ""} ${one.title}`),
    ),
    ...some(
      "Handoffs",
      handoffs.map((one) => `${who(one.agent, one.worktree)}, ${ago(one.writtenAt)}: ${one.title}`),
    ),
    ...inLine("Ended cleanly", ended?.map((one) => `${who(one.agent, one.path)} (${ago(one.at)})`)),
    ...inLine(
      "Running",
      live?.map((one) => `${who(one.agent, one.path)} (${one.status ?? "running"})`),
    ),
    ...some("Learnings", learnings?.map(({ type, content }) => `${type}: ${content}`)),
    ...labelled(screen, "Not read", unread.slice(0, MOST_LINES), "yellow"),
    ...handoffs.some(({ worktree }) => worktree === path)
      ? ["", "To go on from the handoff: steward pickup"]
      : [],
  ].join("\n");
}

function describeGit({ branch, changes, operation, upstream }: GitState): string {
  return [
    branch ?? "detached HEAD",
    ...operation ? [`git ${operation} under way`] : [],
    changes > 0 ? plural(changes, "changed file") : "clean",
    upstream ? describeUpstream(upstream) : "no upstream",
  ].join(", ");
}

function describeUpstream({ name, ahead, behind }: NonNullable<GitState["upstream"]>): string {
  const gaps = [ahead > 0 && `${ahead} ahead of`, behind > 0 && `${behind} behind`].filter(Boolean);
  return `${gaps.join(" and ") || "level with"} ${name}`;
}
