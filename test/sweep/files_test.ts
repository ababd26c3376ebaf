import assert from "node:assert/strict";
import { join } from "node:path";
import { assertBlocked, assertSafe, Desk } from "../support/sessions.ts";
import { lacks, snapshot, WINDOWS, write } from "../support/world.ts";

Deno.test("a modified and an untracked file block, and both are named", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  assertSafe(await desk.row(session));
  write(join(session.path, "README.md"), "edited\n");
  write(join(session.path, "new dir", "새 파일.txt"), "new\n");
  const row = await desk.row(session);
  assertBlocked(row, "dirty(2)");
  assert.deepEqual(row.risks[0].items, ["README.md", "new dir/새 파일.txt"]);
  assert.match(row.risks[0].fix, /^steward park /);
});

const HIDDEN_EDITS = {
  "only in the index": (git, edit) => {
    edit();
    git("add", "README.md");
    git("restore", "--source=HEAD", "--worktree", "README.md");
  },
  "under assume-unchanged": (git, edit) => {
    git("update-index", "--assume-unchanged", "README.md");
    edit();
  },
  "under skip-worktree": (git, edit) => {
    git("update-index", "--skip-worktree", "README.md");
    edit();
  },
  "under core.ignoreStat": (git, edit) => {
    git("config", "core.ignoreStat", "true");
    git("rm", "-q", "--cached", "README.md");
    git("add", "README.md");
    edit();
  },
  "under a clean filter that drops it": (git, edit) => {
    git("config", "filter.drop.clean", "echo '# app'");
    write(
      join(git("rev-parse", "--git-common-dir"), "info", "attributes"),
      "README.md filter=drop\n",
    );
    edit();
  },
  "in a checkout whose core.worktree leads elsewhere": (git, edit, path) => {
    git("config", "extensions.worktreeConfig", "true");
    git("worktree", "add", "-q", "--detach", `${path}-decoy`);
    git("config", "--worktree", "core.worktree", `${path}-decoy`);
    edit();
  },
};

for (const [name, hide] of Object.entries(HIDDEN_EDITS)) {
  Deno.test(`an edit ${name} blocks`, async () => {
    using desk = new Desk();
    const { path, ...session } = desk.pushed();
    hide(
      (...args) => desk.git(path, ...args),
      () => write(join(path, "README.md"), "# mine\n"),
      path,
    );
    const row = await desk.row(session);
    assertBlocked(row, "dirty(1)");
    assert.deepEqual(row.risks[0].items, ["README.md"]);
  });
}

Deno.test("an untracked file blocks though status.showUntrackedFiles hides it", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  desk.git(session.path, "config", "status.showUntrackedFiles", "no");
  write(join(session.path, "new.js"), "new\n");
  assertBlocked(await desk.row(session), "dirty(1)");
});

Deno.test("a changed mode blocks though core.fileMode hides it", { ignore: WINDOWS }, async () => {
  using desk = new Desk();
  const session = desk.pushed();
  desk.git(session.path, "config", "core.fileMode", "false");
  Deno.chmodSync(join(session.path, "README.md"), 0o755);
  assertBlocked(await desk.row(session), "dirty(1)");
});

Deno.test("flags on unedited files, and a sparse checkout, do not block", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  desk.git(session.path, "sparse-checkout", "set", "docs");
  desk.git(session.path, "update-index", "--assume-unchanged", "README.md");
  assertSafe(await desk.row(session));
  write(join(session.path, "src", "app.js"), "written outside the cone\n");
  assertBlocked(await desk.row(session), "dirty(1)");
});

Deno.test("an ignored .env found nowhere else blocks, and node_modules does not", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [secret, built] = [desk.pushed(repo), desk.pushed(repo)];
  write(join(secret.path, ".env"), "KEY=1\n");
  write(join(built.path, "node_modules", "left-pad", "index.js"), "");
  write(join(built.path, "dist", "app.js"), "");
  const row = await desk.row(secret);
  assertBlocked(row, "local-only(1)");
  assert.deepEqual(row.risks[0].items, [".env"]);
  assertSafe(await desk.row(built));
});

Deno.test("an ignored file is kept only by an identical one in the primary checkout", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  for (const root of [session.path, session.repo.path]) write(join(root, "notes", "a.md"), "one\n");
  assertSafe(await desk.row(session));
  write(join(session.repo.path, "notes", "a.md"), "two\n");
  assertBlocked(await desk.row(session), "local-only(1)");
});

Deno.test(
  "a primary copy that is a link into the worktree is no copy",
  { ignore: WINDOWS },
  async () => {
    using desk = new Desk();
    const session = desk.pushed();
    Deno.symlinkSync(write(join(session.path, ".env"), "KEY=1\n"), join(session.repo.path, ".env"));
    assertBlocked(await desk.row(session), "local-only(1)");
  },
);

Deno.test("a name of build output counts only where it can be build output", async () => {
  using desk = new Desk();
  const files = { ".gitignore": "dist/\ntarget/\n*.key\nnotes/\n", "build/make.sh": "make\n" };
  const session = desk.pushed(desk.repo("app", { files }));
  for (
    const path of ["notes/dist/a.md", "target/b.md", "build/c.key", "dist/.env", "dist/app.js"]
  ) {
    write(join(session.path, path), "mine\n");
  }
  const [{ items }] = (await desk.row(session)).risks;
  assert.deepEqual(items.sort(), ["build/c.key", "dist/.env", "notes/dist/a.md", "target/b.md"]);
});

