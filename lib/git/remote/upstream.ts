/** Where a branch comes from, and where it goes. */

import { redactUrls } from "../../base/text/escape.ts";
import { type GitConfig, setting } from "../config.ts";
import { readGit } from "../read.ts";
import { parseRemoteUrl } from "./url.ts";
import { listRemotes, networkSettings, type Remote } from "./remotes.ts";

/** What `branch.<name>.remote` is for a branch that follows a local one. */
const LOCAL = ".";

/** Where a branch is pushed. */
export interface PushDestination {
  /** What git is given: a remote's name, or a URL, which must never be shown. */
  name: string;
  /** What the user is shown. */
  label: string;
  /** Whether it is one of the repository's remotes. `gh pr checkout` gives a fork as a bare URL. */
  configured: boolean;
  /** Each repository that a push writes to, under a `name` by which git can ask it. */
  targets: Remote[];
  /** The branch's name there. */
  branch: string | undefined;
}

/** The branch's upstream, such as `origin/main`, if it has one. */
export function upstreamOf(config: GitConfig, branch: string): string | undefined {
  const remote = setting(config, `branch.${branch}.remote`);
  const merge = setting(config, `branch.${branch}.merge`);
  return remote && merge && `${remote}/${merge.replace(/^refs\/heads\//, "")}`;
}

/** The remote that git would push the branch to, else the main one. */
export function findDestination(
  config: GitConfig,
  branch: string | undefined,
): PushDestination | undefined {
  const own = (key: string): string | undefined =>
    branch && setting(config, `branch.${branch}.${key}`);
  const remotes = listRemotes(config);
  const name = [own("pushremote"), setting(config, "remote.pushdefault"), own("remote")]
    .find((each) => each && each !== LOCAL) ?? remotes[0]?.name;
  if (name === undefined) return undefined;
  const remote = remotes.find((each) => each.name === name);
  if (remote) {
    return { name, label: name, configured: true, targets: targetsOf(config, remote), branch };
  }
  const target = remoteAt(name);
  // A pull request's branch may have been given another name here.
  const followed = own("remote") === name && /^refs\/heads\/(.+)/.exec(own("merge") ?? "")?.[1];
  const label = addressOf(target);
  return { name, label, configured: false, targets: [target], branch: followed || branch };
}

function targetsOf(config: GitConfig, remote: Remote): Remote[] {
  const [pushUrls, urls = []] = ["pushurl", "url"]
    .map((key) => config.get(`remote.${remote.name}.${key}`));
  // Another way into the same repository, such as ssh for https, shares its tracking refs.
  return (pushUrls ?? urls).map(remoteAt).map((target) =>
    target.url === remote.url || addressOf(target) === addressOf(remote) ? remote : target
  );
}

function remoteAt(url: string): Remote {
  return { name: url, url, effectiveUrl: url, hosted: parseRemoteUrl(url) };
}

/** Which repository a remote is, with no credential. */
export function addressOf({ url, hosted }: Remote): string {
  return hosted
    ? `${hosted.host}/${hosted.owner}/${hosted.name}`
    : redactUrls(url).replace(/\?.*/s, "");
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
