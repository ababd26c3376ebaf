/** The worktrees that no session has on record. Each stands for a session of its own. */

import { join } from "node:path";
import { DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import { activityFiles, listLinkedWorktrees } from "../../git/worktrees.ts";
import { latest } from "../../base/clock.ts";
import { exists, listFolder, modifiedAt } from "../../base/files/read.ts";
import { isWithin, pathKey, realPath } from "../../base/files/paths.ts";
import { type Probe, probeSync } from "../../base/probe.ts";
import { worktreesFolders } from "../worktree/conventions.ts";
import { type CheckoutMove, followMoves } from "../worktree/moves.ts";
import { worktreeName } from "../worktree/name.ts";
import { findSite, type Site, worktreeAt } from "../worktree/site.ts";
import { checkoutRootOf, type Session, worktreeOf } from "./session.ts";

export function unclaimedWorktrees(
  repositories: readonly RepositoryPaths[],
  gone: readonly string[],
  sessions: readonly Session[],
  moves: readonly CheckoutMove[],
): Session[] {
  const claimed = new Set(
    sessions.map((session) => pathKey(worktreeOf(session)?.root ?? session.folders[0] ?? "")),
  );
  const distinct = new Map(repositories.map((one) => [pathKey(one.commonDir), one]));
  const onRecord = [...distinct.values()].flatMap((repository) => {
    const found = probeSync(() => worktreeFolders(repository, moves));
    if (!found.ok) return [worktreeSession(join(repository.commonDir, "worktrees"), found)];
    return found.value.flatMap(({ root, gitDir }) => {
      if (claimed.has(pathKey(root))) return [];
      claimed.add(pathKey(root));
      const site = probeSync(() => ({ worktree: worktreeAt(root), repository }));
      const touched = gitDir ? [...activityFiles(gitDir), root] : [root];
      const times = probeSync(() => latest(touched.map(modifiedAt)));
      return worktreeSession(root, site, times.ok ? times.value : undefined);
    });
  });
  for (const session of sessions) claimed.add(pathKey(checkoutRootOf(session) ?? ""));
  const others = [...new Set(gone)].filter((root) => !claimed.has(pathKey(root)))
    .map((root) =>
      worktreeSession(root, probeSync(() => findSite({ worktreePath: root, cwd: root })))
    );
  return [...onRecord, ...others];
}

/** Those that git has on record, and the folders where Claude Code puts them that it has not. */
function worktreeFolders(
  repository: RepositoryPaths,
  moves: readonly CheckoutMove[],
): { root: string; gitDir?: string }[] {
  const registered = listLinkedWorktrees(repository.commonDir).map((one) =>
    exists(one.root) ? one : { ...one, root: followMoves(moves, one.root) }
  );
  const others = worktreesFolders(repository.primary).flatMap((managed) =>
    listFolder(managed).filter(({ isDirectory }) => isDirectory)
      .map(({ name }) => ({ root: realPath(join(managed, name)) }))
  )
    .filter(({ root }) => !registered.some((known) => isWithin(root, known.root)))
    .filter(({ root }) => listFolder(root).some(({ name }) => name !== ".DS_Store"));
  return [...registered, ...others];
}

function worktreeSession(root: string, site: Probe<Site>, recordedAt?: number): Session {
  return {
    id: `worktree:${root}`,
    agent: DEFAULT_AGENT.name,
    source: "worktree",
    title: worktreeName(root),
    cwd: root,
    originCwd: undefined,
    site,
    folders: [root],
    branches: [],
    records: [],
    transcriptIds: [],
    transcripts: [],
    client: undefined,
    pullRequests: [],
    recordedAt,
    lastActiveAt: recordedAt,
  };
}
