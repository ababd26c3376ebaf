/** Where a repository's issues and pull requests are. */

import { type GitConfig, setting } from "../../../git/config.ts";
import { listRemotes, type Remote } from "../../../git/remote/remotes.ts";
import { githubName, NotLoggedInError } from "./gh.ts";
import { addDetails, type DetailedPullRequest } from "./pull_request_details.ts";
import { listPullRequests } from "./pull_requests.ts";
import { MissingProgramError } from "../../../base/process/run.ts";

/** A repository on GitHub. */
export interface Forge {
  remote: Remote;
  /** As `githubName` spells it. */
  repository: string;
}

/** The repository that gh would choose: the one set as its default, `upstream`, or the main one. */
export function findForge(config: GitConfig): Forge | undefined {
  const forges = listRemotes(config).flatMap((remote) => {
    const repository = githubName(remote.hosted);
    return repository ? { remote, repository } : [];
  });
  return forges.find(({ remote }) =>
    setting(config, `remote.${remote.name}.gh-resolved`) === "base"
  ) ??
    forges.find(({ remote }) => remote.name === "upstream") ?? forges[0];
}

/** Why there is no gh to ask, if that is what an error says. Any other is a failure. */
export function whyNoGh(error: unknown): string | undefined {
  if (error instanceof MissingProgramError) return "gh is not installed";
  return error instanceof NotLoggedInError ? error.message : undefined;
}

/** The open pull request from `owner`'s branch of that name, else the latest. */
export async function findPullRequest(
  { repository }: Forge,
  branch: string,
  owner: string | undefined,
): Promise<DetailedPullRequest | undefined> {
  const listed = await listPullRequests(repository, { state: "all", limit: 100, head: branch });
  const own = listed.filter(({ headOwner }) => !owner || headOwner === owner.toLowerCase());
  const found = own.find(({ state }) => state === "OPEN") ?? own[0];
  return found && await addDetails(found);
}

/** `open`, `merged`, `closed`, or `set to merge itself`. */
export function describeState({ state, mergesItself }: DetailedPullRequest): string {
  return state === "OPEN" && mergesItself ? "set to merge itself" : state.toLowerCase();
}
