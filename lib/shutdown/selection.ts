/** Which of a checkout's changes go into the commit, and which are left out. */

import { join } from "node:path";
import { type GitConfig, readConfig, setting, withoutFilters } from "../git/config.ts";
import { nulFields, readGit } from "../git/read.ts";
import { type ChangedPath, readStatus } from "../git/status.ts";
import { type IndexEntry, readIndex, type WorkingTree } from "../git/working_tree.ts";
import { messageOf } from "../system/errors.ts";
import { lstat, readBytes } from "../system/files.ts";
import { probe } from "../system/probe.ts";
import { type Flagged, hazardInside, hazardOutside, readEarlierText } from "./hazards.ts";
import { countChanges, isSessionFile } from "./siblings.ts";

const SUBMODULE = "160000";
const NESTED = "a repository of its own";
const UNTRACKED = ".?";

/** A checkout's changes, sorted. An untracked file has the code `.?`. */
export interface Selection {
  included: ChangedPath[];
  leftOut: Flagged[];
  /** The left-out paths that the index knows. Their entries stay just as they are. */
  withheld: string[];
}

/** Sorts the changes. The paths in `include` are not held back for their name, size or content. */
export async function selectChanges(
  root: string,
  config: GitConfig,
  tree: WorkingTree,
  include: readonly string[] = [],
): Promise<Selection> {
  const untracked = tree.untracked.map((path) => ({ path, code: UNTRACKED }));
  const changes: ChangedPath[] = [...tree.changed, ...untracked];
  const entries = changes.length > 0 ? await readIndex(root) : [];
  const index = new Map(entries.map((entry) => [entry.path, entry]));
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => `${path}/`);

  const included: ChangedPath[] = [];
  const withheld: string[] = [];
  const reasons = new Map<string, string>();
  for (const change of changes) {
    const { path, code } = change;
    if (code === UNTRACKED && isSessionFile(path)) {
      reasons.set(path.replace(/(\.claude\/(handoffs|worktrees)\/).*/is, "$1"), "kept by sessions");
      continue;
    }
    const reason = submodules.some((folder) => `${path}/`.startsWith(folder))
      ? NESTED
      : await whyLeftOut(root, change, index.get(path), include.includes(path)).catch(messageOf);
    if (reason === undefined) included.push(change);
    else reasons.set(path, reason);
    if (reason !== undefined && code !== UNTRACKED) withheld.push(path);
  }
  for (const path of tree.repositories) {
    if (await hasChanges(join(root, path))) {
      reasons.set(path, `${NESTED}, with uncommitted changes`);
    }
  }
  const leftOut = [...reasons].map(([path, reason]) => ({ path, reason }));
  return { included: await withoutIgnoredModes(root, config, included), withheld, leftOut };
}

/** The status shows a changed mode even where git is told to ignore it, and would not commit it. */
async function withoutIgnoredModes(
  root: string,
  config: GitConfig,
  changes: ChangedPath[],
): Promise<ChangedPath[]> {
  const ignored = setting(config, "core.filemode") === "false";
  if (!ignored || !changes.some(({ code }) => code === ".M")) return changes;
  const { stdout } = await readGit(root, "diff", {
    flags: ["--numstat", "-z", "--no-renames"],
    config: withoutFilters(config),
  });
  const edited = new Set(nulFields(stdout).map((line) => line.split("\t").slice(2).join("\t")));
  return changes.filter(({ path, code }) => code !== ".M" || edited.has(path));
}

async function whyLeftOut(
  root: string,
  { path, code }: ChangedPath,
  entry: IndexEntry | undefined,
  wanted: boolean,
): Promise<string | undefined> {
  if (path.includes("\ufffd")) return "its name is not UTF-8";
  if (entry?.assumeUnchanged || entry?.skipWorktree) return "git is told not to look at it";
  if (code === "D." || code === ".D") return undefined;
  // Staged and then deleted: the index may have its only copy.
  if (code.endsWith("D")) return wanted ? undefined : hazardOutside(path, 0);
  const info = lstat(join(root, path));
  if (info?.isDirectory) return NESTED;
  if (wanted || info?.isSymlink) return undefined;
  return hazardOutside(path, info?.size ?? 0) ?? await hazardInside(
    readBytes(join(root, path)) ?? new Uint8Array(),
    () => readEarlierText(root, `HEAD:${path}`),
  );
}

async function hasChanges(root: string): Promise<boolean> {
  const status = await probe(async () => readStatus(root, await readConfig(root)));
  return !status.ok || countChanges(status.value) > 0;
}
