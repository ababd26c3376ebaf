import { parseJsonAs, v } from "../../../base/records/schema.ts";
import { readGh } from "./gh.ts";

const Compared = v.object({ merge_base_commit: v.object({ sha: v.string() }) });

/** The newest commit that two commits on GitHub share. Neither need have been fetched. */
export async function askMergeBase(repository: string, a: string, b: string): Promise<string> {
  const [hostname = "", owner, name] = repository.split("/");
  // Only the first page carries the whole diff.
  const route = `repos/${owner}/${name}/compare/${a}...${b}?per_page=1&page=2` as const;
  const answer = await readGh("api", { route, options: { hostname } });
  return parseJsonAs(Compared, answer, "gh's answer").merge_base_commit.sha;
}
