import { join } from "../base/files/quick_path.ts";
import { StewardError } from "../base/errors.ts";
import { exists, lstat } from "../base/files/read.ts";
import { type GitConfig, withoutFilters } from "./config.ts";
import { nulFields, readGit } from "./read.ts";

/** A path that differs from HEAD. Paths are from the root, with `/` on every system. */
export interface ChangedPath {
  path: string;
  /** Git's two letters: index against HEAD, then file against index. `.` is no change. */
  code: string;
  /** The blob in the index. Unmerged and untracked paths have none. */
  indexed?: string;
  /** Its mode there, such as `100755`. */
  indexedMode?: string;
}

/** What `git status` says. A path that ends in `/` is a whole folder. */
export interface Status {
  /** Undefined on an unborn branch. */
  head: string | undefined;
  /** Undefined on a detached HEAD. */
  branch: string | undefined;
  changed: ChangedPath[];
  /** Every untracked file. A folder here is a repository of its own. */
  untracked: string[];
  /** What matches an ignore rule. Git does not look inside such a folder. */
  ignored: string[];
}

/**
 * Reads a checkout's status, whatever its settings would hide. A submodule shows only if it is on
 * another commit. For what index flags hide, see `completeStatus`. A path that git cannot read
 * is an error, unless `onUnreadable` is there to hear of it.
 */
export async function readStatus(
  root: string,
  config: GitConfig,
  onUnreadable?: (path: string, reason: string) => void,
): Promise<Status> {
  const { stdout, stderr } = await readGit(root, "status", {
    flags: [
      "--porcelain=v2",
      "-z",
      "--branch",
      "--no-ahead-behind",
      "--no-renames",
      "--untracked-files=all",
      "--ignored=matching",
      "--ignore-submodules=dirty",
    ],
    config: {
      ...withoutFilters(config),
      ...keepsModes(root) ? { "core.fileMode": "true" } : {},
      ...exists(join(root, ".GIT")) ? {} : { "core.ignoreCase": "false" },
      "core.checkStat": "default",
      "core.trustctime": "true",
      "core.untrackedCache": "false",
      "core.safecrlf": "false",
    },
    env: { GIT_WORK_TREE: root, LC_ALL: "C" },
  });
  // Git leaves out what it cannot read, exits 0, and says so only here.
  const skipped = stderr.split("\n").filter((line) =>
    /could not open directory|: Permission denied|name too long/.test(line) &&
    // That is about a file of settings or of ignore rules, whose loss hides nothing.
    !line.includes("unable to access")
  );
  for (const line of skipped) {
    if (!onUnreadable) throw new StewardError(`git status could not see everything: ${line}`);
    const at = line.lastIndexOf(": ");
    const path = line.slice(0, at).replace(/^.*could not open directory '(.*?)\/?'$/, "$1");
    onUnreadable(path, line.slice(at + 2));
  }
  return parseStatus(stdout);
}

/** Where the file system has no modes, every file shows as executable, `.git` and HEAD too. */
function keepsModes(root: string): boolean {
  if (Deno.build.os === "windows") return false;
  const plain = lstat(join(root, ".git", "HEAD")) ?? lstat(join(root, ".git"));
  return ((plain?.mode ?? 0o111) & 0o111) === 0;
}

/** Parses `git status --porcelain=v2 -z --branch --no-renames`. */
export function parseStatus(output: string): Status {
  const status: Status = {
    head: undefined,
    branch: undefined,
    changed: [],
    untracked: [],
    ignored: [],
  };
  for (const line of nulFields(output)) {
    const words = line.split(" ");
    const from = (index: number): string => words.slice(index).join(" ");
    const [kind, second = ""] = words;
    if (kind === "1") {
      status.changed.push({
        path: from(8),
        code: second,
        indexed: words[7],
        indexedMode: words[4],
      });
    } else if (kind === "u") status.changed.push({ path: from(10), code: second });
    else if (kind === "?") status.untracked.push(from(1));
    else if (kind === "!") status.ignored.push(from(1));
    else if (kind !== "#") throw new StewardError("Cannot read git status: a line is unknown");
    else if (second === "branch.oid" && from(2) !== "(initial)") status.head = from(2);
    else if (second === "branch.head" && from(2) !== "(detached)") status.branch = from(2);
  }
  return status;
}
