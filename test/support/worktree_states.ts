// Random states of a worktree, from a seed: what people and their tools really leave in one.

import { dirname, join } from "node:path";
import { WINDOWS, write } from "./world.ts";

const NAMES = ["plain.txt", "with space.md", "한글.txt", "-dash", "deep/er/file.js"]
  .concat(WINDOWS ? [] : ['quo"te', "new\nline", "back\\slash", "star*"]);

/** Numbers below a bound, the same for the same seed. */
function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 0 || 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % bound;
  };
}

/**
 * Each step changes the worktree in one way. Git may refuse one because of those before it, which
 * leaves a state as real as any. New content always has a line that starts with `work_`.
 */
export const STEPS = {
  edit: (s) => s.append(s.tracked()),
  stage: (s) => s.git("add", "--", s.append(s.tracked())),
  stageOnly(s) {
    const path = s.append(s.tracked());
    s.git("add", "--", path);
    s.git("restore", "--source=HEAD", "--worktree", "--", path);
  },
  intendToAdd: (s) => s.git("add", "-N", "--", s.create()),
  delete: (s) => s.remove(s.tracked()),
  stageDeletion: (s) => s.git("rm", "-q", "--cached", "--", s.tracked()),
  rename: (s) => s.git("mv", "--", s.tracked(), `moved-${s.serial()}`),
  untracked: (s) => s.create(),
  binary: (s) => write(s.at(`blob-${s.serial()}`), new Uint8Array([0, 255, ...s.bytes(), 13])),
  ignored: (s) => s.append(s.pick([".env", `notes/${s.pick(NAMES)}`])),
  rebuildable: (s) => write(s.at("node_modules/pad/index.js"), "generated();\n"),
  emptyFolder: (s) => Deno.mkdirSync(s.at(`empty-${s.serial()}/within`), { recursive: true }),
  assumeUnchanged: (s) => s.git("update-index", "--assume-unchanged", s.append(s.tracked())),
  skipWorktree: (s) => s.git("update-index", "--skip-worktree", s.append(s.tracked())),
  hideUntracked: (s) => s.git("config", "status.showUntrackedFiles", "no"),
  splitIndex: (s) => s.git("update-index", "--split-index"),
  sparse: (s) => s.git("sparse-checkout", "set", s.pick(["--sparse-index", "--cone"]), "deep"),
  lineEndings(s) {
    write(s.at(".gitattributes"), "*.crlf text eol=crlf\n");
    write(s.at(`${s.serial()}.crlf`), `${s.work()}mixed\r\n`);
    s.git("add", "-A");
  },
  commit: (s) => s.commit(),
  amend(s) {
    s.commit();
    s.git("commit", "-q", "--amend", "-m", s.work());
  },
  push: (s) => s.git("push", "-q", "-u", "origin", "HEAD"),
  detach: (s) => s.git("switch", "-q", "--detach"),
  switchBranch: (s) => s.git("switch", "-q", "-c", `try/${s.serial()}`),
  orphan: (s) => s.git("checkout", "-q", "--orphan", `orphan-${s.serial()}`),
  worktreeRef(s) {
    s.commit();
    s.git("update-ref", `refs/worktree/${s.serial()}`, "HEAD");
    s.git("reset", "-q", "--keep", "HEAD~");
  },
  stash(s) {
    s.append(s.tracked());
    s.git("stash", "-q");
  },
  conflict(s) {
    s.commit("README.md");
    const theirs = s.git("rev-parse", "HEAD");
    s.git("reset", "-q", "--keep", "HEAD~");
    s.commit("README.md");
    s.git(s.pick(["merge", "cherry-pick", "rebase"]), theirs);
  },
  pausedRebase(s) {
    s.commit();
    s.commit();
    s.append(s.tracked());
    s.git("rebase", "--autostash", "--exec", "false", "HEAD~2");
  },
  bisect(s) {
    for (let count = 0; count < 3; count++) s.commit();
    s.git("bisect", "start", "HEAD", "HEAD~3");
  },
  submodule(s) {
    const name = `lib-${s.serial()}`;
    s.git("submodule", "add", "-q", s.repo.bare, name);
    s.append(`${name}/README.md`);
    if (s.pick([true, false])) s.git("-C", name, "commit", "-qam", "Fix the library");
  },
  nestedRepository(s) {
    const name = `${s.pick(["notes", "node_modules", "tools"])}/repo-${s.serial()}`;
    s.append(`${name}/file`);
    for (const args of [["init", "-q", "--template="], ["add", "-A"], ["commit", "-qm", "Own"]]) {
      s.git("-C", name, ...args);
    }
  },
  nestedWorktree(s) {
    const name = `agent-${s.serial()}`;
    s.git("worktree", "add", "-q", "-b", name, `.claude/worktrees/${name}`, "origin/main");
    s.append(`.claude/worktrees/${name}/README.md`);
    s.git("-C", `.claude/worktrees/${name}`, "add", "-A");
  },
  ...WINDOWS ? {} : {
    mode: (s) => Deno.chmodSync(s.at(s.create()), s.pick([0o755, 0o600, 0o444])),
    link(s) {
      const target = s.pick(["README.md", "../nowhere", s.repo.path, "odd \r\nname\n"]);
      Deno.symlinkSync(target, s.at(`link-${s.serial()}`));
    },
  },
};

/** Applies the named steps to the worktree at `path` of a `world.repo()`. */
export function applySteps(world, { repo, path }, steps, seed = 0) {
  const random = randomFrom(seed);
  let count = 0;
  const s = {
    repo,
    at: (name) => join(path, name),
    pick: (choices) => choices[random(choices.length)],
    serial: () => `${seed}x${++count}`,
    work: () => `work_${s.serial()}\n`,
    bytes: () => new TextEncoder().encode(`\n${s.work()}`),
    git: (...args) => world.tryGit(path, "--literal-pathspecs", ...args).stdout.trim(),
    tracked: () => s.pick(["README.md", "src/app.js"]),
    create: () => s.append(`new-${s.serial()}/${s.pick(NAMES)}`),
    remove(name) {
      write(s.at(name), "");
      Deno.removeSync(s.at(name));
    },
    append(name) {
      Deno.mkdirSync(dirname(s.at(name)), { recursive: true });
      Deno.writeTextFileSync(s.at(name), s.work(), { append: true });
      return name;
    },
    commit(name = s.create()) {
      s.git("add", "--", s.append(name));
      s.git("commit", "-q", "-m", `Change ${count}`);
    },
  };
  for (const step of steps) STEPS[step](s);
}

/** Puts the worktree in the state for `seed`, and gives the names of the steps that led there. */
export function randomWorktreeState(world, worktree, seed, { most = 8 } = {}) {
  const random = randomFrom(seed);
  const names = Object.keys(STEPS);
  const steps = Array.from({ length: 1 + random(most) }, () => names[random(names.length)]);
  applySteps(world, worktree, steps, seed);
  return steps;
}
