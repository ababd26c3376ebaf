/** Phase 3: each open issue that the work is about gets one comment. */

import { countCommits, readMessages } from "../git/commit_range.ts";
import { whyThirdParty } from "../git/ownership.ts";
import { currentBranch, isAncestor, readRefs, resolveCommit } from "../git/refs.ts";
import { listRemotes } from "../git/remotes.ts";
import { findPushRemote } from "../git/upstream.ts";
import { type Issue, viewIssue } from "../github/issues.ts";
import type { DetailedPullRequest } from "../github/pull_request_details.ts";
import { closeIssue, commentOnIssue } from "../github/write.ts";
import { messageOf } from "../system/errors.ts";
import { splitLines } from "../system/files.ts";
import { probe } from "../system/probe.ts";
import { listSome } from "../system/text.ts";
import { describeState, findForge, type Forge, whyNoGh } from "./forge.ts";
import type { Repository } from "./identity.ts";
import { type Progress, renderComment } from "./issue_comment.ts";
import { findReferences, issueInBranch } from "./issue_numbers.ts";
import type { Outcome, Proposal, Shutdown } from "./phase.ts";
import { ask } from "./questions.ts";

const MAX_COMMITS = 200;
const MAX_ISSUES = 20;

/** The issues that the work names, and what there is to tell them. */
interface Subject {
  numbers: number[];
  /** Those that a commit of the merged pull request says it closes. */
  settled: number[];
  progress: Progress;
}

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
  const { identity: { git }, journal } = shutdown;
  const forge = git && findForge(git.config);
  if (!forge) return { status: "skipped", summary: "no remote is on GitHub" };
  let subject: Subject;
  try {
    subject = await readSubject(shutdown, git, forge);
  } catch (error) {
    if (!messageOf(error).includes("gh ") && !whyNoGh(error)) throw error;
    return { status: "skipped", summary: whyNoGh(error) ?? messageOf(error) };
  }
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
  const why = whyNotOurs(shutdown, git, forge, subject.progress.branch);
  const answer = journal.answers.onThirdParty;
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

async function readSubject(shutdown: Shutdown, git: Repository, forge: Forge): Promise<Subject> {
  const { identity: { root, agent }, lookups, journal } = shutdown;
  const branch = await currentBranch(git.checkout);
  const [found, defaults, refs, tip] = await Promise.all([
    lookups.pullRequest(branch),
    lookups.defaultBranches(forge.remote.name),
    readRefs(root),
    resolveCommit(root, "HEAD"),
  ]);
  const onDefault = branch !== undefined && defaults.includes(branch);
  const homes = listRemotes(git.config).map(({ name }) => `refs/remotes/${name}/`);
  const beyond = [...homes, ...onDefault ? [] : ["refs/heads/"]]
    .flatMap((home) => defaults.flatMap((name) => refs.get(home + name)?.id ?? []));
  // With no default branch to stop at, the commits would be the whole history.
  const messages = tip && beyond.length > 0
    ? await readMessages(root, { tip, beyond }, MAX_COMMITS)
    : [];
  const remoteTips = [...refs].flatMap(([name, { id }]) =>
    name.startsWith("refs/remotes/") ? id : []
  );
  const pushed = !tip || await countCommits(root, { tip, beyond: remoteTips }) === 0;

  const pullRequest = !onDefault && found && await isOwn(root, found) ? found : undefined;
  const referencesIn = (texts: readonly string[]) =>
    texts.flatMap((text) => findReferences(text, forge.repository));
  const landed = pullRequest?.state === "MERGED" && defaults.includes(pullRequest.baseBranch);
  const settled = referencesIn(landed ? pullRequest.messages : [])
    .filter(({ closes }) => closes).map(({ number }) => number);
  const texts = [
    ...messages,
    // In a plan, the commit is yet to be made.
    ...journal.phases.some(({ status }) => status === "planned")
      ? [journal.words.message ?? ""]
      : [],
    ...pullRequest?.state === "OPEN" ? [pullRequest.title, pullRequest.body] : [],
  ];
  const numbers = new Set([
    issueInBranch(branch ?? "") ?? [],
    Object.keys(journal.words.notes ?? {}).map(Number),
    referencesIn(texts).map(({ number }) => number),
    settled,
  ].flat());
  return {
    numbers: [...numbers],
    settled,
    progress: {
      agent,
      branch,
      titles: messages.map((message) => splitLines(message)[0] ?? ""),
      pushed: pushed || pullRequest?.headCommit === tip,
      pullRequest: pullRequest && { number: pullRequest.number, state: describeState(pullRequest) },
      next: journal.words.handoff?.next,
    },
  };
}

/** A finished pull request may be from an earlier branch of the same name. */
async function isOwn(root: string, { state, headCommit }: DetailedPullRequest): Promise<boolean> {
  if (state === "OPEN") return true;
  const commit = headCommit && await resolveCommit(root, headCommit);
  return commit ? await isAncestor(root, commit, "HEAD") : false;
}

async function planUpdate(
  { journal }: Shutdown,
  { repository }: Forge,
  { progress, settled }: Subject,
  number: number,
): Promise<Update> {
  const viewed = await probe(() => viewIssue(repository, number));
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
  { ownership, identity: { root, primary } }: Shutdown,
  { config }: Repository,
  { remote, repository }: Forge,
  branch: string | undefined,
): string | undefined {
  const owners = [remote, findPushRemote(config, branch), listRemotes(config)[0]]
    .flatMap((each) => each?.hosted?.owner.toLowerCase() ?? []);
  const forked = ownership.owners.length === 0 && new Set(owners).size > 1;
  const why = whyThirdParty(ownership, [remote], [root, primary]) ??
    (forked ? "this clone is of a fork" : undefined);
  return why && `${repository} is somebody else's: ${why}`;
}

/** One at a time, as GitHub asks of writers. A failure is reported, and the rest go on. */
async function sendUpdates(
  { journal, save }: Shutdown,
  { repository }: Forge,
  updates: readonly Update[],
  notes: readonly string[],
): Promise<Outcome> {
  const done: string[] = [];
  const failures: string[] = [];
  for (const { number, comment, close } of updates) {
    const sent = await probe(async () => {
      if (comment !== undefined) {
        await commentOnIssue(repository, number, comment);
        done.push(`commented on #${number}`);
        journal.commented.push(number);
      }
      if (!close) return;
      await closeIssue(repository, number);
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
