/** The commits that lead to one commit and to none of some others. */

import { StewardError } from "../../base/errors.ts";
import type { GitArguments } from "../environment.ts";
import { nulFields, readGit } from "../read.ts";

/** The commits of `tip` that none of `beyond` has. */
export interface CommitRange {
  tip: string;
  beyond: readonly string[];
}

/** On standard input, since a repository may have more refs than a command line has room for. */
function asking(range: CommitRange, flags: readonly string[]): GitArguments & { input: string } {
  const revisions = [range.tip, ...range.beyond.map((revision) => `^${revision}`)];
  return { flags: [...flags, "--stdin"], input: `${revisions.join("\n")}\n` };
}

/** The messages of the latest commits, merges aside, newest first. */
export async function readMessages(
  root: string,
  range: CommitRange,
  limit: number,
): Promise<string[]> {
  const flags = ["-z", "--format=%B", "--encoding=UTF-8", "--no-merges", `--max-count=${limit}`];
  return nulFields((await readGit(root, "log", asking(range, flags))).stdout);
}

/** The message of every commit, merges too. */
export async function readAllMessages(
  root: string,
  range: CommitRange,
): Promise<{ id: string; message: string }[]> {
  const flags = ["-z", "--format=%H %B", "--encoding=UTF-8"];
  return nulFields((await readGit(root, "log", asking(range, flags))).stdout).map((field) => {
    const space = field.indexOf(" ");
    return { id: field.slice(0, space), message: field.slice(space + 1) };
  });
}

/** One side of a change to a path. A path that is not there has the mode `000000`. */
export interface Version {
  mode: string;
  id: string;
}

/** A line of git's raw diff. For a merge, `before` is the first parent's. */
export interface RawChange {
  path: string;
  before: Version;
  after: Version;
}

/** The flags that make a diff fit for {@linkcode parseRawDiff}. */
export const RAW_DIFF: readonly string[] = [
  "--raw",
  "-z",
  "--no-abbrev",
  "--no-renames",
  "--ignore-submodules=none",
];

/** What each commit changes. Of a merge, only what is in none of its parents. */
export async function readCommitChanges(root: string, range: CommitRange): Promise<RawChange[]> {
  const flags = [...RAW_DIFF, "--format=", "--root", "-c"];
  return parseRawDiff((await readGit(root, "log", asking(range, flags))).stdout);
}

/** Parses a diff made with {@linkcode RAW_DIFF}. */
export function parseRawDiff(output: string): RawChange[] {
  const fields = nulFields(output).filter(Boolean);
  const changes: RawChange[] = [];
  for (let index = 0; index < fields.length; index += 2) {
    const [, colons, rest] = /^(:+)(.+)$/.exec(fields[index] ?? "") ?? [];
    const path = fields[index + 1];
    if (!colons || !rest || !path) throw new StewardError("Cannot read git's diff: it is not raw");
    const words = rest.split(" ");
    const side = (column: number): Version => ({
      mode: words[column] ?? "",
      id: words[colons.length + 1 + column] ?? "",
    });
    changes.push({ path, before: side(0), after: side(colons.length) });
  }
  return changes;
}
