/** Having git change things. No read-only command may import this, and a test sees to it. */

import { type Finished, run, type RunOptions } from "../base/process/run.ts";
import { type GitArguments, gitCommandLine, gitEnvironment } from "./environment.ts";

/** Options for {@linkcode writeGit}. */
export type WriteOptions =
  & GitArguments
  & Pick<RunOptions, "input" | "accept" | "env" | "network" | "timeout">;

/** Runs a git call such as `commit` or `worktree add` in the top folder of a checkout. */
export async function writeGit(
  root: string,
  call: string,
  options: WriteOptions = {},
): Promise<Finished> {
  const env = { ...gitEnvironment(root), ...options.env };
  const args = gitCommandLine(root, call, options);
  return await run("git", args, { ...options, cwd: root, env, label: `git ${call}` });
}
