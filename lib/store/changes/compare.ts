/** What differs between two states of a checkout. Read-only. */

import { memoize } from "../../base/concurrency.ts";
import { nulFields, readGit } from "../../git/read.ts";
import { isSessionFile } from "../../model/worktree/conventions.ts";
import { isBlob, isUntouched } from "../files/manifest.ts";
import type { Skipped } from "../snapshots/records.ts";
import { type CheckoutState, committedVersion, UNKNOWN_MODE, type VersionOfFile } from "./state.ts";

/** A path that differs. It has no version on the side on which it does not exist. */
export interface FileChange {
  path: string;
  before: VersionOfFile | undefined;
  after: VersionOfFile | undefined;
}

/** Two states, and the changes from the one to the other, in the order of their paths. */
export interface StateComparison {
  from: CheckoutState;
  to: CheckoutState;
  changes: FileChange[];
  /** Paths that seem to differ, where one of the states has left them out. */
  unknown: (FileChange & Skipped)[];
}

/** A project's repository. `env` may lend it more objects. */
export interface ObjectSource {
  folder: string;
  env?: Record<string, string>;
}

/** Past this many paths, a whole tree is listed, since a command line is limited. */
const MOST_NAMED = 100;

/** Compares each pair. Git is asked once for each commit, and once for each two that differ. */
export async function compareStates<Pairs extends [CheckoutState, CheckoutState][] | []>(
  source: ObjectSource,
  pairs: Pairs,
  { withSessionFiles = false } = {},
): Promise<{ [Index in keyof Pairs]: StateComparison }> {
  // What only one of two states lists is, in the other, as its commit has it.
  const unlisted = new Set(
    pairs.flatMap((
      [from, to],
    ) => [...new Set(from.files.keys()).symmetricDifference(new Set(to.files.keys()))]),
  );
  const treeOf = memoize((head: string | undefined) => readTree(source, head, [...unlisted]));
  const diffOf = memoize((heads: string) => diffCommits(source, ...heads.split(" ")));
  const compared = pairs.map(async ([from, to]): Promise<StateComparison> => {
    const [committed, shared] = await Promise.all([
      diffOf([from.head, to.head].join(" ")),
      treeOf(from.head),
    ]);
    const paths = new Set([...committed.keys(), ...from.files.keys(), ...to.files.keys()]);
    const comparison: StateComparison = { from, to, changes: [], unknown: [] };
    for (const path of [...paths].sort()) {
      const inCommits = committed.get(path) ??
        { before: shared.get(path), after: shared.get(path) };
      const before = from.files.has(path) ? from.files.get(path) ?? undefined : inCommits.before;
      const after = to.files.has(path) ? to.files.get(path) ?? undefined : inCommits.after;
      if (!withSessionFiles && isSessionFile(path)) continue;
      if (isSameVersion([before, from], [after, to])) continue;
      const reason = whyUnknown(from, path) ?? whyUnknown(to, path);
      if (reason) comparison.unknown.push({ path, before, after, reason });
      else comparison.changes.push({ path, before, after });
    }
    return comparison;
  });
  return await Promise.all(compared) as { [Index in keyof Pairs]: StateComparison };
}

function whyUnknown({ files, skipped }: CheckoutState, path: string): string | undefined {
  const file = files.get(path);
  // A file that is both listed and skipped is an earlier copy.
  return file?.reason ?? skipped.find((one) =>
    one.path === path ||
    (file === undefined && (one.path === "./" || path.startsWith(one.path.replace(/\/?$/, "/"))))
  )?.reason;
}

type VersionIn = [VersionOfFile | undefined, CheckoutState];

/** A file of the present is read only if nothing else can tell. */
function isSameVersion([a, stateOfA]: VersionIn, [b, stateOfB]: VersionIn): boolean {
  if (!a || !b) return a === b;
  const isCommitted = a.status === "committed" || b.status === "committed";
  if (a.mode !== UNKNOWN_MODE && b.mode !== UNKNOWN_MODE) {
    // Git keeps only whether a file is a program, and Windows not even that.
    const bits = a.kind === "link" || Deno.build.os === "windows"
      ? 0
      : isCommitted
      ? 0o100
      : 0o7777;
    if (a.kind !== b.kind || (a.mode & bits) !== (b.mode & bits)) return false;
  }
  if (a.blob && b.blob) return a.blob === b.blob;
  if (!isCommitted && (a.size !== b.size || isUntouched(a, b))) return a.size === b.size;
  return stateOfA.folder && !a.blob
    ? isBlob(stateOfA.folder, a, b.blob)
    : isBlob(stateOfB.folder ?? "", b, a.blob);
}

/** Some paths of a commit, or all of them. It may give more than were asked for. */
export async function readTree(
  { folder, env }: ObjectSource,
  commit: string | undefined,
  paths?: readonly string[],
): Promise<Map<string, VersionOfFile>> {
  if (!commit || paths?.length === 0) return new Map();
  const { stdout } = await readGit(folder, "ls-tree", {
    flags: ["-r", "-z", "--full-tree"],
    names: [commit],
    paths: paths && paths.length <= MOST_NAMED ? paths : [],
    env,
  });
  return new Map(
    nulFields(stdout).map((field) => {
      const [, mode = "", blob = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(field) ?? [];
      return [path, committedVersion(path, blob, mode)];
    }),
  );
}

async function diffCommits(
  source: ObjectSource,
  from?: string,
  to?: string,
): Promise<Map<string, Partial<FileChange>>> {
  if (from === to) return new Map();
  if (!from || !to) {
    const tree = await readTree(source, from || to);
    return new Map(
      Array.from(tree, ([path, one]) => [path, from ? { before: one } : { after: one }]),
    );
  }
  const { stdout } = await readGit(source.folder, "diff-tree", {
    flags: ["-r", "-z", "--no-renames", "--no-abbrev"],
    names: [from, to],
    env: source.env,
  });
  const changes = new Map<string, Partial<FileChange>>();
  const fields = nulFields(stdout).values();
  for (const field of fields) {
    const path = fields.next().value ?? "";
    const [modeBefore, modeAfter, blobBefore, blobAfter] = field.slice(1).split(" ");
    const version = (blob = "", mode = ""): VersionOfFile | undefined =>
      Number(mode) === 0 ? undefined : committedVersion(path, blob, mode);
    changes.set(path, {
      before: version(blobBefore, modeBefore),
      after: version(blobAfter, modeAfter),
    });
  }
  return changes;
}
