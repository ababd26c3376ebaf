/** Having git change things. No read-only command may import this, and a test sees to it. */

import { inputLines } from "./read.ts";
import { type Finished, run, type RunOptions, runStreaming } from "../base/process/run.ts";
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

/** {@linkcode writeGit} for an input that is too large to hold. Each piece may overwrite the last. */
export async function feedGit(
  root: string,
  call: string,
  args: GitArguments,
  input: Iterable<Uint8Array>,
): Promise<void> {
  const options = { cwd: root, env: gitEnvironment(root), label: `git ${call}` };
  await runStreaming(
    "git",
    gitCommandLine(root, call, args),
    options,
    async ({ stdin, stdout }) => {
      for (const piece of input) await stdin.write(piece.slice());
      await stdin.close();
      await new Response(stdout).text();
    },
  );
}

/** Applies lines of `git update-ref --stdin` as one transaction, and sees it onto the disk. */
export async function updateRefs(root: string, lines: readonly string[]): Promise<void> {
  if (lines.length === 0) return;
  const input = inputLines(lines);
  await writeGit(root, "update-ref", {
    flags: ["--stdin"],
    input,
    config: { "core.fsync": "all" },
  });
}

/** Settings under which no hook runs. One such as post-checkout might write over what is coming back. */
export const NO_HOOKS = { "core.hooksPath": "/dev/null" };
