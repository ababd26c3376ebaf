import { parseJsonAs, v } from "../../../base/records/schema.ts";
import { readGh } from "./gh.ts";
import type { Issue } from "../../../interfaces/forge.ts";

const Viewed = v.object({
  url: v.string(),
  state: v.string(),
  stateReason: v.nullish(v.string()),
  comments: v.nullish(v.array(v.object({ body: v.string() }))),
});

/** Looks up an issue, or gives undefined if the number stands for nothing. */
export async function viewIssue(repository: string, number: number): Promise<Issue | undefined> {
  const options = { repo: repository, json: Object.keys(Viewed.entries).join(",") };
  const answer = await readGh("issue view", { number, options }).catch((error: unknown) => {
    // gh has one exit code for every failure.
    if (!/could not resolve to an issue/i.test(String(error))) throw error;
  });
  if (answer === undefined) return undefined;
  const viewed = parseJsonAs(Viewed, answer, "gh's answer");
  return { state: stateOf(viewed), comments: (viewed.comments ?? []).map(({ body }) => body) };
}

function stateOf({ url, state, stateReason }: v.InferOutput<typeof Viewed>): Issue["state"] {
  if (/\/pull\/\d+$/.test(url)) return "pull request";
  if (state !== "OPEN") return "closed";
  return stateReason === "REOPENED" ? "reopened" : "open";
}
