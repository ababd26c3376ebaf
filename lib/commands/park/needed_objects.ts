/** What a worktree needs of its repository, and `git gc` would take once the worktree is gone. */

import { join } from "node:path";
import { type GitConfig, readConfig } from "../../git/config.ts";
import { listCommits } from "../../git/history/commits.ts";
import { listOnlyInHeadReflog, readReflogs } from "../../git/history/reflog.ts";
import { lfsFolder, lfsPath, readLfsPointers } from "../../git/lfs.ts";
import { describeObjects, listObjects } from "../../git/objects.ts";
import { inputLines, readGit } from "../../git/read.ts";
import { readRefs } from "../../git/refs.ts";
import type { InventoriedWorktree } from "../../store/parks/inventory.ts";
import { type FileEntry, readEntry } from "../../store/files/manifest.ts";
import type { SavedBranch } from "../../store/parks/park.ts";
import { exists, MAX_TEXT_BYTES, readText } from "../../base/files/read.ts";
import { redactUrls } from "../../base/text/escape.ts";

/** Everything of one worktree's that must be kept. */
export interface Needs {
  branches: SavedBranch[];
  /** HEAD, those branches, and the tips of what they do not reach: the reflog, an operation's commits. */
  tips: string[];
  unpushed: [id: string, subject: string][];
  tags: string[];
  /** Blobs and trees that HEAD's own tree lacks: what is staged, above all. */
  loose: string[];
}

const MOST_NAMED = 100;

const OWN_REFS = ["refs/worktree/", "refs/bisect/", "refs/rewritten/"];

/** A reftable repository has no files for these. */
const PSEUDO_REFS = ["ORIG_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_HEAD"]
  .concat("AUTO_MERGE", "MERGE_AUTOSTASH");

/** Files of a git folder that are not text, hold their own objects, or name only others' work. */
const NAMES_NOTHING = /^(index$|sharedindex\.|FETCH_HEAD$|(modules|reftable|lfs)\/)/;

/** Finds a worktree's needs. `recorded` are the branches that sessions have on record for it. */
export async function findNeeds(
  worktree: InventoriedWorktree,
  recorded: readonly string[],
): Promise<Needs> {
  const { checkout: { root, gitDir }, head } = worktree;
  const [refs, config, reflog, staged] = await Promise.all([
    readRefs(root, ["refs/heads/", ...OWN_REFS]),
    readConfig(root),
    head ? listHeadReflog(root) : listOnlyInHeadReflog(gitDir),
    listObjects(root, ["--single-worktree", "--indexed-objects"], head ? [`^${head}^{tree}`] : []),
  ]);
  const branches = [...new Set([...branchesInUse(gitDir, worktree.branch), ...recorded])].flatMap(
    (name) => {
      const id = refs.get(`refs/heads/${name}`)?.id;
      return id ? [{ name, id, settings: settingsOf(config, name) }] : [];
    },
  );
  const objects = await describeObjects(root, [
    ...PSEUDO_REFS,
    ...[...refs].filter(([name]) => !name.startsWith("refs/heads/")).map(([, { id }]) => id),
    ...reflog,
    ...mentionedIds(worktree),
    ...staged,
  ]);
  const idsOf = (wanted: string): string[] =>
    objects.filter(({ type }) => type === wanted).map(({ id }) => id);
  const held = [...head ? [head] : [], ...branches.map(({ id }) => id)];
  const others = await listCommits(root, idsOf("commit"), held);
  const parents = new Set(others.flatMap(({ parents }) => parents));
  const tips = [
    ...new Set([...held, ...others.map(({ id }) => id).filter((id) => !parents.has(id))]),
  ];
  return {
    branches,
    tips,
    unpushed: await listUnpushed(root, tips),
    tags: idsOf("tag"),
    loose: [...idsOf("blob"), ...idsOf("tree")],
  };
}

async function listUnpushed(root: string, tips: readonly string[]): Promise<Needs["unpushed"]> {
  if (tips.length === 0) return [];
  const { stdout } = await readGit(root, "log", {
    flags: [`-${MOST_NAMED}`, "--format=%H %s", "--stdin", "--not", "--remotes"],
    input: inputLines(tips),
  });
  return Array.from(
    stdout.matchAll(/^(\w+) (.*)$/gm),
    ([, id = "", subject = ""]) => [id, subject],
  );
}

async function listHeadReflog(root: string): Promise<string[]> {
  return (await readReflogs(root, ["HEAD"])).get("HEAD")?.map(({ id }) => id) ?? [];
}

/** The branch that is checked out, and the one that a rebase or a bisect will return to. */
export function branchesInUse(gitDir: string, branch: string | undefined): string[] {
  const awaited = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"]
    .map((file) => readText(join(gitDir, file))?.trim().replace(/^refs\/heads\//, ""));
  return [branch, ...awaited].filter((name) => name !== undefined);
}

/** Deleting a branch deletes these, its upstream among them. One with a token is not kept. */
export function settingsOf(config: GitConfig, branch: string): [string, string][] {
  return [...config]
    .filter(([key]) => key.slice(0, key.lastIndexOf(".")) === `branch.${branch}`)
    .flatMap(([key, values]) => values.map((value): [string, string] => [key, value]))
    .filter(([, value]) => redactUrls(value) === value);
}

/**
 * Every word in the git folder that could be an object's id. Git keeps the state of an operation
 * in a few dozen files that vary by version, and keeping too much does no harm.
 */
function mentionedIds({ checkout, gitFolder }: InventoriedWorktree): string[] {
  return gitFolder.entries
    .filter(({ kind, path, size }) =>
      kind === "file" && size <= MAX_TEXT_BYTES && !NAMES_NOTHING.test(path)
    )
    .flatMap(({ path }) => {
      const word = path.endsWith("todo") ? /\b[0-9a-f]{4,64}\b/g : /\b[0-9a-f]{40,64}\b/g;
      return readText(join(checkout.gitDir, path))?.match(word) ?? [];
    });
}

/** The LFS content that no remote branch has. `git lfs prune` would take it, so it is copied. */
export async function findLargeFiles(
  { checkout: { root, commonDir } }: InventoriedWorktree,
  kept: readonly string[],
): Promise<FileEntry[]> {
  const folder = lfsFolder(commonDir);
  if (!exists(folder)) return [];
  const unpushed = await listObjects(root, ["--not", "--remotes"], kept);
  return [...(await readLfsPointers(root, unpushed)).values()]
    .map((sha256) => readEntry(folder, lfsPath(sha256)))
    .filter(({ kind }) => kind === "file");
}
