/** Which local branches may be deleted. Asked for the plan, and again just before. Read-only. */

import type { RepositoryPaths } from "../../git/checkout.ts";
import { outputLines, readGit } from "../../git/read.ts";
import { findDefaultBranch, readHead } from "../../git/refs.ts";
import { readOwnership, whyThirdParty } from "../../git/remote/ownership.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { branchesInUse, settingsOf } from "../park/needed_objects.ts";
import type { Repository } from "../../safety/commits/repository.ts";
import { inspectTargets } from "../../safety/inspect.ts";
import type { SessionPullRequest } from "../../safety/session_facts.ts";
import type { Work } from "../../safety/work.ts";
import { SECOND } from "../../base/clock.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import type { Probe } from "../../base/probe.ts";
import { plural } from "../../base/text/format.ts";
import type { DeletedBranch } from "../../store/journal/run.ts";
import type { Judging } from "./survey.ts";

/** A branch as it is now. */
export interface JudgedBranch extends DeletedBranch {
  /** Why it must stay. Undefined if a remote is proved to keep all of its work. */
  staysBecause: string | undefined;
  pullRequests: SessionPullRequest[];
}

/** Judges those of the branches that exist. The worktrees in `leaving` count as gone. */
export async function judgeBranches(
  places: Places,
  repository: Repository,
  names: readonly string[],
  { caches }: Judging,
  leaving: readonly string[] = [],
): Promise<JudgedBranch[]> {
  const { root: primary, refs, config } = repository;
  const branches = names.flatMap((name) => {
    const ref = refs.get(`refs/heads/${name}`);
    return ref && !ref.target && !isDefault(repository, name) ? { name, id: ref.id } : [];
  });
  if (branches.length === 0) return [];
  if (whyThirdParty(readOwnership(places), repository.remotes, [primary])) return [];
  const works = await inspectTargets(
    { places, ...caches, ignoreParks: "all", rebuildable: undefined, onRead() {} },
    repository,
    branches.map(({ name }) => ({ branches: [name], whole: false })),
  );
  // After the network has been asked, so that the answer is as fresh as it can be.
  const checkedOut = await findCheckedOut({ primary, commonDir: repository.commonDir }, leaving);
  return branches.map(({ name, id }, index) => {
    const work = works[index] ?? { ok: false, reason: "there was no answer" };
    const holder = checkedOut.get(name);
    return {
      primary,
      name,
      id,
      settings: settingsOf(config, name),
      staysBecause: holder ? `it is checked out in ${holder}` : whyNotKept(work),
      pullRequests: work.ok
        ? work.value.pullRequests.map((one) => ({ ...one, checked: true }))
        : [],
    };
  });
}

/** Git may have been told of no default branch, or of one that has changed since. */
function isDefault({ refs, config, remotes }: Repository, name: string): boolean {
  return /^(main|master|trunk|develop)$/.test(name) ||
    [undefined, ...remotes].some((remote) =>
      findDefaultBranch(refs, config, remote?.name) === name
    );
}

function whyNotKept(work: Probe<Work>): string | undefined {
  if (!work.ok) return work.reason;
  const { tips, pullRequests, stashes } = work.value;
  if (!tips.ok) return tips.reason;
  const fate = tips.value[0]?.fate;
  if (!fate?.kept) {
    const commits = plural(fate?.commits.length ?? 0, "commit");
    const isUnsure = tips.value[0]?.onRemote === "unknown" || fate?.fetchFrom !== undefined;
    return `it has ${commits} that no remote ${isUnsure ? "could be shown to have" : "has"}`;
  }
  if (fate.proof.how === "local") return "its repository has no remote";
  const open = pullRequests.find(({ state }) => state === "OPEN");
  if (open) return `PR #${open.number} is open`;
  return stashes.length > 0 ? "it has a stash" : undefined;
}

/** The checkout that has each branch, or will return to it after a rebase or a bisect. */
export async function findCheckedOut(
  { primary, commonDir }: RepositoryPaths,
  leaving: readonly string[] = [],
): Promise<Map<string, string>> {
  const checkouts = [{ root: primary, gitDir: commonDir }, ...listLinkedWorktrees(commonDir)]
    .filter(({ root }) => !leaving.some((folder) => isWithin(folder, root)));
  const held = await Promise.all(
    checkouts.map(async ({ root, gitDir }) =>
      branchesInUse(gitDir, (await readHead(gitDir)).branch).map((name) => [name, root] as const)
    ),
  );
  return new Map(held.flat());
}

/** When a branch last moved, or else when its commit was made: reflogs expire. */
export async function lastMovedAt({ primary, name, id }: DeletedBranch): Promise<number> {
  const ask = async (revision: string, ...flags: string[]): Promise<string | undefined> => {
    const options = { flags: ["--max-count=1", "--date=unix", ...flags], names: [revision] };
    return outputLines((await readGit(primary, "log", options)).stdout)[0];
  };
  const moved = await ask(`refs/heads/${name}`, "--walk-reflogs", "--format=%gD");
  return Number(moved?.match(/\{(\d+)\}$/)?.[1] ?? await ask(id, "--format=%ct")) * SECOND;
}
