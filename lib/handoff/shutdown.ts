/** Shutdown handoffs: `<config>/handoffs/<repo>/<timestamp>-<agent>.md`. */

import type { Checkout } from "../git/checkout.ts";
import type { Remote } from "../git/remotes.ts";
import { fileStamp, SECOND } from "../system/clock.ts";
import { listNames } from "../system/files.ts";
import { pathKey, realPath } from "../system/paths.ts";
import type { Places } from "../system/places.ts";
import { createFile, refuseLinksBelow } from "../system/write.ts";
import { isLocalUrl } from "../git/remote_url.ts";
import { basename, join, resolve } from "../system/quick_path.ts";
import { redactUrls } from "../system/text.ts";
import type { Listing, Stamp } from "./model.ts";
import { readHandoffs, timeInName } from "./read.ts";
import { withStamp } from "./stamp.ts";

/** A repository, as all of its clones know it. */
export interface RepositoryIdentity {
  /** Its name, safe as a file name. Other repositories may have the same. */
  repo: string;
  /** `host/owner/name`, or a local remote's path. Never holds a credential. */
  remote?: string;
  /** The primary checkout, which tells apart repositories that have no remote. */
  primary: string;
}

/** Names a repository after its main remote, else its folder. */
export function identifyRepository(
  { primary }: Pick<Checkout, "primary">,
  [main]: readonly Remote[],
): RepositoryIdentity {
  const remote = main && spellRemote(main, primary);
  const name = basename(main?.hosted?.name ?? remote?.replace(/[\\/]\.git$/, "") ?? primary);
  return { repo: safeName(name.replace(/\.git$/, "")), remote, primary };
}

function spellRemote({ hosted, url }: Remote, primary: string): string {
  if (hosted) return `${hosted.host}/${hosted.owner}/${hosted.name}`.toLowerCase();
  if (isLocalUrl(url)) return realPath(resolve(primary, url.replace(/^file:\/\//i, "")));
  return redactUrls(url).replace(/[?#].*/s, "");
}

/** A name that is one file's on every system, and that a grant can name. */
export function safeName(name: string): string {
  const safe = [...name.normalize("NFC").replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-")].slice(0, 60)
    .join("").replace(/^[.-]+|[.-]+$/g, "");
  return safe.replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "$1_") || "unnamed";
}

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
  const folder = shutdownFolder(places, stamp);
  refuseLinksBelow(places.config, folder);
  const worktree = basename(stamp.worktreePath);
  const content = withStamp(text, { kind: "shutdown", writtenAt: now, worktree, ...stamp });
  for (let time = now;; time += SECOND) {
    const path = join(folder, `${fileStamp(time)}-${safeName(stamp.agent)}.md`);
    if (createFile(path, content)) return path;
  }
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
