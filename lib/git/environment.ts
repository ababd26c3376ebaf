/** How every git process is started, whether it reads or writes. */

import { dropEnv } from "../base/env.ts";
import { StewardError } from "../base/errors.ts";
import { dirname } from "../base/files/quick_path.ts";
import { isOwnGitDirectory } from "./checkout.ts";

// Inherited from a git hook or an alias, these would point every call at some other repository,
// change how its output reads, or have it write a trace.
const REDIRECTING = new RegExp(
  "^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|" +
    "NAMESPACE|PREFIX|CONFIG|GRAFT_FILE|SHALLOW_FILE|QUARANTINE_PATH|DIFF_OPTS|EXTERNAL_DIFF|" +
    "\\w+_PATHSPECS|TRACE\\w*)$",
);

let cleaned = false;

/** The variables for a git process that starts in `root`, and never asks for a credential. */
export function gitEnvironment(root: string): Record<string, string> {
  if (!cleaned) dropEnv(REDIRECTING);
  cleaned = true;
  return {
    // A folder that has lost its `.git` must not be answered for by the repository around it.
    GIT_CEILING_DIRECTORIES: dirname(root),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    GCM_INTERACTIVE: "never",
    // With no program to ask through, ssh gives up where it would have prompted.
    SSH_ASKPASS: "",
    SSH_ASKPASS_REQUIRE: "force",
  };
}

/** The arguments of one git call. Only `flags` is trusted: the rest may be anybody's text. */
export interface GitArguments {
  /** Written in the source. A value goes in the same word: `--since=${time}`. */
  flags?: readonly string[];
  /** Revisions, refs, remotes and the like. One that could pass as an option is refused. */
  names?: readonly string[];
  /** Paths from the root, taken literally. */
  paths?: readonly string[];
  /** Settings for this call alone. */
  config?: Readonly<Record<string, string>>;
}

/** The words after `git`, for a process that starts in `root`. */
export function gitCommandLine(root: string, call: string, args: GitArguments): string[] {
  const { flags = [], names = [], paths = [], config = {} } = args;
  const optionLike = names.find((name) => name.startsWith("-"));
  if (optionLike !== undefined) {
    throw new StewardError(`Cannot ask git about "${optionLike}": it would pass as an option`);
  }
  // `-c` splits at the first `=`, so a key that has one would set some other key.
  const oddKey = Object.keys(config).find((key) => key.includes("="));
  if (oddKey !== undefined) throw new StewardError(`Cannot override git's setting "${oddKey}"`);
  return [
    "--no-pager",
    // `--git-dir` would do too, but also switches off git's check of who owns the repository.
    ...isOwnGitDirectory(root) ? ["-c", "safe.bareRepository=all"] : [],
    // Hooks inherit this, and check-ignore rejects it, so it is given only where it matters.
    ...paths.length > 0 && call !== "check-ignore" ? ["--literal-pathspecs"] : [],
    ...Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${value}`]),
    ...call.split(" "),
    ...flags,
    ...names,
    ...paths.length > 0 ? ["--", ...paths] : [],
  ];
}
