/** The risks in what a worktree and its branches hold, each with its fix. Pure. */

import type { Probe } from "../base/probe.ts";
import type { ProcessTable } from "../base/process/table.ts";
import { shellCommand } from "../base/text/escape.ts";
import { lockOwner } from "../model/worktree/conventions.ts";
import type { LocalFiles } from "../model/worktree/local_files.ts";
import { counted, type Risk, risk, underWay, withInternal } from "./risk.ts";
import type { Nested, Tip, Work } from "./work.ts";

/** The inputs, besides the work itself, for listing its risks. */
export interface WorkContext {
  /** The folder that would be removed, for a fix that saves it whole. */
  root: string | undefined;
  /** A command that shows more, for when there is no better fix. */
  lookCloser: string;
  processes: Probe<ProcessTable>;
  /** The client that is asking, whose own lock is not in its way. */
  ownPid?: number;
}

/** Every risk in the work, the gravest first. */
export function workRisks(answer: Probe<Work>, context: WorkContext): Risk[] {
  if (!answer.ok) return [risk("unreadable", answer.reason, context.lookCloser)];
  const work = answer.value;
  const { contents, tips } = work;
  const status = git(work.folder, "status");
  const parked = work.parkedAs !== undefined;
  return [
    ...contents && !contents.ok ? [risk("unreadable", contents.reason, status)] : [],
    ...contents?.ok && !parked ? fileRisks(work, contents.value, context) : [],
    ...tips.ok
      ? tips.value.flatMap((tip) => commitRisks(work, tip, context))
      : [risk("unreadable", tips.reason, git(work.repositoryRoot, "fsck"))],
    ...counted(
      "local-only",
      "committed here with LFS, and not known to be uploaded",
      park(context),
      parked ? [] : work.largeFiles,
    ),
    ...counted(
      "stashed",
      "stashed on this branch",
      git(work.folder, "stash", "pop", work.stashes[0]?.name ?? ""),
      work.stashes.map(({ name, subject }) => `${name} ${subject}`),
    ),
    ...operationRisks(work),
    ...lockRisks(work, context),
    ...work.nested.flatMap((nested) => nestedRisks(nested, context, parked)),
  ];
}

function git(folder: string, ...words: string[]): string {
  return shellCommand("git", "-C", folder, ...words);
}

function park({ root, lookCloser }: WorkContext): string {
  return root === undefined ? lookCloser : shellCommand("steward", "park", root);
}

function fileRisks(work: Work, { dirty, localOnly }: LocalFiles, context: WorkContext): Risk[] {
  if (work.gitDirLeft !== undefined) {
    const save = git(work.folder, `--git-dir=${work.gitDirLeft}`, "commit", "--message=WIP");
    return counted("dirty", "staged in the index that outlived its folder", save, dirty);
  }
  return [
    ...counted("dirty", "modified, staged or untracked", park(context), dirty),
    ...counted("local-only", "ignored, and found nowhere else", park(context), localOnly),
  ];
}

function commitRisks(work: Work, tip: Tip, context: WorkContext): Risk[] {
  if (tip.fate.kept) return [];
  const name = tip.branch ?? tip.ref;
  const commits = tip.fate.commits.map(({ id, subject }) => `${id.slice(0, 8)} ${subject}`);
  const onBranch = (one: Risk): Risk => Object.assign(one, { branch: tip.branch ?? null });
  const { fetchFrom } = tip.fate;
  if (fetchFrom !== undefined) {
    const detail = `on ${name}, and ${fetchFrom} has changed since it was seen to have that work`;
    return counted("unpushed", detail, git(work.folder, "fetch", "--", fetchFrom), commits)
      .map(onBranch);
  }
  const where = {
    present: "",
    unfetched: ", as far as was fetched",
    absent: "",
    unknown: " that could be asked",
  }[tip.onRemote];
  const fix = pushCommand(work, tip) ?? park(context);
  const seen = tip.unconfirmed > 0 ? ` (${tip.unconfirmed} pushed as of the last fetch)` : "";
  const risks = counted("unpushed", `on ${name}, and on no remote${where}${seen}`, fix, commits)
    .map((one) => withInternal(one, "unconfirmed", tip.unconfirmed));
  if (tip.branch && tip.onRemote === "absent") {
    risks.push(risk("branch-not-on-remote", `no remote has a branch ${name}`, fix));
  }
  return risks.map(onBranch);
}

function pushCommand(
  { folder, remote }: Work,
  { branch, ref, id, onRemote, isDefault }: Tip,
): string | undefined {
  if (remote === undefined) return undefined;
  // Nobody should be handed a command that pushes to the default branch.
  if (branch === undefined || isDefault) {
    const destination = ref.startsWith("refs/tags/") ? ref : `refs/heads/rescued-${id.slice(0, 8)}`;
    return git(folder, "push", "--", remote, `${id}:${destination}`);
  }
  const push = git(folder, "push", "--set-upstream", "--", remote, ref);
  // The remote's branch may have these very commits, below others that were never fetched.
  return onRemote === "unfetched" ? `${git(folder, "fetch", "--", remote)} && ${push}` : push;
}

function operationRisks({ operation, folder }: Work): Risk[] {
  if (operation === undefined) return [];
  const end = operation === "bisect" ? "reset" : "--continue";
  return [underWay(operation, git(folder, operation, end))];
}

function lockRisks({ lock, folder, repositoryRoot }: Work, context: WorkContext): Risk[] {
  if (lock === undefined) return [];
  const owner = lockOwner(lock);
  const { processes, ownPid, root = folder } = context;
  const isDead = owner !== undefined && processes.ok && !processes.value.has(owner);
  if (isDead || (owner !== undefined && owner === ownPid)) return [];
  if (owner !== undefined) {
    // Its lock is all that keeps the client itself from removing the worktree.
    const state = processes.ok ? "is" : "may be";
    return [
      risk("locked", `a session that ${state} running holds it (pid ${owner})`, "steward status"),
    ];
  }
  const fix = git(repositoryRoot, "worktree", "unlock", folder === repositoryRoot ? root : folder);
  return [risk("locked", lock ? `the reason given is "${lock}"` : "no reason was given", fix)];
}

function nestedRisks({ path, work }: Nested, context: WorkContext, parked: boolean): Risk[] {
  const inner = workRisks(work, context).filter(({ kind }) => !parked || kind === "locked");
  const [first] = inner;
  if (!first) return [];
  const labels = inner.map(({ label }) => label).join(", ");
  const items = inner.flatMap(({ detail, items }) => items.length > 0 ? items : [detail]);
  return [risk("nested", `${path} is a repository with ${labels}`, first.fix, items)];
}
