/** Questions about many commits at once, each put to one process. */

import { inSeconds, SECOND } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import { lookUpObjects } from "../objects.ts";
import { inputLines, outputLines, readGit } from "../read.ts";
import { stashBranchIn } from "../stash.ts";

/** A commit, as far as comparing histories needs it. */
export interface Commit {
  id: string;
  parents: string[];
  tree: string;
  authoredAt: number;
  committedAt: number;
  subject: string;
}

const MAX_COMMITS = 100_000;

/** Of some object ids, the commits that this repository has. A tag gives the commit it names. */
export async function findCommits(
  root: string,
  ids: readonly string[],
): Promise<Map<string, string>> {
  const asked = ids.filter((id) => /^[0-9a-f]{40,64}$/.test(id));
  const answers = await lookUpObjects(root, asked.map((id) => `${id}^{commit}`));
  return new Map(asked.flatMap((id) => {
    const answer = answers.get(`${id}^{commit}`);
    return typeof answer === "object" ? [[id, answer.id] as const] : [];
  }));
}

/** Every commit that `from` reaches and `not` does not, newest first. All must exist. */
export async function listCommits(
  root: string,
  from: readonly string[],
  not: readonly string[],
): Promise<Commit[]> {
  const commits = await revList(root, [...from, ...not.map((id) => `^${id}`)], [
    `--max-count=${MAX_COMMITS}`,
  ]);
  if (commits.length < MAX_COMMITS) return commits;
  throw new StewardError(`more than ${MAX_COMMITS} commits would have to be compared`);
}

/** The newest commits that `from` reaches, back to a time or up to a count. */
export function listRecentCommits(
  root: string,
  from: readonly string[],
  { since, most }: { since: number; most: number },
): Promise<Commit[]> {
  return revList(root, from, [`--max-age=${inSeconds(since)}`, `--max-count=${most}`]);
}

async function revList(
  root: string,
  revisions: readonly string[],
  flags: string[],
): Promise<Commit[]> {
  if (revisions.every((revision) => revision.startsWith("^"))) return [];
  const { stdout } = await readGit(root, "rev-list", {
    flags: ["--format=%H%x00%P%x00%T%x00%at%x00%ct%x00%s", "--encoding=UTF-8", ...flags, "--stdin"],
    input: inputLines(revisions),
  });
  return outputLines(stdout).filter((line) => line.includes("\0")).map((line) => {
    const [id = "", parents = "", tree = "", authored, committed, subject = ""] = line.split("\0");
    return {
      id,
      parents: parents.split(" ").filter(Boolean),
      tree,
      authoredAt: Number(authored) * SECOND,
      committedAt: Number(committed) * SECOND,
      subject,
    };
  });
}

/** The commits of a graph that some tips reach, children before their first parents. */
export function reachedIn(graph: ReadonlyMap<string, Commit>, tips: Iterable<string>): Set<Commit> {
  const reached = new Set<Commit>();
  const pending = [...tips];
  for (let id; (id = pending.pop()) !== undefined;) {
    const commit = graph.get(id);
    if (!commit || reached.has(commit)) continue;
    reached.add(commit);
    pending.push(...commit.parents);
  }
  return reached;
}

/** One entry of the stash. */
export interface Stash {
  /** Such as `stash@{0}`. */
  name: string;
  /** The branch that it was made on, or undefined on a detached HEAD. */
  branch: string | undefined;
  /** The commit that it was made on. */
  base: string;
  subject: string;
}

/** Lists the stash, which must exist. All worktrees of a repository share it. */
export async function listStashes(root: string): Promise<Stash[]> {
  const { stdout } = await readGit(root, "log", {
    flags: ["--walk-reflogs", "--format=%P%x00%s"],
    names: ["refs/stash"],
  });
  return outputLines(stdout).map((line, index) => {
    const [parents = "", subject = ""] = line.split("\0");
    const branch = stashBranchIn(subject);
    return { name: `stash@{${index}}`, branch, base: parents.split(" ")[0] ?? "", subject };
  });
}
