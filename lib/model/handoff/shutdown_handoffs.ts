/** Shutdown handoffs: `<config>/handoffs/<repo>/<timestamp>-<agent>.md`. */

import { fileStamp, SECOND } from "../../base/clock.ts";
import { listNames } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { basename, join } from "../../base/files/quick_path.ts";
import { type RepositoryIdentity, safeName } from "../worktree/repository.ts";
import type { Listing, Stamp } from "./model.ts";
import { readHandoffs, timeInName } from "./read.ts";
import { withStamp } from "./stamp.ts";
import { createHandoff } from "./write.ts";

/** Where a repository's shutdown handoffs are, with those of any other of the same name. */
export function shutdownFolder(places: Places, { repo }: Pick<RepositoryIdentity, "repo">): string {
  return join(places.handoffs, safeName(repo));
}

/** What a shutdown handoff is stamped with. */
export type ShutdownStamp =
  & RepositoryIdentity
  & { agent: string; worktreePath: string }
  & Pick<Stamp, "branch" | "head" | "pullRequest" | "issues" | "sessionId" | "startedAt">;

/** Writes the text with its stamp, and gives the path. It never overwrites. */
export function writeShutdownHandoff(
  places: Places,
  text: string,
  stamp: ShutdownStamp,
  now: number,
): string {
  const worktree = basename(stamp.worktreePath);
  const content = withStamp(text, { kind: "shutdown", writtenAt: now, worktree, ...stamp });
  return createHandoff({
    base: places.config,
    folder: shutdownFolder(places, stamp),
    nameFor: (attempt) => `${fileStamp(now + attempt * SECOND)}-${safeName(stamp.agent)}.md`,
  }, content);
}

/** This repository's shutdown handoffs, newest first. It opens no more files than it must. */
export function listShutdownHandoffs(
  places: Places,
  repository: RepositoryIdentity,
  { since = 0, limit }: { since?: number; limit?: number } = {},
): Listing {
  const folder = shutdownFolder(places, repository);
  function* recentPaths(): Generator<string> {
    for (const name of listNames(folder).reverse()) {
      const time = name.endsWith(".md") ? timeInName(name) : undefined;
      if (time === undefined) continue;
      if (time < since) return;
      yield join(folder, name);
    }
  }
  return readHandoffs(recentPaths(), {
    limit,
    keep: ({ remote, primary }) =>
      (remote !== undefined && remote === repository.remote) ||
      (primary !== undefined && pathKey(primary) === pathKey(repository.primary)),
  });
}
