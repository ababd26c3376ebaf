/** Deciding which files a rewind writes, which it removes, and which it leaves. Read-only. */

import { memoize } from "../../base/concurrency.ts";
import { StewardError, UsageError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { listSome } from "../../base/text/format.ts";
import { shortId } from "../../model/session/names.ts";
import { createRuleFinder } from "../../model/worktree/ignored/match.ts";
import { FOLDER_RULES } from "../../model/worktree/ignored/rules.ts";
import {
  compareStates,
  type FileChange,
  type ObjectSource,
  readTree,
} from "../../store/changes/compare.ts";
import type { CheckoutState } from "../../store/changes/state.ts";
import { databaseOf, sideFilesOf } from "../../store/files/databases.ts";
import { isMissing, readEntry } from "../../store/files/manifest.ts";
import { COMMITS } from "../../store/snapshots/commits.ts";
import type { Skipped } from "../../store/snapshots/records.ts";
import { fileFilter } from "../recover/source.ts";
import { STAGING_FOLDER } from "../recover/write_files.ts";
import { findOpenDatabases, findOthersFiles } from "./others.ts";
import type { RewindRequest } from "./request.ts";

/** The changes from the present to the past. Each group is a file, or a database with its side files. */
export interface RewindDecision {
  groups: FileChange[][];
  skipped: Skipped[];
  /** Whether `--include-others` would rewind more. */
  hasOthers: boolean;
}

export async function decideRewind(
  places: Places,
  request: RewindRequest,
  source: ObjectSource,
  [present, past]: [CheckoutState, CheckoutState],
): Promise<RewindDecision> {
  const { root } = request.snapshot.checkout;
  const isNamed = fileFilter(root, request.files);
  const [[{ changes, unknown }], others] = await Promise.all([
    compareStates(source, [[present, past]]),
    request.includeOthers ? new Map<string, string>() : findOthersFiles(places, request),
  ]);
  const { kept, built } = withoutRebuildable(root, [...changes, ...unknown]);
  const differing = kept.filter(({ path, before }) =>
    // A committed file that is missing and not deleted is outside a sparse checkout.
    !path.startsWith(`${STAGING_FOLDER}/`) &&
    !(before?.status === "committed" && isMissing(root, path))
  );
  const paths = new Set(differing.map(({ path }) => path));
  for (const name of request.files) requireOneMeaning(root, name, [...paths]);
  const isFile = (path: string): boolean =>
    paths.has(path) || readEntry(root, path).kind === "file";
  // A file or link that has taken a folder's place has to go before the folder's files come back.
  const folders = new Set(
    differing.filter(({ path, after }) => after && isNamed(path)).flatMap(({ path }) =>
      foldersAbove(path)
    ),
  );
  const isWanted = (path: string): boolean => isNamed(path) || folders.has(path);
  const groups = [...Map.groupBy(differing, ({ path }) => databaseOf(path, isFile) ?? path)]
    .filter(([main, group]) => isNamed(main) || group.some(({ path }) => isWanted(path)));
  if (groups.length === 0) await requireKnownFiles(request, source, past);

  const open = await findOpenDatabases(root, groups);
  const reasons = new Map(unknown.map(({ path, reason }) => [path, `in no snapshot: ${reason}`]));
  const whyLeft = ({ path, before, after }: FileChange): string | undefined => {
    if (before?.isSubmodule || after?.isSubmodule) return "a submodule";
    const other = others.get(path);
    return reasons.get(path) ?? (other && `changed by the session ${shortId(other)}`);
  };
  const hasUnsavedSideFile = (main: string): boolean =>
    sideFilesOf(main).some((side) => !present.files.get(side) && readEntry(root, side).size > 0);

  const decision: RewindDecision = { groups: [], skipped: [], hasOthers: false };
  for (const [main, group] of groups) {
    const reason = group.map(whyLeft).find(Boolean) ?? open.get(main) ??
      (hasUnsavedSideFile(main) ? "a database whose log is in no snapshot" : undefined);
    if (reason) decision.skipped.push(...group.map(({ path }) => ({ path, reason })));
    else decision.groups.push(group);
    decision.hasOthers ||= group.some(({ path }) => others.has(path));
  }
  for (const { path, reason } of [...present.skipped, ...past.skipped]) {
    if (paths.has(path) || path === COMMITS || !isNamed(path)) continue;
    paths.add(path);
    decision.skipped.push({ path, reason: `in no snapshot: ${reason}` });
  }
  for (const path of [...built].filter(isNamed)) {
    decision.skipped.push({ path: `${path}/`, reason: "dependencies or build output" });
  }
  return decision;
}

/**
 * A folder such as `node_modules` is in a snapshot only while git does not ignore it. So where the
 * ignore rules differ, it only seems to have come or gone.
 */
function withoutRebuildable(
  root: string,
  changes: FileChange[],
): { kept: FileChange[]; built: Set<string> } {
  const built = new Set<string>();
  if (!changes.some(({ path }) => /(^|\/)\.gitignore$/.test(path))) return { kept: changes, built };
  const findRule = createRuleFinder(root, FOLDER_RULES);
  const isBuilt = memoize((folder: string): boolean =>
    readEntry(root, folder).kind === "folder" && findRule(folder) !== undefined
  );
  const kept = changes.filter(({ path, before, after }) => {
    if ((before && after) || (before ?? after)?.status !== "untracked") return true;
    const folder = foldersAbove(path).find(isBuilt);
    if (folder) built.add(folder);
    return !folder;
  });
  return { kept, built };
}

/** In a subfolder, a bare name may be from there or, as Steward offers it, from the root. */
function requireOneMeaning(root: string, name: string, changed: readonly string[]): void {
  const named = changed.filter(fileFilter(root, [name]));
  const here = named.filter(fileFilter(root, [`./${name}`]));
  if (here.length === 0 || here.length === named.length) return;
  throw new UsageError(
    `Cannot tell which "${name}" is meant: the one in this folder, or the one in "${root}"`,
    `Give ./${name} for the first, or its whole path for the other.`,
  );
}

/** A mistyped name must not read as a file that has not changed. */
async function requireKnownFiles(
  { files, snapshot: { checkout: { root } } }: RewindRequest,
  source: ObjectSource,
  past: CheckoutState,
): Promise<void> {
  if (files.length === 0) return;
  const tree = await readTree(source, past.head);
  const known = [...past.files.keys(), ...past.skipped.map(({ path }) => path), ...tree.keys()];
  const strangers = files.filter((name) => !known.some(fileFilter(root, [name])));
  if (strangers.length === 0) return;
  throw new StewardError(`Cannot rewind ${listSome(strangers)}: no snapshot has such a file`, {
    fix: `Give a path in "${root}". Dependencies and build output are not saved.`,
  });
}

/** The outermost first. */
function foldersAbove(path: string): string[] {
  const names = path.split("/");
  return names.map((_, depth) => names.slice(0, depth).join("/")).slice(1);
}
