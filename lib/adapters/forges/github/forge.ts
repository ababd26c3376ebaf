/** GitHub, asked through gh. */

import { askMergeBase } from "./compare.ts";
import { viewIssue } from "./issues.ts";
import { listMergedSince } from "./merged.ts";
import { asText, parseObject } from "../../../base/json.ts";
import { type GitConfig, setting } from "../../../git/config.ts";
import { listRemotes } from "../../../git/remote/remotes.ts";
import { GITHUB_HOST, githubName, NotLoggedInError, readGh } from "./gh.ts";
import { addDetails } from "./pull_request_details.ts";
import { listPullRequestCommits, listPullRequests, viewPullRequest } from "./pull_requests.ts";
import { MissingProgramError } from "../../../base/process/run.ts";
import type { DetailedPullRequest, Forge, ForgeRepository } from "../../../interfaces/forge.ts";

export const GITHUB: Forge = {
  defaultHost: GITHUB_HOST,
  repositoryName: githubName,
  findRepository,
  listPullRequests,
  viewPullRequest,
  findPullRequest,
  listPullRequestCommits,
  listMergedSince,
  mergeBase: askMergeBase,
  viewIssue,
  readAccount: async () => asText(parseObject(await readGh("api user"))?.login),
  readClientVersion: () => readGh("--version"),
  whyUnavailable,
};

/** The repository that gh would choose: the one set as its default, `upstream`, or the main one. */
function findRepository(config: GitConfig): ForgeRepository | undefined {
  const hosted = listRemotes(config).flatMap((remote) => {
    const repository = githubName(remote.hosted);
    return repository ? { remote, repository } : [];
  });
  return hosted.find(({ remote }) =>
    setting(config, `remote.${remote.name}.gh-resolved`) === "base"
  ) ??
    hosted.find(({ remote }) => remote.name === "upstream") ?? hosted[0];
}

function whyUnavailable(error: unknown): string | undefined {
  if (error instanceof MissingProgramError) return "gh is not installed";
  return error instanceof NotLoggedInError ? error.message : undefined;
}

async function findPullRequest(
  { repository }: ForgeRepository,
  branch: string,
  owner: string | undefined,
): Promise<DetailedPullRequest | undefined> {
  const listed = await listPullRequests(repository, { state: "all", limit: 100, head: branch });
  const own = listed.filter(({ headOwner }) => !owner || headOwner === owner.toLowerCase());
  const found = own.find(({ state }) => state === "OPEN") ?? own[0];
  return found && await addDetails(found);
}
