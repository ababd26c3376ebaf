/** The unfinished work of a checkout: all that it has changed since it left the default branch. */

import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { secretByName } from "../../base/text/secrets.ts";
import { readConfig } from "../../git/config.ts";
import { FATAL, nulFields, outputLines, readGit } from "../../git/read.ts";
import { findDefaultBranch, readRefs } from "../../git/refs.ts";
import { listRemotes } from "../../git/remote/remotes.ts";
import { findEnclosing } from "../files/manifest.ts";
import type { Park } from "../parks/park.ts";
import { compareStates, readTree, type StateComparison } from "./compare.ts";
import { type CheckoutState, stateOfCommit, type VersionOfFile } from "./state.ts";

/** A repository, and the branch that its work is to be merged into. */
export interface MergeTarget {
  /** Its git directory. */
  folder: string;
  /** Such as `origin/main`. Absent if there is no default branch. */
  name?: string;
  tip?: string;
}

export async function readMergeTarget(folder: string): Promise<MergeTarget> {
  const [config, refs] = await Promise.all([
    readConfig(folder),
    readRefs(folder, ["refs/heads", "refs/remotes"]),
  ]);
  for (const remote of [listRemotes(config)[0]?.name, undefined]) {
    const branch = findDefaultBranch(refs, config, remote);
    const name = remote ? `${remote}/${branch}` : branch;
    const tip = branch && refs.get(`refs/${remote ? "remotes" : "heads"}/${name}`)?.id;
    if (tip) return { folder, name, tip };
  }
  return { folder };
}

/** The newest commit that two share. With none, `a` stands in, so that only what is uncommitted counts. */
export async function findForkPoint(
  folder: string,
  a: string | undefined,
  b: string | undefined,
): Promise<string | undefined> {
  if (!a || !b || a === b) return a;
  const { stdout } = await readGit(folder, "merge-base", { names: [a, b], accept: [1] });
  return outputLines(stdout)[0] ?? a;
}

/** The changes of a state since its fork from the default branch, uncommitted ones included. */
export async function compareWithBase(
  target: MergeTarget,
  state: CheckoutState,
): Promise<StateComparison> {
  const base = await findForkPoint(target.folder, state.head, target.tip);
  const [comparison] = await compareStates(target, [[stateOfCommit(base), state]]);
  return comparison;
}

/** A worktree as it was parked. `folder` is its repository's git directory. */
export async function readParkedState(
  places: Places,
  folder: string,
  park: Park,
): Promise<CheckoutState> {
  const { head, primary = "" } = park.worktrees[0] ?? {};
  const { readParkContents } = await import("../parks/records.ts");
  const [contents, tree] = await Promise.all([
    readParkContents(places, park),
    readTree({ folder }, head),
  ]);
  const repositories = contents.files.flatMap(({ path }) => /^(.+)\/\.git$/s.exec(path)?.[1] ?? []);
  const leftOut = new Set([".git", ...repositories]);
  const entries = contents.files.filter(({ kind, path, built }) =>
    kind !== "folder" && !built && !findEnclosing(leftOut, path)
  );
  const ignored = await findIgnored(
    primary,
    entries.map(({ path }) => path).filter((path) => !tree.has(path)),
  );
  const files = new Map<string, VersionOfFile | null>();
  for (const [path, { isSubmodule }] of tree) if (!isSubmodule) files.set(path, null);
  for (const entry of entries) {
    const { path, blob, mode, kind } = entry;
    const committed = tree.get(path);
    const status = committed ? "changed" : ignored.has(path) ? "ignored" : "untracked";
    if (
      committed && committed.blob === blob &&
      (kind === "link" || !((committed.mode ^ mode) & 0o100))
    ) {
      files.delete(path);
    } else files.set(path, { ...entry, status });
  }
  return { head, files, skipped: [], repository: park.copy?.repository };
}

/** A park does not say what was ignored, so the primary checkout's rules stand in for its own. */
async function findIgnored(primary: string, paths: readonly string[]): Promise<Set<string>> {
  const asked = paths.length > 0 && exists(primary) &&
    await readGit(primary, "check-ignore", {
      flags: ["--no-index", "--stdin", "-z"],
      input: paths.map((path) => `./${path}\0`).join(""),
      accept: [1, FATAL],
    });
  if (!asked || asked.code === FATAL) return new Set(paths);
  return new Set([
    ...nulFields(asked.stdout).map((path) => path.slice(2)),
    ...paths.filter(secretByName),
  ]);
}

/** Whether git ignores a version, and so would never commit it. */
export function isIgnored(version: VersionOfFile | undefined): boolean {
  return version?.status === "ignored" || version?.status === "litter";
}
