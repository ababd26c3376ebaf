/** Where a branch comes from, and where it goes. */

import { type GitConfig, setting } from "./config.ts";
import { readGit } from "./read.ts";
import { parseRemoteUrl } from "./remote_url.ts";
import { listRemotes, networkSettings, type Remote } from "./remotes.ts";

/** The branch's upstream, such as `origin/main`, if it has one. */
export function upstreamOf(config: GitConfig, branch: string): string | undefined {
  const remote = setting(config, `branch.${branch}.remote`);
  const merge = setting(config, `branch.${branch}.merge`);
  return remote && merge && `${remote}/${merge.replace(/^refs\/heads\//, "")}`;
}

/** The remote that git would push the branch to, with the URL that it would push to. */
export function findPushRemote(config: GitConfig, branch: string | undefined): Remote | undefined {
  const remotes = listRemotes(config);
  const remote = [`branch.${branch}.pushremote`, "remote.pushdefault", `branch.${branch}.remote`]
    .map((key) => remotes.find(({ name }) => name === setting(config, key)))
    .find(Boolean) ?? remotes[0];
  const url = remote && setting(config, `remote.${remote.name}.pushurl`);
  return remote && url
    ? { ...remote, url, effectiveUrl: url, hosted: parseRemoteUrl(url) }
    : remote;
}

/** Asks a remote which its default branch is now. An empty repository has none. */
export async function askDefaultBranch(
  root: string,
  config: GitConfig,
  remote: string,
): Promise<string | undefined> {
  const { stdout } = await readGit(root, "ls-remote", {
    flags: ["--symref"],
    names: [remote, "HEAD"],
    ...networkSettings(config),
  });
  return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(stdout)?.[1];
}
