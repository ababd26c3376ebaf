/** Which of a checkout's changes go into the commit, and which are left out. */

import { dirname, isAbsolute, join, resolve } from "node:path";
import { type GitConfig, setting, withoutFilters } from "../../../git/config.ts";
import { nulFields, readGit } from "../../../git/read.ts";
import type { ChangedPath } from "../../../git/status.ts";
import { type IndexEntry, readIndex } from "../../../git/index.ts";
import { messageOf } from "../../../base/errors.ts";
import { decodeText, lstat, readBytes } from "../../../base/files/read.ts";
import { isWithin, pathKey } from "../../../base/files/paths.ts";
import { probe } from "../../../base/probe.ts";
import { plural, splitLines } from "../../../base/text/format.ts";
import { readChanges } from "../../../model/worktree/changes.ts";
import { isSessionFile } from "../../../model/worktree/conventions.ts";
import {
  type Differences,
  gitPathOf,
  type Untracked,
} from "../../../model/worktree/differences.ts";
import { findCheckout } from "../../../model/worktree/find_checkout.ts";
import { isLinkToPackages, isSandboxPlaceholder } from "../../../model/worktree/placeholders.ts";
import { MAX_WORDS_BYTES } from "../drafts.ts";
import { checkContent, checkNameAndSize, type Flagged, readEarlierText } from "./hazards.ts";
import type { OwnDataFinder } from "./own_data.ts";
import { findRenames } from "./renames.ts";

const SUBMODULE = "160000";
const NESTED = "a repository of its own";
const DRAFT = "the handoff's draft";
const UNTRACKED = ".?";
/** As `git add --intent-to-add` leaves a file: listed, and still not staged. */
const INTENDED = ".A";
const PERSONAL = /(^|\/)(\.claude\/settings\.local\.json|CLAUDE\.local\.md)$/i;

/** A checkout's changes, sorted. An untracked file has the code `.?`. */
export interface CommitSelection {
  included: ChangedPath[];
  leftOut: Flagged[];
  /** The left-out paths that the index knows. Their entries stay just as they are. */
  withheld: string[];
  /** How many files the checkout should have. Counted only if there are changes. */
  tracked: number;
}

/** What a shutdown has been told. Paths are from the root. */
export interface Instructions {
  /** Not to be held back for their name, size or content. */
  include: readonly string[];
  /** The files that a handoff was read from. */
  drafts: readonly string[];
  /** The handoff's body, which tells a draft that came in on standard input. */
  handoff: string | undefined;
  /** What this finds is left out, whatever `include` says. */
  findOwnData: OwnDataFinder;
}

/** Whether the user sees no untracked files, as in a repository of dotfiles around a whole home. */
export function hidesUntracked(config: GitConfig): boolean {
  return /^(no|false|off|0|)$/i.test(setting(config, "status.showuntrackedfiles") ?? "normal");
}

