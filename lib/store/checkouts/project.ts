/** Knowing a project by its history and its remotes, whatever folder it is in. */

import { quickHash } from "../../base/files/hash.ts";
import { type GitConfig, readConfig, setting } from "../../git/config.ts";
import { outputLines, readGit } from "../../git/read.ts";
import { listRemotes } from "../../git/remote/remotes.ts";
import { parseRemoteUrl } from "../../git/remote/url.ts";
import type { ObjectFormat } from "../files/checksum.ts";

/** What all the clones of a repository have in common. */
export interface Project {
  /** Names its repository in the store. */
  id: string;
  format: ObjectFormat;
  /** The oldest commit. Absent until there is one. */
  firstCommit?: string;
  /** Each remote's URL, the main one first, with no password or token. */
  remotes: [name: string, url: string][];
}

/** Asks the repository. With `known`, an earlier answer for it, its history is not walked again. */
export async function identifyProject(
  folder: string,
  { config, known }: { config?: GitConfig; known?: Project } = {},
): Promise<Project> {
  config ??= await readConfig(folder);
  const format = setting(config, "extensions.objectformat") === "sha256" ? "sha256" : "sha1";
  const remotes = listRemotes(config).map((
    { name, url },
  ): [string, string] => [name, withoutCredentials(url)]);
  const firstCommit = known?.firstCommit ?? await findFirstCommit(folder);
  return {
    id: firstCommit?.slice(0, 12) ?? `${format}-${quickHash(folder)}`,
    format,
    firstCommit,
    remotes,
  };
}

async function findFirstCommit(folder: string): Promise<string | undefined> {
  const { stdout } = await readGit(folder, "rev-list", {
    flags: ["--first-parent", "--max-parents=0", "--ignore-missing"],
    names: ["HEAD"],
  });
  return outputLines(stdout).at(-1);
}

function withoutCredentials(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@");
}

/**
 * Whether two repositories are clones of one project. Where both have remotes those decide, since
 * projects that began from one template share their first commit.
 */
export function isSameProject(a: Project, b: Project): boolean {
  if (a.format !== b.format) return false;
  const [ofA, ofB] = [remoteKeys(a), remoteKeys(b)];
  if (ofA.size > 0 && ofB.size > 0) return !ofA.isDisjointFrom(ofB);
  return a.firstCommit !== undefined && a.firstCommit === b.firstCommit;
}

/** Whether two are surely not clones of one project. Of some, too little is known to say. */
export function isOtherProject(a: Project, b: Project): boolean {
  return !isSameProject(a, b) && a.firstCommit !== undefined && b.firstCommit !== undefined &&
    a.firstCommit !== b.firstCommit;
}

/** The same for a repository's ssh and https addresses. */
function remoteKeys({ remotes }: Project): Set<string> {
  return new Set(remotes.map(([, url]) => {
    const hosted = parseRemoteUrl(url);
    return hosted ? `${hosted.host}/${hosted.owner}/${hosted.name}`.toLowerCase() : url;
  }));
}
