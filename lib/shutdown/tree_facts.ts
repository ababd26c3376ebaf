/** What the working-tree phase needs to know. It only reads. */

import { readLiveSessions } from "../claude/registry.ts";
import { listCommits } from "../git/commits.ts";
import { whyThirdParty } from "../git/ownership.ts";
import { readRefs, type Refs, resolveCommit } from "../git/refs.ts";
import type { Remote } from "../git/remotes.ts";
import { findPushRemote } from "../git/upstream.ts";
import { readWorkingTree } from "../git/working_tree.ts";
import { operationUnderWay } from "../git/worktrees.ts";
import { messageOf, StewardError } from "../system/errors.ts";
import { probe } from "../system/probe.ts";
import { listSome } from "../system/text.ts";
import { describeState, whyNoGh } from "./forge.ts";
import { MAX_NEW_FILES, screenCommits } from "./hazards.ts";
import type { Repository } from "./identity.ts";
import type { Shutdown } from "./phase.ts";
import { selectChanges, type Selection } from "./selection.ts";
import { worksIn } from "./siblings.ts";

/** The work in a checkout that no remote has. */
export interface Work {
  head: string | undefined;
  branch: string | undefined;
  selection: Selection;
  remote: Remote | undefined;
  /** The commits that the remote lacks or, on a detached HEAD, that no ref has. */
  ahead: number;
  /** Whether the remote is known to have a branch of this name. */
  published: boolean;
}

/** Why the work should not simply be committed and pushed. Each is a sentence less its stop. */
export interface Doubts {
  onDefault?: string;
  onShared?: string;
  onMerged?: string;
  onRisky?: string;
  onThirdParty?: string;
}

/** Reads the work. Refuses a tree that git is in the middle of. */
export async function readWork(
  { checkout, config }: Repository,
  include?: readonly string[],
): Promise<Work> {
  const { root, gitDir } = checkout;
  const operation = operationUnderWay(gitDir);
  if (operation) {
    throw new StewardError(`Cannot wrap up the tree: git ${operation} is under way`, {
      fix: "Finish it or abort it.",
    });
  }
  const [tree, refs] = await Promise.all([readWorkingTree(root, config), readRefs(root)]);
  const conflicted = tree.changed.filter(({ indexed }) => !indexed).map(({ path }) => path);
  if (conflicted.length > 0) {
    throw new StewardError(
      `Cannot wrap up the tree: there are conflicts in ${listSome(conflicted)}`,
      {
        fix: "Resolve them, and mark each with git add.",
      },
    );
  }
  const { head, branch } = tree;
  const remote = findPushRemote(config, branch);
  const pushed = branch && refs.get(`refs/remotes/${remote?.name}/${branch}`)?.id;
  const beyond = pushed ? [pushed] : tipsUnder(refs, branch ? "refs/remotes/" : "refs/");
  return {
    head,
    branch,
    remote,
    selection: await selectChanges(root, config, tree, include),
    ahead: head && (remote || !branch) ? (await listCommits(root, [head], beyond)).length : 0,
    published: Boolean(pushed),
  };
}

/** The commits that the refs with a prefix name. */
export function tipsUnder(refs: Refs, prefix: string): string[] {
  return [...refs].filter(([name]) => name.startsWith(prefix)).map(([, { id }]) => id);
}

/** Whether a pull request has merged every commit, whose branch may since have been deleted. */
export async function isLanded({ lookups }: Shutdown, { branch, head }: Work): Promise<boolean> {
  const found = await probe(() => lookups.pullRequest(branch));
  return found.ok && found.value?.state === "MERGED" && found.value.headCommit === head;
}

export async function readDoubts(shutdown: Shutdown, work: Work): Promise<Doubts> {
  const { identity: { root, primary }, ownership } = shutdown;
  const { remote, selection } = work;
  const newFiles = selection.included.filter(({ code }) => /[A?]/.test(code)).length;
  const [onDefault, onShared, onMerged, onRisky] = await Promise.all([
    doubtBranch(shutdown, work),
    doubtCompany(shutdown),
    doubtPullRequest(shutdown, work),
    remote && doubtCommits(shutdown, newFiles),
  ]);
  const why = remote && whyThirdParty(ownership, [remote], [root, primary]);
  const onThirdParty = why && `The remote ${remote.name} is somebody else's: ${why}`;
  return { onDefault, onShared, onMerged, onRisky, onThirdParty };
}

async function doubtBranch({ lookups }: Shutdown, work: Work): Promise<string | undefined> {
  const { branch, remote } = work;
  if (branch === undefined) return "HEAD is detached";
  const names = await lookups.defaultBranches(remote?.name);
  if (names.includes(branch)) return `${branch} is the default branch`;
  return names.length === 0
    ? `${branch} may be the default branch: git knows of no other`
    : undefined;
}

async function doubtCompany({ places, identity, client }: Shutdown): Promise<string | undefined> {
  const others = (await readLiveSessions(places))
    .filter(({ pid, sessionId }) =>
      client.pid ? pid !== client.pid : !sessionId || sessionId !== client.sessionId
    )
    .filter((session) => session.cwd === undefined || worksIn(session, identity.root));
  if (others.length === 0) return undefined;
  const names = others.map(({ name, pid }) => name ? `"${name}", pid ${pid}` : `pid ${pid}`);
  const certain = others.some(({ cwd, doubt }) => cwd && !doubt);
  return `Another session ${certain ? "works" : "may work"} in this tree (${names.join("; ")})`;
}

async function doubtPullRequest({ lookups }: Shutdown, work: Work): Promise<string | undefined> {
  try {
    const found = await lookups.pullRequest(work.branch);
    const merging = found?.state === "MERGED" || (found?.state === "OPEN" && found.mergesItself);
    return merging ? `Pull request #${found.number} is ${describeState(found)}` : undefined;
  } catch (error) {
    // A branch that the remote does not have cannot be about to merge.
    if (whyNoGh(error) || !work.published) return undefined;
    return `The pull request may be merged or set to merge itself: ${messageOf(error)}`;
  }
}

/** What a push would publish that it should not, counting `pendingFiles` not yet committed. */
export async function doubtCommits(
  { identity: { root }, journal }: Shutdown,
  pendingFiles = 0,
): Promise<string | undefined> {
  const [tip, refs] = await Promise.all([resolveCommit(root, "HEAD"), readRefs(root)]);
  const { flagged, newFiles } = tip
    ? await screenCommits(root, { tip, beyond: tipsUnder(refs, "refs/remotes/") })
    : { flagged: [], newFiles: 0 };
  const hazards = flagged.filter(({ path }) => !journal.answers.include?.includes(path))
    .map(({ path, reason }) => `${path} (${reason})`);
  if (newFiles + pendingFiles > MAX_NEW_FILES) {
    hazards.unshift(`${newFiles + pendingFiles} new files`);
  }
  return hazards.length > 0 ? `The push would publish ${listSome(hazards)}` : undefined;
}
