// Random worktree states from a seed. Each piece of work is a mark that exists nowhere else.

import { join } from "node:path";
import { write } from "../support/world.ts";

export const MARK = /work-\d+-\d+/g;

/** Each state edits a file of its own, so that landing never conflicts. */
export const TRACKED_FILES = Object.fromEntries(
  Array.from({ length: 8 }, (_, slot) => [`area${slot}/tracked.txt`, "first line\n"]),
);

/** A linear congruential generator, of which only the high bits are used. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 2654435761) >>> 0;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return {
    chance: (odds) => next() < odds,
    pick: (items) => items[Math.floor(next() * items.length)],
  };
}

const COMMITTING = {
  "commit": (s) => s.commit(),
  "commit a new file": (s) => s.commit(`area${s.slot}/${s.name()}.txt`),
  "amend": (s) => s.hasCommits() && s.commit(s.tracked, "--amend"),
  "commit and revert": (s) => {
    s.commit(`area${s.slot}/${s.name()}.txt`);
    s.git("revert", "--no-edit", "HEAD");
    s.reverted.add(s.lastMark);
  },
  "detach": (s) => s.git("switch", "--detach"),
  "switch branch": (s) => s.git("switch", "-c", s.name()),
  "merge main in": (s) => s.git("merge", "-m", "Catch up", "origin/main"),
};

const SHARING = {
  "push": (s) => s.git("push", "--force", "origin", `HEAD:refs/heads/${s.branch}`),
  "push under another name": (s) => s.git("push", "origin", `HEAD:refs/heads/${s.name()}`),
  "push as a tag": (s) => s.git("push", "origin", `HEAD:refs/tags/${s.name()}`),
  "merge": (s) => s.land("merge"),
  "rebase-merge": (s) =>
    s.git("rev-list", "--merges", "origin/main..HEAD").stdout === "" && s.land("rebase"),
  "squash": (s) => {
    // Squashed work counts as kept, though a squash drops what was undone on the way.
    if (s.land("squash")) { for (const mark of s.reverted) s.squashedAway.add(mark); }
  },
};

const ON_THE_REMOTE = {
  "delete the remote branch": (s) =>
    s.desk.git(s.repo.bare, "update-ref", "-d", `refs/heads/${s.branch}`),
  "overwrite the remote branch": (s) =>
    s.desk.elsewhere(s.repo, (clone) => {
      s.desk.git(clone, "switch", "-C", s.branch, "main");
      s.desk.commit(clone, { [s.name()]: "" });
    }),
  "main moves on": (s) =>
    s.desk.elsewhere(s.repo, (clone) => s.desk.commit(clone, { [s.name()]: "" })),
  "fetch": (s) => s.desk.fetch(s.repo),
};

const HARMLESS = {
  "build": (s) =>
    ["node_modules/a/index.js", "dist/app.js"].map((path) => write(s.at(path), "built\n")),
  "copy an ignored file": (s) => {
    const path = `notes/${s.name()}.md`;
    write(join(s.repo.path, path), Deno.readTextFileSync(s.edit(path)));
  },
  "touch": (s) => Deno.utimeSync(s.at(s.tracked), 1, 1),
  "flag an unedited file": (s) => s.git("update-index", "--assume-unchanged", "README.md"),
  "clone inside": (s) => s.git("clone", s.repo.bare, `notes/${s.name()}`),
};

const LEAVING_WORK = {
  "edit": (s) => s.edit(s.tracked),
  "stage": (s) => s.git("add", s.edit(s.tracked)),
  "stage and restore": (s) => {
    s.git("add", s.edit(s.tracked));
    s.git("restore", "--source=HEAD", "--worktree", s.tracked);
  },
  "intend to add": (s) => s.git("add", "--intent-to-add", s.edit(`${s.name()}.txt`)),
  "untracked": (s) =>
    s.edit(s.random.pick(["new.txt", "a b/세션.txt", "-rf", "x/node_modules.txt"])),
  "untracked, hidden by config": (s) => {
    s.git("config", "status.showUntrackedFiles", "no");
    s.edit("hidden.txt");
  },
  "ignored": (s) => s.edit(s.random.pick([".env", "notes/a/b.md", "notes/dist/c.md", "dist/.env"])),
  "excluded": (s) => {
    write(join(s.repo.path, ".git", "info", "exclude"), "*.local\n");
    s.edit("settings.local");
  },
  "edit under a flag": (s) => {
    s.git("update-index", s.random.pick(["--assume-unchanged", "--skip-worktree"]), s.tracked);
    s.edit(s.tracked);
  },
  "stash": (s) => s.git("stash", "push", "--", s.edit(s.tracked)),
  "worktree ref": (s) => {
    s.commit();
    s.git("update-ref", "refs/worktree/saved", "HEAD");
    s.git("reset", "--hard", "HEAD~");
  },
  "nested repository": (s) => {
    const place = s.random.pick(["inner", "notes/inner", "node_modules/inner", `area${s.slot}`]);
    const file = s.edit(`${place}/${s.name()}.txt`);
    for (const args of [["init"], ["add", file], ["commit", "-m", "Inner"], ["rm", file]]) {
      s.git("-C", place, ...args);
    }
  },
  "nested worktree": (s) => {
    const place = `.claude/worktrees/${s.name()}`;
    s.git("worktree", "add", "--detach", place);
    if (s.random.chance(0.7)) s.edit(`${place}/README.md`);
  },
  "pause a rebase": (s) => s.git("rebase", "--force-rebase", "--exec", "false", "origin/main"),
};

const ENDINGS = {
  "delete the folder": (s) => Deno.removeSync(s.path, { recursive: true }),
  "lose .git": (s) => Deno.removeSync(s.at(".git")),
};

class State {
  #count = 0;
  steps = [];
  reverted = new Set();
  squashedAway = new Set();

  constructor(desk, repo, seed, random) {
    Object.assign(this, desk.session(repo, { name: `w${seed}` }), { desk, seed, random });
    this.gitDir = join(repo.path, ".git", "worktrees", `w${seed}`);
    this.slot = seed % Object.keys(TRACKED_FILES).length;
    this.tracked = `area${this.slot}/tracked.txt`;
  }

  /** A step that git refuses in this state is simply one that did not happen. */
  git(...args) {
    return this.desk.tryGit(this.path, ...args);
  }

  at(path) {
    return join(this.path, path);
  }

  name() {
    return `n${this.seed}x${++this.#count}`;
  }

  edit(path) {
    this.lastMark = `work-${this.seed}-${++this.#count}`;
    Deno.mkdirSync(join(this.at(path), ".."), { recursive: true });
    Deno.writeTextFileSync(this.at(path), `${this.lastMark}\n`, { append: true });
    return this.at(path);
  }

  commit(path = this.tracked, ...flags) {
    this.git("add", this.edit(path));
    this.git("commit", "-m", "Work", ...flags);
  }

  hasCommits() {
    return this.git("rev-list", "origin/main..HEAD").stdout !== "";
  }

  land(style) {
    try {
      this.desk.land(this, style);
    } catch {
      // It conflicts, or changes nothing, and so stays as a pushed branch.
      return false;
    }
    if (this.random.chance(0.85)) this.desk.fetch(this.repo);
    else this.steps.push("(not fetched)");
    return true;
  }
}

/** A session whose worktree has been through some random steps. */
export function buildState(desk, repo, seed, random) {
  const state = new State(desk, repo, seed, random);
  const stages = [
    [0.8, { commit: COMMITTING.commit }],
    [0.5, COMMITTING],
    [0.3, COMMITTING],
    [0.85, SHARING],
    [0.3, ON_THE_REMOTE],
    [0.2, COMMITTING],
    [0.15, SHARING],
    [0.5, HARMLESS],
    [0.35, LEAVING_WORK],
    [0.1, LEAVING_WORK],
    [0.08, ENDINGS],
  ];
  for (const [odds, steps] of stages) {
    if (!random.chance(odds)) continue;
    const name = random.pick(Object.keys(steps));
    state.steps.push(name);
    steps[name](state);
  }
  return state;
}
