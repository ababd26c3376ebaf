/** Which repository a folder belongs to, and its other clones. */

import type { Checkout } from "../../git/checkout.ts";
import { type GitConfig, readConfig } from "../../git/config.ts";
import { listRemotes, type Remote } from "../../git/remote/remotes.ts";
import { isLocalUrl } from "../../git/remote/url.ts";
import { listNames } from "../../base/files/read.ts";
import { realPath } from "../../base/files/paths.ts";
import { basename, dirname, join, resolve } from "../../base/files/quick_path.ts";
import { redactUrls } from "../../base/text/escape.ts";
import type { WorktreeFolders } from "./location.ts";

/** A clone in a workspace, as in `app-w1-c2`: its stem, its workspace and its own number. */
export const CLONE_NAME = /^(.*w(\d+))-c(\d+)$/is;

/** A repository, as all of its clones know it. */
export interface RepositoryIdentity {
  /** Its name, safe as a file name. Other repositories may have the same. */
  repo: string;
  /** `host/owner/name`, or a local remote's path. Never holds a credential. */
  remote?: string;
  /** The primary checkout, which tells apart repositories that have no remote. */
  primary: string;
}

/** A checkout and its settings. */
export interface ConfiguredCheckout {
  checkout: Checkout;
  config: GitConfig;
}

/** A repository as it is seen from one folder. */
export interface LocalRepository extends RepositoryIdentity {
  /** Undefined outside git, in a leftover folder and in a bare repository. */
  git: ConfiguredCheckout | undefined;
}

/** Starts one git process at most. */
export async function readRepository(location: WorktreeFolders): Promise<LocalRepository> {
  const { root, primary, checkout } = location;
  // A leftover folder is named after the repository around it, which can use its handoff.
  const isInGit = checkout !== undefined || primary !== root;
  const config: GitConfig = isInGit ? await readConfig(checkout?.root ?? primary) : new Map();
  return {
    ...identifyRepository(location, listRemotes(config)),
    git: checkout && hasFiles(checkout) ? { checkout, config } : undefined,
  };
}

/** Undefined for a bare repository, which has no working tree. */
export function hasFiles({ root, gitDir }: Checkout): boolean {
  return root !== gitDir;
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

/** The folder that holds a `wN-cM` clone and its siblings. */
export function workspaceOf({ primary }: RepositoryIdentity): string | undefined {
  return CLONE_NAME.test(basename(primary)) ? dirname(primary) : undefined;
}

/** The workspace's other clones: those whose names differ from this one's only in `cM`. */
export function listOtherClones({ primary }: RepositoryIdentity): string[] {
  const stemOf = (name: string): string | undefined => CLONE_NAME.exec(name)?.[1]?.toLowerCase();
  const stem = stemOf(basename(primary));
  if (stem === undefined) return [];
  return listNames(dirname(primary))
    .filter((name) => stemOf(name) === stem && name !== basename(primary))
    .map((name) => realPath(join(dirname(primary), name)));
}
