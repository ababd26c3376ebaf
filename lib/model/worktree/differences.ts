/**
 * The one listing of what a checkout has that its commit does not. Every rule about work that
 * exists only here starts from it, and takes the classes that matter to it.
 */

import { probeSync } from "../../base/probe.ts";
import { type GitConfig, readConfig, subsections } from "../../git/config.ts";
import { readIndex } from "../../git/index.ts";
import { type ChangedPath, readStatus, type Status } from "../../git/status.ts";
import { classifyIgnored, type Ignored, type IgnoredOptions } from "./ignored/classify.ts";
import { isLinkToPackages, isSandboxPlaceholder } from "./placeholders.ts";

/** Paths are from the root, with `/` between names and none at the end. */
export interface Differences {
  /** Undefined on an unborn branch. */
  head: string | undefined;
  /** Undefined on a detached HEAD. */
  branch: string | undefined;
  /** Tracked files that are modified or staged. */
  changed: ChangedPath[];
  /** Tracked files that git calls unchanged, though they may differ. See the option `hidden`. */
  hidden: string[];
  untracked: Untracked[];
  /** Folders with a `.git` that git does not list: submodules, stray `git init`s, damaged ones. */
  unlistedRepositories: string[];
  /** Walks the ignored folders, as far as the caller reads on. It starts no process. */
  ignored(options?: Omit<IgnoredOptions, "onUnreadable">): Generator<Ignored | Placeholder>;
}

/** An empty file that a sandbox made to reserve its name. */
export interface Placeholder {
  kind: "placeholder";
  path: string;
}

/** Something that git neither tracks nor ignores. Only a `file` can be somebody's work itself. */
export type Untracked =
  | { kind: "file" | "repository" | "link-to-packages"; path: string }
  | Placeholder;

/** Options for {@linkcode listDifferences}. */
export interface DifferenceOptions {
  /** The checkout's settings, if they have been read already. */
  config?: GitConfig;
  /**
   * How to treat what index flags and content filters keep out of `git status`.
   *
   * - `skip`, the default: run `git status` and nothing more.
   * - `suspect`: list as `hidden` every flagged path, unread, and every file that a filter alters.
   * - `compare`: read the flagged files, and add those that differ to `changed`. List as `hidden`
   *   the files of which a filter may have dropped a part. Find the `unlistedRepositories`.
   */
  hidden?: "skip" | "suspect" | "compare";
  /** Told of each path that cannot be read. Without it, such a path is an error. */
  onUnreadable?: (path: string, reason: string) => void;
}

/** Lists and classes what differs from a checkout's commit. Read-only. Needs to run git. */
export async function listDifferences(
  root: string,
  { config: known, hidden: mode = "skip", onUnreadable }: DifferenceOptions = {},
): Promise<Differences> {
  const config = known ?? await readConfig(root);
  const [plain, flagged, filtered] = await Promise.all([
    readStatus(root, config, onUnreadable),
    mode === "suspect" ? listFlagged(root) : [],
    mode === "skip" ? [] : listFiltered(root, config, mode === "suspect"),
  ]);
  const status = mode === "compare"
    ? await (await loadComparisons()).completeStatus(root, config, plain)
    : { ...plain, repositories: [] };
  return {
    head: status.head,
    branch: status.branch,
    changed: status.changed,
    hidden: [...flagged, ...filtered],
    untracked: status.untracked.map((path) => classifyUntracked(root, path)),
    unlistedRepositories: status.repositories,
    ignored: (options) => listIgnored(root, status, { ...options, onUnreadable }),
  };
}

/** The path as git prints it, with a `/` after a repository. */
export function gitPathOf({ kind, path }: Untracked): string {
  return kind === "repository" ? `${path}/` : path;
}

/** Loaded on demand, so that hooks and the status line start sooner. */
function loadComparisons(): Promise<typeof import("../../git/working_tree.ts")> {
  return import("../../git/working_tree.ts");
}

async function listFlagged(root: string): Promise<string[]> {
  return (await readIndex(root, { sparse: true }))
    .filter(({ assumeUnchanged, skipWorktree }) => assumeUnchanged || skipWorktree)
    .map(({ path }) => path);
}

async function listFiltered(root: string, config: GitConfig, encoded: boolean): Promise<string[]> {
  if (subsections(config, "filter").length === 0) return [];
  return await (await loadComparisons()).findFilteredFiles(root, config, { encoded });
}

function classifyUntracked(root: string, path: string): Untracked {
  if (path.endsWith("/")) return { kind: "repository", path: path.slice(0, -1) };
  if (isCertain(() => isSandboxPlaceholder(root, path))) return { kind: "placeholder", path };
  if (isCertain(() => isLinkToPackages(root, path))) return { kind: "link-to-packages", path };
  return { kind: "file", path };
}

function* listIgnored(
  root: string,
  { ignored }: Status,
  options: IgnoredOptions,
): Generator<Ignored | Placeholder> {
  for (const entry of classifyIgnored(root, ignored, options)) {
    const { kind, path } = entry;
    const isPlaceholder = kind === "file" && isCertain(() => isSandboxPlaceholder(root, path));
    yield isPlaceholder ? { kind: "placeholder", path } : entry;
  }
}

/** A file that cannot be examined counts as work. */
function isCertain(test: () => boolean): boolean {
  const answer = probeSync(test);
  return answer.ok && answer.value;
}
