/** What would be lost with a whole repository: its primary checkout, or its `.git`. */

import { relative } from "node:path";
import type { Checkout } from "../../git/checkout.ts";
import { newRemoteAnswers } from "../../safety/commits/prove_refs.ts";
import { openRepository } from "../../safety/commits/repository.ts";
import { inspectTargets } from "../../safety/inspect.ts";
import { workRisks } from "../../safety/work_risks.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { readRebuildable } from "../../model/worktree/ignored/user_list.ts";
import { describeRisk } from "./objection.ts";
import { registeredAround } from "./targets.ts";

/** A repository that a command removes. */
export interface RepositoryRemoval {
  checkout: Checkout;
  /** The folder that is removed. It holds the git directory. */
  folder: string;
}

/** A line for each risk, below a heading. Linked worktrees are left to be judged on their own. */
export async function describeRepositoryLosses(
  { checkout, folder }: RepositoryRemoval,
  places: Places,
  offline: boolean,
): Promise<string[]> {
  const { root, gitDir } = checkout;
  const inspection = {
    places,
    rebuildable: await readRebuildable(places),
    ...newRemoteAnswers(offline),
    onRead: () => {},
  };
  const filesGo = root !== gitDir && isWithin(folder, root);
  const target = { root: filesGo ? root : undefined, gitDir, branches: [], whole: true };
  const repository = await openRepository(checkout);
  const works = await inspectTargets(inspection, repository, [target], {
    root,
    removedFolder: folder,
  });
  const linked = registeredAround(root).map((path) => relative(root, path).replaceAll("\\", "/"));
  const lines = works.flatMap((work) => {
    if (work.ok) work.value.nested = work.value.nested.filter(({ path }) => !linked.includes(path));
    return workRisks(work, {
      root: undefined,
      lookCloser: shellCommand("git", "-C", root, "status", "--ignored"),
      processes: { ok: false, reason: "a primary checkout has no lock" },
    });
  }).filter(({ kind }) => kind !== "branch-not-on-remote").map(describeRisk);
  return lines.length > 0 ? [`In the repository ${root}:`, ...lines] : [];
}