Deno.test("users can add to the list of what is rebuildable", async () => {
  using desk = new Desk();
  const session = desk.pushed(desk.repo("app", { files: { ".gitignore": "gen/\n*.tmp\n" } }));
  write(join(session.path, "gen", "a"), "a");
  write(join(session.path, "run.tmp"), "b");
  assertBlocked(await desk.row(session), "local-only(2)");
  const list = "\ufeff# ours\r\n\r\ngen/\r\n*.TMP  # noise\r\n";
  write(join(desk.places.config, "session-sweep-rebuildable.txt"), list);
  assertSafe(await desk.row(session));
});

Deno.test(
  "a link out of the worktree or its node_modules is not followed",
  { ignore: WINDOWS },
  async () => {
    using desk = new Desk();
    const repo = desk.repo();
    const outside = desk.repo("outside").path;
    write(join(outside, "unsaved.txt"), "would block if it were seen\n");
    const [inner, whole] = [desk.pushed(repo), desk.pushed(repo)];
    for (const folder of ["node_modules", "notes"]) {
      Deno.mkdirSync(join(inner.path, folder));
      Deno.symlinkSync(outside, join(inner.path, folder, "linked"));
    }
    Deno.symlinkSync(outside, join(whole.path, "node_modules"));
    assertSafe(await desk.row(inner));
    assertSafe(await desk.row(whole));
  },
);

Deno.test(
  "an ignored file whose name is not UTF-8 blocks",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    using desk = new Desk();
    const session = desk.pushed();
    const script = `mkdir notes && echo mine > "notes/$(printf 'caf\\351')"`;
    await desk.spawn("sh", ["-c", script], { cwd: session.path }).finished;
    assertBlocked(await desk.row(session), "unreadable");
  },
);

Deno.test("a corrupt index blocks", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  write(desk.git(session.path, "rev-parse", "--git-path", "index"), new Uint8Array(64));
  assertBlocked(await desk.row(session), "unreadable");
});

Deno.test("a folder with a note and no .git is a leftover, claimed or not", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  Deno.removeSync(join(session.path, ".git"));
  const stray = join(session.repo.path, ".claude", "worktrees", "stray");
  write(join(stray, "note.md"), "mine\n");
  assertBlocked(await desk.row(session), "leftover");
  const row = await desk.row({ id: `worktree:${stray}` }, { thresholds: { stale: 0 } });
  assertBlocked(row, "leftover");
  assert.deepEqual(row.risks[0].items, ["note.md"]);
});

Deno.test("what was staged in a worktree whose folder is gone blocks, until the fix", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  const session = desk.pushed();
  write(join(session.path, "staged.js"), "mine\n");
  desk.git(session.path, "add", "staged.js");
  // This one has no content in the index, so there is nothing of it left to lose.
  desk.git(session.path, "add", "--intent-to-add", write(join(session.path, "meant.js"), ""));
  Deno.removeSync(session.path, { recursive: true });
  for (const label of ["dirty(1)", "unpushed(1)"]) {
    const row = await desk.row(session);
    assertBlocked(row, label);
    assert.equal((await desk.spawn("sh", ["-c", row.risks[0].fix]).finished).code, 0);
  }
  assertSafe(await desk.row(session));
  assert.equal(desk.git(session.repo.bare, "show", `${session.branch}:staged.js`), "mine");
});

Deno.test("a touched LFS file is clean, an edited one is not, and git-lfs is not run", {
  ignore: lacks("git-lfs"),
}, async () => {
  using desk = new Desk();
  const session = desk.session(desk.repo());
  desk.git(session.path, "lfs", "install", "--local", "--skip-repo");
  desk.commit(session.path, { ".gitattributes": "*.bin filter=lfs -text\n", "big.bin": "large\n" });
  desk.git(session.path, "push", "-q", "--no-verify", "origin", "HEAD");
  Deno.utimeSync(join(session.path, "big.bin"), 1, 1);
  const before = snapshot(desk.root);
  assertSafe(await desk.row(session));
  assert.deepEqual(snapshot(desk.root), before);
  write(join(session.path, "big.bin"), "other\n");
  assertBlocked(await desk.row(session), "dirty(1)");
});

Deno.test("under a rule such as dist/*, the folder is build output only if nothing in it is tracked", async () => {
  using desk = new Desk();
  const files = {
    ".gitignore": "/dist/*\n!.gitkeep\n/build/*\n!make.sh\n",
    "dist/.gitkeep": "",
    "build/make.sh": "make\n",
  };
  const session = desk.pushed(desk.repo("app", { files }));
  for (const path of ["dist/app.js", "dist/css/a.css"]) write(join(session.path, path), "built\n");
  assertSafe(await desk.row(session));
  const mine = ["build/plans/a.md", "dist/.env", "dist/NOTES.md", "dist/release.keystore"];
  for (const path of mine) write(join(session.path, path), "mine\n");
  assert.deepEqual((await desk.row(session)).risks[0].items.sort(), mine);
});

Deno.test("what a clean filter dropped blocks after git add, unless the primary checkout has it", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  const files = { ".gitattributes": "*.ipynb filter=strip\n", "a.ipynb": "cell\n" };
  const session = desk.pushed(desk.repo("app", { files }));
  desk.git(session.path, "config", "filter.strip.clean", "grep -v output");
  assertSafe(await desk.row(session));
  Deno.utimeSync(write(join(session.path, "a.ipynb"), "cell\noutput of a long run\n"), 1, 1);
  desk.git(session.path, "add", "a.ipynb");
  assertBlocked(await desk.row(session), "dirty(1)");
  write(join(session.repo.path, "a.ipynb"), "cell\noutput of a long run\n");
  assertSafe(await desk.row(session));
});

Deno.test("a new file blocks though core.ignoreCase takes it for a tracked one", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  using desk = new Desk();
  const session = desk.pushed();
  desk.git(session.path, "config", "core.ignoreCase", "true");
  write(join(session.path, "readme.md"), "mine\n");
  assertBlocked(await desk.row(session), "dirty(1)");
});
