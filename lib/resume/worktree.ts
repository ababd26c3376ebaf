/** Bringing back the worktree of a session that is to be resumed. */

import { readConfig } from "../git/config.ts";
import { findDefaultBranch, readRefs } from "../git/refs.ts";
import { listRemotes } from "../git/remote/remotes.ts";
import { listLinkedWorktrees } from "../git/worktrees.ts";
import { writeGit } from "../git/write.ts";
import { applyRestore, planRestore, restoreGrants } from "../park/actions.ts";
import { grantsForInterrupted } from "../park/interrupted.ts";
import { shortId } from "../session/names.ts";
import { repositoryOf, type Session } from "../session/session.ts";
import { parkedWorktrees } from "../snapshot/parks/lookup.ts";
import { StewardError } from "../system/errors.ts";
import { abbreviateHome, pathKey } from "../system/paths.ts";
import type { Places } from "../system/places.ts";
import { shellCommand } from "../text/escape.ts";
import { listSome } from "../text/format.ts";

/** How a worktree that is gone comes back. It must survive JSON. */
export type Revival =
  & { root: string }
  & (
    | { how: "restore"; park: string }
    | { how: "branch"; primary: string; branch: string; from?: string }
  );

/** Prefers what keeps the most: a park, and failing that the branch. Read-only. */
export async function planRevival(
  places: Places,
  session: Session,
  root: string,
): Promise<Revival> {
  const park = parkedWorktrees(places).get(pathKey(root));
  if (park) return { how: "restore", root, park: park.id };

  const repository = repositoryOf(session);
  if (!repository) {
    throw new StewardError(`its worktree "${root}" is gone, and its repository cannot be found`, {
      fix: "If the repository is on another disk, connect it.",
    });
  }
  const { primary, commonDir } = repository;
  if (listLinkedWorktrees(commonDir).some((other) => pathKey(other.root) === pathKey(root))) {
    throw new StewardError(
      `its folder "${root}" is gone, but git still has the worktree on record`,
      {
        fix: `If the folder is not coming back, have git forget it: ${
          shellCommand("git", "-C", primary, "worktree", "remove", root)
        }`,
      },
    );
  }
  const [config, refs] = await Promise.all([readConfig(primary), readRefs(primary)]);
  const remote = listRemotes(config)[0]?.name;
  const usual = findDefaultBranch(refs, config, remote);
  const names = [session.summary?.branch, ...session.branches].flatMap((name) =>
    name && name !== usual ? name : []
  );
  const here = names.find((name) => refs.has(`refs/heads/${name}`));
  if (here) return { how: "branch", root, primary, branch: here };

  const fetched = names.find((name) => refs.has(`refs/remotes/${remote}/${name}`));
  const start = fetched ?? usual;
  const from = start === undefined ? "HEAD" : remote === undefined ? start : `${remote}/${start}`;
  return {
    how: "branch",
    root,
    primary,
    branch: fetched ?? names[0] ?? `resume-${shortId(session.id).replace(" ", "-")}`,
    from,
  };
}

/** What reviving will do, as a sentence less its stop. */
export function describeRevival(revival: Revival, home: string): string {
  const path = abbreviateHome(revival.root, home);
  if (revival.how === "restore") return `Restore the parked worktree ${path}`;
  const { branch, from } = revival;
  return from === undefined
    ? `Make the worktree ${path} again, from its branch ${branch}`
    : `Make the worktree ${path} again, and its deleted branch ${branch} anew from ${from}`;
}

/** What reviving may write, besides Steward's own folder. Git makes a worktree by itself. */
export function revivalGrants(places: Places, revival: Revival): string[] {
  if (revival.how === "branch") return [];
  return [
    ...grantsForInterrupted(places),
    ...restoreGrants(planRestore(places, revival.park, undefined)),
  ];
}

/** Gives what is not as it was, each as a sentence. */
export async function revive(places: Places, revival: Revival): Promise<string[]> {
  if (revival.how === "restore") {
    const { notes, rebuildable } = await applyRestore(
      places,
      planRestore(places, revival.park, undefined),
    );
    return [
      ...notes,
      ...rebuildable.length > 0 ? [`To install or build again: ${listSome(rebuildable)}`] : [],
    ];
  }
  const { root, primary, branch, from } = revival;
  // Only the branch's own copy on the remote is fit to be its upstream.
  const tracks = from?.endsWith(`/${branch}`) ? "--track" : "--no-track";
  await writeGit(primary, "worktree add", {
    flags: from === undefined ? [] : [tracks, `-b${branch}`],
    names: [root, from ?? branch],
  });
  return [];
}
