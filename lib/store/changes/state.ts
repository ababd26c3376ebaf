/** A checkout's files at one moment: a commit, and what differed from it. Read-only. */

import type { Places } from "../../base/places.ts";
import type { Checkout } from "../../git/checkout.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { readChanges } from "../../model/worktree/changes.ts";
import { type FileEntry, isFileOrLink, readEntry } from "../files/manifest.ts";
import { CONTENTS_FILE } from "../objects/contents.ts";
import { repositoryPath, storeGit } from "../objects/repository.ts";
import type { SnapshotContents, SnapshotFile } from "../snapshots/contents.ts";
import { readContents } from "../snapshots/read.ts";
import type { Skipped, Snapshot } from "../snapshots/records.ts";
import type { CheckoutSurvey } from "../snapshots/survey.ts";

/** A file or a link at one moment. Of a committed one, only the blob and the mode are known. */
export interface VersionOfFile extends FileEntry {
  status: SnapshotFile["status"] | "committed";
  /** Set for the commit of a submodule. */
  isSubmodule?: boolean;
}

/** The files of a checkout. Dependencies and build output are no part of it. */
export interface CheckoutState {
  head: string | undefined;
  /** What differs from `head`. A deleted file has null. */
  files: ReadonlyMap<string, VersionOfFile | null>;
  /** What is not known of it. */
  skipped: readonly Skipped[];
  /** For the present, the folder that has the files. */
  folder?: string;
  /** For the past, the store's repository that has them. */
  repository?: string;
}

/** A commit with nothing on top of it. With no commit, there are no files. */
export function stateOfCommit(head: string | undefined): CheckoutState {
  return { head, files: new Map(), skipped: [] };
}

/** A version that git has. `mode` is git's, such as `100644`. */
export function committedVersion(path: string, blob: string, mode: string): VersionOfFile {
  return {
    ...{ path, blob, mtime: 0, size: 0, status: "committed" },
    kind: mode === "120000" ? "link" : "file",
    mode: mode === "100755" ? 0o755 : 0o644,
    isSubmodule: mode === "160000" || undefined,
  };
}

function toFiles(
  { files, removals }: Pick<SnapshotContents, "files" | "removals">,
): CheckoutState["files"] {
  return new Map<string, VersionOfFile | null>([
    ...removals.filter(({ inFolder }) => inFolder).map(({ path }) => [path, null] as const),
    ...files.filter(({ status }) => status !== "staged").map((file) => [file.path, file] as const),
  ]);
}

export function stateOfSnapshot(
  { head, skipped, copy }: Snapshot,
  contents: SnapshotContents,
): CheckoutState {
  return { head, files: toFiles(contents), skipped, repository: copy?.repository };
}

export function stateOfFiles(
  head: string | undefined,
  contents: Pick<SnapshotContents, "files" | "removals">,
): CheckoutState {
  return { head, files: toFiles(contents), skipped: [] };
}

export function stateOfSurvey(survey: CheckoutSurvey): CheckoutState {
  const skipped = survey.repositories.map((path) => ({ path, reason: "a repository of its own" }));
  return { head: survey.head, files: toFiles(survey), skipped, folder: survey.checkout.root };
}

/** The present without its ignored files, for the cost of one `git status`. */
export async function readPresentState({ root }: Pick<Checkout, "root">): Promise<CheckoutState> {
  const changes = await readChanges({ root });
  const files = new Map<string, VersionOfFile | null>();
  for (const { path, code, indexedMode } of changes.files) {
    if (path.endsWith("/") || indexedMode === "160000") continue;
    const status = code === "??" ? "untracked" : "changed";
    files.set(path, isFileOrLink(root, path) ? { ...readEntry(root, path), status } : null);
  }
  return { head: changes.head, files, skipped: [], folder: root };
}

/**
 * The states of some snapshots, by their ids. `folder` is the project's repository. Where that has
 * lost a snapshot's commits, their changes are laid over the last one that it has, without modes.
 */
export async function readPastStates(
  places: Places,
  folder: string,
  snapshots: readonly Snapshot[],
): Promise<Map<string, CheckoutState>> {
  const [all, pruned] = await Promise.all([
    readManyContents(places, snapshots),
    findMissingObjects(folder, snapshots.flatMap(({ head }) => head ?? [])),
  ]);
  const saved = pruned.size > 0 ? [...all.values()].flatMap(({ commits }) => commits) : [];
  return new Map(Array.from(all, ([snapshot, contents]) => {
    const state = stateOfSnapshot(snapshot, contents);
    return [snapshot.id, pruned.has(state.head ?? "") ? withoutCommits(state, saved) : state];
  }));
}

function withoutCommits(state: CheckoutState, saved: SnapshotContents["commits"]): CheckoutState {
  const commits = new Map(saved.map((one) => [one.id, one]));
  const files = new Map(state.files);
  let { head } = state;
  for (let commit; (commit = commits.get(head ?? "")); head = commit.parents[0]) {
    for (const [path, blob] of commit.changes) {
      if (files.has(path)) continue;
      files.set(path, blob ? { ...committedVersion(path, blob, ""), mode: UNKNOWN_MODE } : null);
    }
  }
  return { ...state, head, files };
}

export const UNKNOWN_MODE = -1;

/** One process reads all that are in a repository. A damaged one is left out. */
async function readManyContents(
  places: Places,
  snapshots: readonly Snapshot[],
): Promise<Map<Snapshot, SnapshotContents>> {
  const found = new Map<Snapshot, SnapshotContents>();
  for (const [repository, own] of Map.groupBy(snapshots, ({ copy }) => copy?.repository)) {
    if (repository === undefined) {
      for (const snapshot of own) found.set(snapshot, await readContents(places, snapshot));
      continue;
    }
    const { stdout } = await storeGit(repositoryPath(places, repository), "cat-file", {
      flags: ["--batch=%(rest)"],
      input: own.map(({ copy }, index) => `${copy?.commit}:${CONTENTS_FILE} ${index}\n`).join(""),
    });
    // Each listing is one line of JSON, after a line with its index.
    for (const [, index, text = ""] of stdout.matchAll(/(?<=^|\n)(\d+)\n([^\n]+)/g)) {
      found.set(own[Number(index)] as Snapshot, JSON.parse(text));
    }
  }
  return found;
}
