/** The work in a checkout, and where it would go. It only reads. */

import { listCommits } from "../../../git/history/commits.ts";
import { operationUnderWay } from "../../../git/operation.ts";
import { readRefs } from "../../../git/refs.ts";
import {
  type Published,
  readPublished,
  readPublishedToAll,
} from "../../../git/remote/published.ts";
import { listRemotes } from "../../../git/remote/remotes.ts";
import { findDestination, type PushDestination } from "../../../git/remote/upstream.ts";
import { StewardError } from "../../../base/errors.ts";
import { probe } from "../../../base/probe.ts";
import { listSome } from "../../../base/text/format.ts";
import { type Differences, listDifferences } from "../../../model/worktree/differences.ts";
import type { ConfiguredCheckout } from "../../../model/worktree/repository.ts";
import type { Shutdown } from "../phase.ts";
import { ownDataFinder } from "./own_data.ts";
import { type CommitSelection, selectChanges } from "./selection.ts";

/** The work in a checkout that no remote has. */
export interface UnpushedWork {
  head: string | undefined;
  branch: string | undefined;
  selection: CommitSelection;
  destination: PushDestination | undefined;
  /** What the destination has. A push publishes all else, whichever other remote has it. */
  published: Published;
  /** The commits that are still to push or, on a detached HEAD, that no ref has. */
  ahead: number;
}

/** Reads the work, asking the remote what it has. */
export async function readWork(
  { journal, places }: Shutdown,
  git: ConfiguredCheckout,
): Promise<UnpushedWork> {
  const { checkout: { root }, config } = git;
  const tree = await readSettledTree(git);
  const { head, branch } = tree;
  const destination = findDestination(config, branch);
  const [selection, published] = await Promise.all([
    selectChanges(root, config, tree, {
      include: journal.answers.include ?? [],
      drafts: journal.drafts,
      handoff: journal.words.handoff?.body,
      findOwnData: ownDataFinder(places, root),
    }),
    readPublishedToAll(root, config, destination?.targets ?? []),
  ]);
  const work = { head, branch, selection, destination, published };
  return { ...work, ahead: await countAhead(git, work) };
}

/** Refuses a tree that git is in the middle of. */
async function readSettledTree({ checkout, config }: ConfiguredCheckout): Promise<Differences> {
  const operation = await operationUnderWay(checkout.gitDir);
  if (operation) {
    throw new StewardError(`Cannot wrap up the tree: git ${operation} is under way`, {
      fix: "Finish it or abort it.",
    });
  }
  const tree = await listDifferences(checkout.root, { config, hidden: "compare" });
  const conflicted = tree.changed.filter(({ indexed }) => !indexed).map(({ path }) => path);
  if (conflicted.length === 0) return tree;
  const state = `there are conflicts in ${listSome(conflicted)}`;
  throw new StewardError(`Cannot wrap up the tree: ${state}`, {
    fix: "Resolve them, and mark each with git add.",
  });
}

async function countAhead(
  { checkout: { root }, config }: ConfiguredCheckout,
  { head, branch, destination, published }: Omit<UnpushedWork, "ahead">,
): Promise<number> {
  if (!head) return 0;
  const countBeyond = async (tips: Iterable<string>): Promise<number> =>
    (await listCommits(root, [head], [...tips])).length;
  if (!branch) return await countBeyond((await readRefs(root)).values().map(({ id }) => id));
  if (!destination) return 0;
  const own = published.tips.get(`refs/heads/${destination.branch}`);
  if (own) return await countBeyond([own]);
  if (await countBeyond(published.tips.values()) === 0) return 0;
  // A branch that only another remote has is safe there, and may be meant to stay there.
  const others = await Promise.all(
    listRemotes(config).filter(({ name }) => name !== destination.name)
      .map((remote) => readPublished(root, config, remote)),
  );
  const confirmed = [published, ...others.filter(({ unasked }) => !unasked)];
  return await countBeyond(confirmed.flatMap(({ tips }) => [...tips.values()]));
}

/** Whether a pull request has merged every commit, whose branch may since have been deleted. */
export async function isLanded(
  { lookups }: Shutdown,
  { branch, head }: UnpushedWork,
): Promise<boolean> {
  const found = await probe(() => lookups.pullRequest(branch));
  return found.ok && found.value?.state === "MERGED" && found.value.headCommit === head;
}