/** Sorts the changes. */
export async function selectChanges(
  root: string,
  config: GitConfig,
  tree: Differences,
  instructions: Instructions,
): Promise<CommitSelection> {
  const isAskedFor = (one: Untracked): boolean => instructions.include.includes(gitPathOf(one));
  const untracked = tree.untracked.filter((one) => !hidesUntracked(config) || isAskedFor(one));
  const changes: ChangedPath[] = [
    ...tree.changed,
    ...untracked.filter((one) => one.kind !== "placeholder" || isAskedFor(one))
      .map((one) => ({ path: gitPathOf(one), code: UNTRACKED })),
  ];
  const entries = changes.length > 0 ? await readIndex(root) : [];
  const index = new Map(entries.map((entry) => [entry.path, entry]));
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => `${path}/`);

  const included: ChangedPath[] = [];
  const withheld: string[] = [];
  const reasons = new Map<string, string>();
  for (const change of changes) {
    const { path, code } = change;
    if ((code === UNTRACKED || code === INTENDED) && isSessionFile(path)) {
      if (code === INTENDED) withheld.push(path);
      reasons.set(
        path.replace(/(\.claude\/(handoffs|worktrees)\/).*/is, "$1"),
        "Claude Code and Steward keep their own files there",
      );
      continue;
    }
    const ownFolder = instructions.findOwnData(path);
    // A deletion is how such data leaves the repository.
    if (ownFolder && code !== "D." && code !== ".D") {
      if (code !== UNTRACKED) withheld.push(path);
      reasons.set(ownFolder, "Steward's own data, which may hold copies of secrets");
      continue;
    }
    const reason = submodules.some((folder) => `${path}/`.startsWith(folder))
      ? NESTED
      : await whyLeftOut(root, change, index.get(path), instructions).catch(messageOf);
    if (reason === undefined) included.push(change);
    else reasons.set(path, reason);
    if (reason !== undefined && code !== UNTRACKED) withheld.push(path);
  }
  const heldBack = changes.filter((change) => isNew(change) && reasons.has(change.path));
  const renames = await findRenames(
    root,
    included.filter((change) => isMissing(root, change)).map(({ path }) => path)
      .filter((path) => !instructions.include.includes(path)),
    heldBack.map(({ path }) => path).filter((path) => !path.endsWith("/")),
  );
  for (const [from, to] of renames) {
    reasons.set(from, `deleted, but it seems renamed to ${to}`);
    withheld.push(from);
  }
  for (const path of tree.unlistedRepositories) {
    if (await hasChanges(join(root, path))) {
      reasons.set(path, `${NESTED}, with uncommitted changes`);
    }
  }
  const leftOut = [...reasons].map(([path, reason]) => ({ path, reason }));
  const hidden = tree.untracked.length - untracked.length;
  if (hidden > 0) {
    const path = plural(hidden, "untracked file");
    leftOut.push({ path, reason: "hidden by status.showUntrackedFiles" });
  }
  const whole = included.filter(({ path }) => !renames.has(path));
  return {
    included: await withoutIgnoredModes(root, config, whole),
    withheld,
    leftOut,
    tracked: entries.filter(({ skipWorktree }) => !skipWorktree).length +
      changes.filter(({ code }) => code === "D.").length,
  };
}

/** Whether HEAD lacks the path. */
export function isNew({ code }: ChangedPath): boolean {
  return /[A?]/.test(code);
}

/** Whether HEAD has the file and the disk does not. After `git rm --cached` it is still there. */
export function isMissing(root: string, change: ChangedPath): boolean {
  if (isNew(change) || !change.code.includes("D")) return false;
  return change.code !== "D." || !lstat(join(root, change.path))?.isFile;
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
  change: ChangedPath,
  entry: IndexEntry | undefined,
  { include, drafts, handoff }: Instructions,
): Promise<string | undefined> {
  const { path, code } = change;
  const wanted = include.includes(path);
  if (path.includes("\ufffd")) return "its name is not UTF-8";
  if (entry?.assumeUnchanged || entry?.skipWorktree) return "git is told not to look at it";
  if (code === "D." || code === ".D") return undefined;
  if (isNew(change) && !wanted) {
    if (isSandboxPlaceholder(root, path)) return "an empty file that the sandbox left";
    if (isLinkToLocalFiles(root, path)) return "a link that works only on this machine";
    if (PERSONAL.test(path)) return "personal settings for Claude Code";
    if (drafts.some((draft) => pathKey(draft) === pathKey(path))) return DRAFT;
  }
  // Staged and then deleted: the index may have its only copy.
  if (code.endsWith("D")) return wanted ? undefined : checkNameAndSize(path, 0);
  const info = lstat(join(root, path));
  if (info?.isDirectory) return NESTED;
  if (wanted || info?.isSymlink) return undefined;
  const reason = checkNameAndSize(path, info?.size ?? 0);
  if (reason) return reason;
  const content = readBytes(join(root, path)) ?? new Uint8Array();
  if (isNew(change) && handoff && isDraftOf(handoff, content)) return DRAFT;
  return await checkContent(content, () => readEarlierText(root, `HEAD:${path}`));
}

/** Worktrees are often given links to the primary checkout's packages, caches and settings. */
function isLinkToLocalFiles(root: string, path: string): boolean {
  const link = join(root, path);
  if (!lstat(link)?.isSymlink) return false;
  const target = Deno.readLinkSync(link);
  if (isAbsolute(target) || isLinkToPackages(root, path)) return true;
  const leadsTo = resolve(dirname(link), target);
  return !isWithin(root, leadsTo) && findCheckout(leadsTo) !== undefined;
}

function isDraftOf(body: string, content: Uint8Array): boolean {
  if (content.length > MAX_WORDS_BYTES) return false;
  return splitLines(decodeText(content).trim()).slice(1).join("\n").trim() === body;
}

async function hasChanges(root: string): Promise<boolean> {
  const changes = await probe(() => readChanges({ root }));
  return !changes.ok || changes.value.files.length > 0;
}
