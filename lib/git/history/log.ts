/** What has happened in a checkout, told for people: commits with their files, and diff stats. */

import { inSeconds, SECOND } from "../../base/clock.ts";
import { type GitConfig, withoutFilters } from "../config.ts";
import { inputLines, nulFields, readGit } from "../read.ts";

/** A commit and the files that it changes. For a merge, those are what it brought in. */
export interface LoggedCommit {
  id: string;
  author: string;
  committedAt: number;
  subject: string;
  files: string[];
}

/** Which commits to list. Every revision must exist. */
export interface LogRange {
  /** Such as `HEAD`, or `^abc1234` for "not from there". */
  revisions: readonly string[];
  since?: number;
  until?: number;
  most: number;
}

/** Lists commits, newest first. */
export async function readLog(root: string, range: LogRange): Promise<LoggedCommit[]> {
  const { revisions, since, until, most } = range;
  if (revisions.length === 0) return [];
  const { stdout } = await readGit(root, "log", {
    flags: [
      // No path is empty, so an empty field begins a commit.
      "--format=%x00%H %ct %an%n%s",
      "--name-only",
      "--no-renames",
      "--diff-merges=first-parent",
      "--encoding=UTF-8",
      "-z",
      `--max-count=${most}`,
      ...since === undefined ? [] : [`--max-age=${inSeconds(since)}`],
      ...until === undefined ? [] : [`--min-age=${inSeconds(until)}`],
      "--stdin",
    ],
    input: inputLines(revisions),
    config: { "log.showRoot": "true" },
  });
  const commits: LoggedCommit[] = [];
  const fields = nulFields(stdout);
  for (const [index, field] of fields.entries()) {
    if (field === "") continue;
    if (fields[index - 1] !== "") commits.at(-1)?.files.push(field.replace(/^\n/, ""));
    else {
      const [, id = "", time, author = "", subject = ""] =
        /^(\w+) (\d+) (.*?)\n(.*)$/s.exec(field) ?? [];
      commits.push({ id, author, committedAt: Number(time) * SECOND, subject, files: [] });
    }
  }
  return commits;
}

/** The commit that a ref was on at a time, as far as its reflog goes back. */
export async function positionAt(
  root: string,
  ref: string,
  time: number,
): Promise<string | undefined> {
  const { code, stdout } = await readGit(root, "rev-parse", {
    flags: ["--verify", "--quiet"],
    names: [`${ref}@{${new Date(time).toISOString().replace(/\.\d+/, "")}}`],
    accept: [1, 128],
  });
  return code === 0 ? stdout.trim() : undefined;
}

/** How many lines a file has gained and lost. A binary file has no counts. */
export interface FileStat {
  path: string;
  added: number | null;
  removed: number | null;
}

/** How the tracked files differ from HEAD, which must exist. */
export async function readDiffStat(root: string, config: GitConfig): Promise<FileStat[]> {
  const { stdout } = await readGit(root, "diff-index", {
    flags: ["--numstat", "--no-renames", "--ignore-submodules=dirty", "-z", "HEAD", "--"],
    config: withoutFilters(config),
  });
  return nulFields(stdout).map((line) => {
    const [added, removed, ...path] = line.split("\t");
    const count = (text = "-"): number | null => text === "-" ? null : Number(text);
    return { path: path.join("\t"), added: count(added), removed: count(removed) };
  });
}

/** Every path that the index has, and every other that is not ignored. */
export async function listKnownPaths(root: string): Promise<string[]> {
  const flags = ["--cached", "--others", "--exclude-standard", "-z"];
  return [...new Set(nulFields((await readGit(root, "ls-files", { flags })).stdout))];
}

/** The paths that the newest commits of all branches have changed, deleted ones included. */
export async function listPastPaths(root: string, most: number): Promise<string[]> {
  const flags = ["--all", "--format=", "--name-only", "--no-renames", "-z", `--max-count=${most}`];
  const { stdout } = await readGit(root, "log", { flags, config: { "log.showRoot": "true" } });
  return [...new Set(nulFields(stdout))];
}

/** Whether an ignore rule covers a path from the root. The path need not exist. */
export async function isIgnored(root: string, path: string): Promise<boolean> {
  return (await readGit(root, "check-ignore", { flags: ["-q"], paths: [path], accept: [1] }))
    .code === 0;
}
