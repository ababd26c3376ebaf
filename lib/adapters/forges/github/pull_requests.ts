import { parseTime } from "../../../base/clock.ts";
import { parseJsonAs, v } from "../../../base/records/schema.ts";
import { readGh } from "./gh.ts";
import type { PullRequest, PullRequestFilter } from "../../../interfaces/forge.ts";

const Listed = v.object({
  number: v.number(),
  state: v.picklist(["OPEN", "MERGED", "CLOSED"]),
  title: v.string(),
  url: v.string(),
  headRefName: v.string(),
  headRefOid: v.pipe(v.string(), v.regex(/^[0-9a-f]*$/)),
  headRepositoryOwner: v.nullish(v.object({ login: v.nullish(v.string()) })),
  baseRefName: v.string(),
  closedAt: v.nullish(v.string()),
});

const FIELDS = Object.keys(Listed.entries).join(",");

function toPullRequest(repository: string, listed: v.InferOutput<typeof Listed>): PullRequest {
  return {
    repository,
    number: listed.number,
    state: listed.state,
    title: listed.title,
    url: listed.url,
    headBranch: listed.headRefName,
    headCommit: listed.headRefOid,
    headOwner: listed.headRepositoryOwner?.login?.toLowerCase() || undefined,
    baseBranch: listed.baseRefName,
    closedAt: listed.state === "OPEN" ? undefined : parseTime(listed.closedAt),
  };
}

/** Lists a repository's pull requests, newest first. */
export async function listPullRequests(
  repository: string,
  { state, limit, head }: PullRequestFilter,
): Promise<PullRequest[]> {
  const options = { repo: repository, state, limit, json: FIELDS, ...head ? { head } : {} };
  const listed = parseJsonAs(v.array(Listed), await readGh("pr list", { options }), "gh's answer");
  return listed.map((one) => toPullRequest(repository, one));
}

/** Looks up one pull request. */
export async function viewPullRequest(repository: string, number: number): Promise<PullRequest> {
  const answer = await readGh("pr view", { number, options: { repo: repository, json: FIELDS } });
  return toPullRequest(repository, parseJsonAs(Listed, answer, "gh's answer"));
}

const Commits = v.object({ commits: v.array(v.object({ oid: v.string() })) });

/** The ids of a pull request's first hundred commits. */
export async function listPullRequestCommits(
  { repository, number }: PullRequest,
): Promise<string[]> {
  const answer = await readGh("pr view", {
    number,
    options: { repo: repository, json: "commits" },
  });
  return parseJsonAs(Commits, answer, "gh's answer").commits.map(({ oid }) => oid);
}
