/**
 * Asking git. A grant to run git is a way round Deno's write grant, so a command that only reads
 * can reach git only through here, and only for the calls listed here.
 */

import { StewardError } from "../base/errors.ts";
import {
  type Finished,
  type Pipes,
  run,
  type RunOptions,
  runStreaming,
} from "../base/process/run.ts";
import { type GitArguments, gitCommandLine, gitEnvironment } from "./environment.ts";

const NO_HELPERS = ["--no-ext-diff", "--no-textconv", "--no-color"];

/** Each call that changes nothing, with the flags that keep it from starting other programs. */
const READ_ONLY_CALLS = {
  "branch --show-current": [],
  "cat-file": [],
  "check-ignore": [],
  "check-ref-format": [],
  "clean --dry-run": [],
  "config --list": [],
  "diff": NO_HELPERS,
  "diff-files": NO_HELPERS,
  "diff-index": NO_HELPERS,
  "diff-tree": NO_HELPERS,
  "for-each-ref": [],
  "hash-object": [],
  "log": [...NO_HELPERS, "--no-show-signature"],
  "ls-files": [],
  "ls-remote": [],
  "ls-tree": [],
  "merge-base": [],
  "pack-objects --stdout": [],
  "rev-list": [],
  "rev-parse": [],
  "status": [],
  "version": [],
  "worktree list": [],
} as const satisfies Record<string, readonly string[]>;

/** A git call that changes nothing. */
export type ReadOnlyCall = keyof typeof READ_ONLY_CALLS;

const WRITING_FLAG =
  /^(-w$|--no-dry|--output|--upload-pack|--exec|--filters|--textconv|--ext-diff)/;

const READ_ONLY_CONFIG = {
  "core.fsmonitor": "false",
  "core.quotePath": "false",
  // `git diff` rewrites the index even with optional locks off.
  "diff.autoRefreshIndex": "false",
};

/** Git's exit code when it cannot go on. */
export const FATAL = 128;

/** Options for {@linkcode readGit}. */
export type ReadGitOptions = GitArguments & Pick<RunOptions, "input" | "accept" | "env">;

/** Asks git a question in `root`: the top folder of a checkout, or a git directory. */
export async function readGit(
  root: string,
  call: ReadOnlyCall,
  options: ReadGitOptions = {},
): Promise<Finished> {
  return await run("git", ...prepareCall(root, call, options));
}

/** {@linkcode readGit} for an answer that is too large to hold. */
export async function streamGit<T>(
  root: string,
  call: ReadOnlyCall,
  options: Omit<ReadGitOptions, "input">,
  use: (pipes: Pipes) => Promise<T>,
): Promise<T> {
  return await runStreaming("git", ...prepareCall(root, call, options), use);
}

function prepareCall(
  root: string,
  call: ReadOnlyCall,
  options: ReadGitOptions,
): [args: string[], options: RunOptions] {
  const { flags = [], config } = options;
  if (!Object.hasOwn(READ_ONLY_CALLS, call) || flags.some((flag) => WRITING_FLAG.test(flag))) {
    throw new StewardError(`Cannot run git ${[call, ...flags].join(" ")}: it is not read-only`);
  }
  const network = call === "ls-remote";
  const args = gitCommandLine(root, call, {
    ...options,
    flags: [...READ_ONLY_CALLS[call], ...flags],
    config: { ...config, ...READ_ONLY_CONFIG },
  });
  const env = {
    ...gitEnvironment(root),
    ...options.env,
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    // A partial clone fetches what it lacks, even to read. Older git knows only the second way
    // of forbidding that.
    GIT_NO_LAZY_FETCH: "1",
    ...network ? {} : { GIT_ALLOW_PROTOCOL: "none" },
  };
  const { input, accept } = options;
  return [args, { cwd: root, env, input, accept, network, label: `git ${call}` }];
}

/** The fields of output made with `-z`. */
export function nulFields(output: string): string[] {
  return output === "" ? [] : output.replace(/\0$/, "").split("\0");
}

/** The lines of output that has no empty ones. */
export function outputLines(output: string): string[] {
  return output.split("\n").filter(Boolean);
}

/** The input for a call that reads one name or command from each line. */
export function inputLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}
