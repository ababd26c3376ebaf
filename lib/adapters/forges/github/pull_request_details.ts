import { parseJsonAs, v } from "../../../base/records/schema.ts";
import { readGh } from "./gh.ts";
import type { DetailedPullRequest, PullRequest } from "../../../interfaces/forge.ts";

const Details = v.object({
  body: v.string(),
  autoMergeRequest: v.nullish(v.object({})),
  commits: v.array(v.object({ messageHeadline: v.string(), messageBody: v.string() })),
});

export async function addDetails(pullRequest: PullRequest): Promise<DetailedPullRequest> {
  const options = { repo: pullRequest.repository, json: Object.keys(Details.entries).join(",") };
  const answer = await readGh("pr view", { number: pullRequest.number, options });
  const { body, autoMergeRequest, commits } = parseJsonAs(Details, answer, "gh's answer");
  // GitHub cuts a long headline short, and begins the body with the rest.
  const messages = commits.map(({ messageHeadline, messageBody }) =>
    `${messageHeadline}\n${messageBody}`.replace("…\n…", "")
  );
  return { ...pullRequest, body, mergesItself: Boolean(autoMergeRequest), messages };
}
