/** Phase 3: each open issue that the work is about gets one comment. */

import { FORGE } from "../../../adapters/forges/forge.ts";
import { FORGE_WRITER } from "../../../adapters/forges/write.ts";
import { currentBranch } from "../../../git/refs.ts";
import { whyThirdParty } from "../../../git/remote/ownership.ts";
import { listRemotes } from "../../../git/remote/remotes.ts";
import { addressOf, findDestination } from "../../../git/remote/upstream.ts";
import { messageOf } from "../../../base/errors.ts";
import { probe } from "../../../base/probe.ts";
import { listSome, splitLines } from "../../../base/text/format.ts";
import type { DetailedPullRequest, ForgeRepository, Issue } from "../../../interfaces/forge.ts";
import type { ConfiguredCheckout } from "../../../model/worktree/repository.ts";
import { answerTo } from "../consent.ts";
import type { PhaseOutcome, Proposal, Shutdown } from "../phase.ts";
import { ask } from "../questions.ts";
import { renderComment } from "./comment.ts";
import { readSubject, type Subject } from "./subject.ts";

const MAX_ISSUES = 20;

/** What one number gets. */
interface Update {
  number: number;
  open: boolean;
  comment?: string;
  close?: boolean;
  /** Why it gets nothing, or no comment. */
  note?: string;
}

export async function proposeIssues(shutdown: Shutdown): Promise<Proposal> {
  const { repository: { git }, lookups, journal } = shutdown;
  const forge = git && FORGE.findRepository(git.config);
  if (!forge) return { status: "skipped", summary: "no remote is on GitHub" };
  const branch = await currentBranch(git.checkout);
  let found: DetailedPullRequest | undefined;
  try {
    found = await lookups.pullRequest(branch);
  } catch (error) {
    return { status: "skipped", summary: FORGE.whyUnavailable(error) ?? messageOf(error) };
  }
  const subject = await readSubject(shutdown, git, forge, { branch, found });
  journal.pullRequest = subject.progress.pullRequest?.number ?? null;
  if (subject.numbers.length === 0) return { status: "nothing", summary: "none is named" };

  const updates = await Promise.all(
    subject.numbers.map((number, index): Promise<Update> | Update =>
      index < MAX_ISSUES
        ? planUpdate(shutdown, forge, subject, number)
        : { number, open: false, note: `skipped, past the limit of ${MAX_ISSUES}` }
    ),
  );
  journal.issues = updates.filter(({ open }) => open).map(({ number }) => number);
  const notes = updates.flatMap(({ number, note }) => note ? `#${number}: ${note}` : []);
  const due = updates.filter(isDue);
  if (due.length === 0) return { status: "nothing", summary: "no comment posted", details: notes };

  const names = listSome(due.map(({ number }) => `#${number}`), MAX_ISSUES);
  const why = whyNotOurs(shutdown, git, forge, branch);
  const about = [addressOf(forge.remote)];
  const answer = why && answerTo(journal, { phase: "issues", name: "onThirdParty", about });
  if (why && answer !== "send") {
    const summary = `no comment on ${names}. ${why}`;
    if (answer === "hold") return { status: "skipped", summary, details: notes };
    const question = ask("onThirdParty", `${why}. Comment on ${names}?`);
    return { status: "asks", summary: `${names} to update`, details: notes, questions: [question] };
  }
  const closing = due.filter(({ close }) => close).map(({ number }) => `#${number}: to be closed`);
  return {
    status: "planned",
    summary: `comment on ${names}`,
    details: [...closing, ...notes],
    apply: () => sendUpdates(shutdown, forge, due, notes),
  };
}

function isDue({ comment, close }: Update): boolean {
  return comment !== undefined || close === true;
}

async function planUpdate(
  { journal }: Shutdown,
  { repository }: ForgeRepository,
  { progress, settled }: Subject,
  number: number,
): Promise<Update> {
  const viewed = await probe(() => FORGE.viewIssue(repository, number));
  if (!viewed.ok) return { number, open: false, note: viewed.reason };
  const issue = viewed.value;
  if (issue?.state !== "open" && issue?.state !== "reopened") {
    return { number, open: false, note: `skipped, ${whyNotOpen(issue)}` };
  }
  const comment = renderComment({
    ...progress,
    next: journal.words.notes?.[number] ?? progress.next,
  });
  // A run may have died, or gh given up, after GitHub had taken the comment.
  const posted = journal.commented.includes(number) ||
    issue.comments.some((body) => splitLines(body.trim()).join("\n") === comment);
  // Somebody who reopened an issue knew of the pull request.
  const close = settled.includes(number) && issue.state === "open";
  return {
    number,
    open: true,
    close,
    ...posted ? { note: "has the comment already" } : { comment },
  };
}

function whyNotOpen(issue: Issue | undefined): string {
  if (!issue) return "there is no such issue";
  return issue.state === "closed" ? "it is closed" : "it is a pull request";
}

function whyNotOurs(
  { ownership, location: { root, primary } }: Shutdown,
  { config }: ConfiguredCheckout,
  { remote, repository }: ForgeRepository,
  branch: string | undefined,
): string | undefined {
  const destination = findDestination(config, branch);
  // A bare URL is a contributor's fork, and says nothing of whose this clone is.
  const pushedTo = destination?.configured ? destination.targets : [];
  const owners = [remote, ...pushedTo, listRemotes(config)[0]]
    .flatMap((each) => each?.hosted?.owner.toLowerCase() ?? []);
  const forked = ownership.owners.length === 0 && new Set(owners).size > 1;
  const why = whyThirdParty(ownership, [remote], [root, primary]) ??
    (forked ? "this clone is of a fork" : undefined);
  return why && `${repository} is somebody else's: ${why}`;
}

/** One at a time, as GitHub asks of writers. A failure is reported, and the rest go on. */
async function sendUpdates(
  { journal, save }: Shutdown,
  { repository }: ForgeRepository,
  updates: readonly Update[],
  notes: readonly string[],
): Promise<PhaseOutcome> {
  const done: string[] = [];
  const failures: string[] = [];
  for (const { number, comment, close } of updates) {
    const sent = await probe(async () => {
      if (comment !== undefined) {
        await FORGE_WRITER.commentOnIssue(repository, number, comment);
        done.push(`commented on #${number}`);
        journal.commented.push(number);
      }
      if (!close) return;
      await FORGE_WRITER.closeIssue(repository, number);
      done.push(`closed #${number}`);
    });
    if (!sent.ok) failures.push(`#${number}: ${sent.reason}`);
    save();
  }
  const summary = done.join(", ") || "no comment posted";
  return {
    status: done.length > 0 ? "done" : "skipped",
    summary,
    details: [...failures, ...notes],
  };
}
