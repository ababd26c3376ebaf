// What the tests of clean share.

import assert from "node:assert/strict";
import { join } from "node:path";
import { activityFiles } from "../../lib/git/worktrees.ts";
import { exists, listNames } from "../../lib/base/files/read.ts";
import { DAY } from "../../lib/base/clock.ts";
import { stateOf } from "../park/support.ts";

export const CLEAN = ["clean", "--yes"];
export const UNDO = ["clean", "--undo"];

export const namesOf = (things) => things.map(({ name }) => name).sort();

export function branchesOf(desk, repo) {
  return desk.git(repo.path, "for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n");
}

/** Every ref but the parks' own, every branch's settings, and the state of some worktrees. */
export function everything(desk, repos, paths) {
  const lines = (repo, ...args) => desk.git(repo.path, ...args).split("\n").sort();
  return {
    refs: repos.map((repo) =>
      lines(repo, "for-each-ref").filter((line) => !/\trefs\/steward\/(?!cleaned)/.test(line))
    ),
    settings: repos.map((repo) => lines(repo, "config", "--local", "--list")),
    remotes: repos.map((repo) => desk.git(repo.bare, "for-each-ref")),
    worktrees: paths.map((path) => stateOf(desk, path)),
  };
}

/** Drops every commit that no ref keeps. */
export function collectGarbage(desk, repo) {
  desk.git(repo.path, "worktree", "prune");
  // The world's dates are years old, so the reflogs of what stays would expire too.
  const keepReflogs = ["-c", "gc.reflogExpire=never", "-c", "gc.reflogExpireUnreachable=never"];
  desk.git(repo.path, ...keepReflogs, "gc", "-q", "--prune=now");
}

/** Makes a worktree that has no session look untouched for 20 days. */
export function age(desk, path) {
  const gitDir = desk.git(path, "rev-parse", "--absolute-git-dir");
  const then = new Date(desk.now - 20 * DAY);
  for (const file of [...activityFiles(gitDir).filter(exists), path]) {
    Deno.utimeSync(file, then, then);
  }
}

export function assertNothingDone({ parked, branches, archived, recovered, bytesWon }) {
  assert.deepEqual([parked, branches, archived, recovered, bytesWon], [[], [], [], [], 0]);
}

export function journalsOf(desk) {
  return listNames(join(desk.places.store, "journal", "clean"));
}
