/** Whether worktrees may be removed: only what would be destroyed, and who else is there. */

import { listBranchesContaining } from "../../git/history/containing.ts";
import { lockOwner } from "../../model/worktree/conventions.ts";
import type { Risk, RiskKind } from "../../safety/risk.ts";
import type { Row } from "../../safety/row.ts";
import { type Sweep, sweep } from "../../safety/sweep.ts";
import type { Work } from "../../safety/work.ts";
import { exists } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import { describeRisk, type Occasion } from "./objection.ts";
import type { Removal, Removals } from "./removals.ts";
import { describeRepositoryLosses } from "./repositories.ts";
import { MOST_FOLDERS } from "./search.ts";

/** Risks of archiving a session that are none in removing its folder. A stash, for one, stays. */
const UNTOUCHED: readonly RiskKind[] = [
  "branch-not-on-remote",
  "stashed",
  "side-session",
  "pr-unchecked",
  "other-machine",
  "damaged",
];

const REMOTE_GOES =
  "The command deletes a remote branch, so only the default branch, as last fetched, counts there.";

/** A line for each thing that the removals would lose, and for each that cannot be told. */
export async function describeRemovals(
  { removals, repositories, unclear, unsearched, deletesRemoteBranch }: Removals,
  occasion: Occasion,
): Promise<string[]> {
  const lookAtWorktrees = async (offline: boolean): Promise<string[]> => {
    if (removals.length === 0) return [];
    const only = { worktrees: removals.map(({ path }) => path) };
    const noWaiting = { ignoreClocks: true, thresholds: { live: 0 } };
    const found = await sweep({ ...occasion, offline, only, ...noWaiting });
    return (await Promise.all(removals.map((removal) => describeLosses(removal, found)))).flat();
  };
  const look = async (offline: boolean): Promise<string[]> =>
    (await Promise.all([
      ...repositories.map((one) => describeRepositoryLosses(one, occasion.places, offline)),
      lookAtWorktrees(offline),
    ])).flat();
  // The network can only add proof that work is kept, so most removals need not wait for it.
  const doubts = await look(true);
  // A remote would vouch for the very branch that is about to go.
  const confirm = async (): Promise<string[]> =>
    deletesRemoteBranch ? [REMOTE_GOES, ...doubts] : await look(false);
  return [
    ...unsearched.map((folder) =>
      `Cannot tell whether a repository lies in ${folder}: it has more than ${
        MOST_FOLDERS.toLocaleString("en")
      } folders. Remove it in parts.`
    ),
    ...doubts.length > 0 ? await confirm() : [],
    ...unclear.map((text) => `Cannot tell which worktree ${text} is. Write out its path.`),
  ];
}

async function describeLosses(removal: Removal, { rows, facts }: Sweep): Promise<string[]> {
  const { path } = removal;
  const own = rows.filter(({ worktreePath }) => pathKey(worktreePath ?? "") === pathKey(path));
  if (own.length === 0 && exists(path)) return [`Cannot tell what is in ${path}.`];
  const risks = await Promise.all(own.map((row) => {
    const work = facts.get(row)?.work;
    return risksOf(removal, row, work?.ok ? work.value : undefined);
  }));
  const lines = [...new Set(risks.flat().map(describeRisk))];
  return lines.length > 0 ? [`In ${path}:`, ...lines] : [];
}

async function risksOf(removal: Removal, { risks }: Row, work: Work | undefined): Promise<Risk[]> {
  const stranded = work ? await strandedBranches(removal, work) : [];
  return risks.filter(({ kind, branch = null }) => {
    if (kind === "unpushed") return stranded.includes(branch);
    // Git itself honours a person's lock. A client's says that another session is there.
    if (kind === "locked") return lockOwner(work?.lock ?? "") !== undefined;
    return !UNTOUCHED.includes(kind);
  });
}

/** The branches that would go with commits that no remaining one has. Null is a detached HEAD. */
async function strandedBranches(
  { deletesBranch, deletedBranches }: Removal,
  { tips, repositoryRoot }: Work,
): Promise<(string | null)[]> {
  const going = (tips.ok ? tips.value : []).filter(({ branch }) => deletesBranch || !branch);
  const stays = (name: string): boolean =>
    deletedBranches !== undefined && !going.some(({ ref }) => ref === name) &&
    !deletedBranches.some((branch) => `refs/heads/${branch}` === name);
  const stranded = await Promise.all(
    going.filter(({ fate }) => !fate.kept).map(async ({ id, branch = null }) =>
      (await listBranchesContaining(repositoryRoot, id)).some(stays) ? [] : [branch]
    ),
  );
  return stranded.flat();
}
