/** Bringing back the worktree of a session that is to be resumed. */

import { readConfig } from "../../git/config.ts";
import { findDefaultBranch, readRefs } from "../../git/refs.ts";
import { listRemotes } from "../../git/remote/remotes.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { writeGit } from "../../git/write.ts";
import { applyAction, grantsOf, planAction, type RecoverAction } from "../recover/action.ts";
import { findSource } from "../recover/source.ts";
import { shortId } from "../../model/session/names.ts";
import { repositoryOf, type Session, worktreeOf } from "../../model/session/session.ts";
import { listSnapshots } from "../../store/snapshots/records.ts";
import { parkedWorktrees } from "../../store/parks/lookup.ts";
import { StewardError } from "../../base/errors.ts";
import { abbreviateHome, pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { shellCommand } from "../../base/text/escape.ts";

/** How a worktree that is gone, or cut off from its repository, comes back. It must survive JSON. */
export type Revival =
  & { root: string }
  & (
    | { how: "restore" | "recover"; grants: string[] }
    | { how: "repair"; primary: string }
    | { how: "branch"; primary: string; branch: string; from?: string }
  );

/** Undefined unless the session's worktree needs to be told where its repository has moved. */
export function planRepair(session: Session): Revival | undefined {
  const [worktree, primary] = [worktreeOf(session), repositoryOf(session)?.primary];
  return worktree?.state === "leftover" && worktree.isUnlinked && primary
    ? { how: "repair", root: worktree.root, primary }
    : undefined;
}

/** Prefers what keeps the most: a park or a snapshot, and failing those the branch. Read-only. */
export async function planRevival(
  places: Places,
  session: Session,
  root: string,
): Promise<Revival> {
  const saved = await findSaved(places, root);
  if (saved) {
    return {
      how: saved.kind === "park" ? "restore" : "recover",
      root,
      grants: grantsOf(places, saved),
    };
  }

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

/** What `steward recover` would do for the worktree, if it has anything of it. */
async function findSaved(places: Places, root: string): Promise<RecoverAction | undefined> {
  const park = parkedWorktrees(places).get(pathKey(root));
  const source = listSnapshots(places, root).length > 0
    ? await findSource(places, root)
    : park && { kind: "park", park } as const;
  if (!source) return undefined;
  const action = await planAction(places, source, { now: Date.now() });
  return action.kind === "nothing" ? undefined : action;
}

/** What reviving will do, as a sentence less its stop. */
export function describeRevival(revival: Revival, home: string): string {
  const path = abbreviateHome(revival.root, home);
  if (revival.how === "repair") {
    return `Run git worktree repair for ${path}, whose project has moved`;
  }
  if (revival.how !== "branch") {
    return revival.how === "restore"
      ? `Restore the parked worktree ${path}`
      : `Recover ${path}, which was removed, from its last snapshot`;
  }
  const { branch, from } = revival;
  return from === undefined
    ? `Make the worktree ${path} again, from its branch ${branch}`
    : `Make the worktree ${path} again, and its deleted branch ${branch} anew from ${from}`;
}

/** Gives what is not as it was, each as a sentence. */
export async function revive(places: Places, revival: Revival): Promise<string[]> {
  if (revival.how === "repair") {
    await writeGit(revival.primary, "worktree repair", { names: [revival.root] });
    return [];
  }
  if (revival.how !== "branch") {
    const action = await findSaved(places, revival.root);
    if (!action) throw new StewardError("its saved copy has gone meanwhile", { fix: "Try again." });
    const { skipped, neverSaved } = await applyAction(places, action);
    return [
      ...[...skipped, ...neverSaved].map(({ path, reason }) =>
        path === "." ? reason : `Not back: ${path} (${reason})`
      ),
      "Dependencies and build output were not saved: install or build them again.",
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
