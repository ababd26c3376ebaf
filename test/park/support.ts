// What the tests of park and restore share.

import assert from "node:assert/strict";
import { basename, dirname, join, relative } from "node:path";
import { exists, listNames } from "../../lib/base/files/read.ts";
import { listRepositories, repositoryPath } from "../../lib/store/objects/repository.ts";
import { applySteps } from "../support/worktree_states.ts";
import { findProgram, snapshot, walk } from "../support/world.ts";

/** A session whose worktree has been through the steps. */
export function sessionWith(desk, steps, repo = desk.repo()) {
  const session = desk.session(repo);
  applySteps(desk, session, steps);
  return session;
}

/** The bytes and modes of a worktree, and what git says of every checkout in it. */
export function stateOf(world, path) {
  const isRebuilt = (name) => /^node_modules($|\/pad)/.test(name);
  const files = snapshot(path, {
    times: false,
    skip: (name) => isRebuilt(name) || basename(name) === ".git",
  });
  const checkouts = [...walk(path)].filter((one) => basename(one) === ".git").map(dirname).sort();
  const questions = [
    ["status", "--porcelain=v2", "--branch", "-uall"],
    ["ls-files", "-v", "--stage"],
    ["diff", "--cached"],
    ["log", "-g", "--format=%H", "HEAD"],
    ["for-each-ref", "refs/worktree", "refs/bisect"],
  ];
  const answers = checkouts.map((root) => [
    relative(path, root),
    ...questions.map((args) => world.tryGit(root, "--no-optional-locks", ...args).stdout),
  ]);
  return { files, answers };
}

/** Does the worst that a user can to what a removed worktree leaves: its branches and objects. */
export function pruneEverything(world, repo) {
  const branches = world.git(repo.path, "for-each-ref", "--format=%(refname:short)", "refs/heads");
  for (const branch of branches.split("\n").filter((name) => name !== "main")) {
    world.git(repo.path, "branch", "-q", "-D", branch);
  }
  world.git(repo.path, "worktree", "prune");
  world.git(repo.path, "reflog", "expire", "--expire=now", "--all");
  world.git(repo.path, "gc", "-q", "--prune=now");
}

/** Parks one worktree, which must succeed, and gives the park's id. */
export async function park(world, path, ...flags) {
  const { code, stdout, stderr } = await world.steward(["park", path, "--json", ...flags]);
  assert.equal(code, 0, stdout + stderr);
  const { parked } = JSON.parse(stdout);
  assert.equal(parked.length, 1);
  assert.equal(exists(path), flags.includes("--keep"));
  return parked[0].id;
}

/** Asserts that no run has left anything half done. */
export function assertTidy(world, { repo, path }) {
  for (const folder of [dirname(path), join(repo.path, ".git")]) {
    assert.equal(exists(join(folder, ".steward-transit")), false, `transit in ${folder}`);
  }
  const parks = join(world.places.store, "parks");
  const ids = listNames(parks).filter((name) => name !== "lock");
  for (const id of ids) {
    const names = listNames(join(parks, id));
    assert.ok(names.includes("state.saved") && !names.includes("restoring.json"), names.join());
  }
  assert.equal(world.git(repo.path, "for-each-ref", "refs/steward"), "");
  assert.deepEqual(listNames(join(repo.path, ".git", "steward")), ids.map((id) => `${id}.park`));
  const refs = listRepositories(world.places).flatMap((name) =>
    world.git(
      repositoryPath(world.places, name),
      "for-each-ref",
      "--format=%(refname:lstrip=2)",
      "refs/parks",
    )
      .split("\n").filter(Boolean)
  );
  assert.deepEqual([...new Set(refs)].sort(), ids);
}

/** Has a shell script run just before each git call that has `word` among its arguments. */
export function beforeGit(world, word, script) {
  const real = JSON.stringify(findProgram("git"));
  world.shadow("git", `case " $* " in *" ${word} "*) ${script};; esac\nexec ${real} "$@"`);
}
