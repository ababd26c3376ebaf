/** Having gh change things. No read-only command may import this. */

import { run } from "../../../base/process/run.ts";
import { GH_RUN_OPTIONS, type GhArguments, ghCommandLine } from "./gh.ts";

async function writeGh(call: string, args: GhArguments, input?: string): Promise<void> {
  await run("gh", ghCommandLine(call, args), { ...GH_RUN_OPTIONS, input, label: `gh ${call}` });
}

export function commentOnIssue(repository: string, number: number, body: string): Promise<void> {
  const options = { repo: repository, "body-file": "-" };
  return writeGh("issue comment", { number, options }, body);
}

export function closeIssue(repository: string, number: number): Promise<void> {
  return writeGh("issue close", { number, options: { repo: repository, reason: "completed" } });
}
