import assert from "node:assert/strict";
import { join } from "node:path";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { lacks, write } from "../support/world.ts";

function withSubmodule(desk) {
  const session = desk.session(desk.repo());
  desk.git(session.path, "submodule", "add", "-q", desk.repo("lib").bare, "lib");
  desk.git(session.path, "config", "-f", ".gitmodules", "submodule.lib.ignore", "all");
  desk.commit(session.path, {}, "Add lib");
  desk.git(session.path, "push", "-q", "origin", "HEAD");
  return { ...session, lib: join(session.path, "lib") };
}

const IN_A_SUBMODULE = {
  "an edit": (_desk, lib) => write(join(lib, "README.md"), "mine\n"),
  "an ignored file": (_desk, lib) => write(join(lib, ".env"), "KEY=1\n"),
  "a stash": (desk, lib) => {
    write(join(lib, "README.md"), "mine\n");
    desk.git(lib, "stash");
  },
  "a commit on a branch that is not checked out": (desk, lib) => {
    desk.git(lib, "switch", "-q", "-c", "side");
    desk.commit(lib, { "mine.js": "" });
    desk.git(lib, "switch", "-q", "main");
  },
  "a commit, once it is deinitialised": (desk, lib) => {
    desk.commit(lib, { "mine.js": "" });
    desk.git(join(lib, ".."), "submodule", "deinit", "-q", "--force", "lib");
  },
};

for (const [what, make] of Object.entries(IN_A_SUBMODULE)) {
  Deno.test(`a submodule with ${what} blocks`, async () => {
    using desk = new Desk();
    const session = withSubmodule(desk);
    assertSafe(await desk.row(session));
    make(desk, session.lib);
    const row = await desk.row(session);
    assertBlocked(row, "nested");
    assert.doesNotMatch(row.risks[0].fix, /refs\/heads\/main$/);
  });
}

Deno.test("a file in the folder of a submodule that is not checked out blocks", async () => {
  using desk = new Desk();
  const session = withSubmodule(desk);
  desk.git(session.path, "submodule", "deinit", "-q", "lib");
  assertSafe(await desk.row(session));
  write(join(session.lib, "note.md"), "mine\n");
  assertBlocked(await desk.row(session), "dirty(1)");
});

for (const place of ["tool", "notes/a/b", "node_modules/pkg", "node_modules/@scope/pkg", "dist"]) {
  Deno.test(`a clone at ${place} blocks only while it holds work`, async () => {
    using desk = new Desk();
    const session = desk.pushed();
    desk.git(session.path, "clone", "-q", desk.repo("lib").bare, place);
    assertSafe(await desk.row(session));
    desk.commit(join(session.path, place), { "mine.js": "" });
    assertBlocked(await desk.row(session), "nested");
  });
}

Deno.test("a dependency folder is not walked below its packages' roots", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  write(join(session.path, "node_modules", "pkg", "deep", ".git", "HEAD"), "not a repository");
  assertSafe(await desk.row(session));
});

Deno.test("a repository begun in a tracked folder blocks, though git status shows nothing", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  desk.git(join(session.path, "src"), "init", "-q");
  desk.commit(join(session.path, "src"), {}, "Only here");
  assert.equal(desk.git(session.path, "status", "--porcelain"), "");
  assertBlocked(await desk.row(session), "nested");
});

Deno.test("a worktree inside a worktree blocks with its edits", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  const inner = join(session.path, ".claude", "worktrees", "agent");
  desk.git(session.path, "worktree", "add", "-q", "-b", "agent", inner);
  const later = { now: desk.now + 30 * 86_400_000 };
  assertSafe(await desk.row(session, later));
  write(join(inner, "README.md"), "mine\n");
  assertBlocked(await desk.row(session, later), "nested");
});

Deno.test("an untracked folder that holds only a damaged repository blocks", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const damages = {
    "tool": (gitDir) => write(join(gitDir, "HEAD"), ""),
    "src/a/b": (gitDir) => Deno.removeSync(join(gitDir, "HEAD")),
    "c/d": (gitDir) => Deno.removeSync(join(gitDir, "refs"), { recursive: true }),
  };
  const sessions = Object.entries(damages).map(([place, damage]) => {
    const session = desk.session(repo);
    desk.git(session.path, "init", "-q", place);
    desk.git(join(session.path, place), "commit", "-q", "--allow-empty", "-m", "Only here");
    damage(join(session.path, place, ".git"));
    assert.equal(desk.git(session.path, "status", "--porcelain"), "");
    return session;
  });
  const empty = desk.session(repo);
  Deno.mkdirSync(join(empty.path, "a", "b"), { recursive: true });
  const { rows } = await desk.sweep();
  for (const { id } of sessions) assertBlocked(rowOf(rows, id), "nested");
  assertSafe(rowOf(rows, empty.id));
});

Deno.test("a submodule's LFS content blocks until it is uploaded, though its commit is pushed", {
  ignore: lacks("git-lfs"),
}, async () => {
  // An older git-lfs cannot upload to a folder under the defaults of git 3.0.
  using desk = new Desk({ git3: false });
  const session = withSubmodule(desk);
  desk.git(session.lib, "lfs", "install", "--local", "--skip-repo");
  desk.commit(session.lib, { ".gitattributes": "*.bin filter=lfs -text\n", "big.bin": "large\n" });
  desk.git(session.lib, "push", "-q", "--no-verify", "origin", "HEAD");
  desk.git(session.path, "update-index", "lib");
  desk.commit(session.path, {}, "Update lib");
  desk.git(session.path, "push", "-q", "origin", "HEAD");
  const row = await desk.row(session);
  assertBlocked(row, "nested");
  assert.deepEqual(row.risks[0].items, ["big.bin"]);
  desk.git(session.lib, "lfs", "push", "--all", "origin");
  assertSafe(await desk.row(session));
});
