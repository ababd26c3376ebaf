import { parseTime } from "../../../base/clock.ts";
import { StewardError } from "../../../base/errors.ts";
import { parseJsonAs, v } from "../../../base/records/schema.ts";
import { readGh } from "./gh.ts";
import type { MergedPullRequest } from "../../../interfaces/forge.ts";

const Listed = v.object({
  number: v.number(),
  title: v.string(),
  url: v.string(),
  headRefName: v.string(),
  mergedAt: v.string(),
});

// gh stops at its limit without saying so, and GitHub's search stops at the last of these.
const LIMITS = [100, 300, 1000];

/** Every pull request of the user's that was merged into a repository since a time. */
export async function listMergedSince(
  repository: string,
  since: number,
): Promise<MergedPullRequest[]> {
  const search = `merged:>=${new Date(since).toISOString().replace(/\.\d+/, "")}`;
  const json = Object.keys(Listed.entries).join(",");
  for (const limit of LIMITS) {
    const options = { repo: repository, state: "merged", author: "@me", search, limit, json };
    const listed = parseJsonAs(
      v.array(Listed),
      await readGh("pr list", { options }),
      "gh's answer",
    );
    if (listed.length >= limit) continue;
    return listed
      .map(({ headRefName, mergedAt, ...rest }) => ({
        ...rest,
        headBranch: headRefName,
        mergedAt: parseTime(mergedAt) ?? since,
      }))
      .filter(({ mergedAt }) => mergedAt >= since);
  }
  throw new StewardError(`Cannot list merged pull requests: there are ${LIMITS.at(-1)} or more`);
}
