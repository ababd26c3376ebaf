// Trees whose state nobody meant, and people who commit while a shutdown does.

import assert from "node:assert/strict";
import { join } from "node:path";
import { readConfig } from "../../lib/git/config.ts";
import { MAX_FILE_BYTES } from "../../lib/commands/shutdown/tree/hazards.ts";
import { readChanges } from "../../lib/model/worktree/changes.ts";
import { readLocalFiles } from "../../lib/model/worktree/local_files.ts";
import { findProgram, lacks, WINDOWS, World, write } from "../support/world.ts";
import { Session, TOKEN } from "./session.ts";

const POSIX = { ignore: WINDOWS };

/** Runs a script once, with the checkout's own index, just before a git call that has these words. */
function interrupt(session, words, script) {
  const done = join(session.world.root, "interrupted");
  session.world.shadow(
    "git",
    `git() { "${findProgram("git")}" "$@"; }
case " $* " in *" ${words} "*)
  mkdir "${done}" 2>/dev/null && (unset GIT_INDEX_FILE; ${script}) </dev/null >&2
esac
git "$@"`,
  );
}

const THEIR_COMMIT = "echo b > b.txt; git add b.txt; git commit -qnm Theirs";

for (
  const [moment, arrange] of Object.entries({
    "while files are hashed": (session) => interrupt(session, "--replace", THEIR_COMMIT),
    "as git commit starts": (session) => interrupt(session, "commit", THEIR_COMMIT),
    "while a hook runs": (session) =>
      session.hook("pre-commit", `rm "$0"; unset GIT_INDEX_FILE; ${THEIR_COMMIT}`),
  })
) {
  Deno.test(`a commit that somebody makes ${moment} stands`, POSIX, async () => {
    using world = new World();
    const session = Session.on(world).write({ "a.txt": "a" });
    arrange(session);

    assert.equal((await session.run()).tree.status, "failed");
    assert.deepEqual([session.git("log", "--format=%s"), session.pushed()], ["Theirs\nStart", ""]);
    assert.equal(session.git("status", "--porcelain"), "?? a.txt");
    await session.resume();
    assert.deepEqual([session.committed(), session.pushed()], [["a.txt"], session.head()]);
  });
}

Deno.test("a commit right after the shutdown's is neither undone nor pushed", POSIX, async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  session.hook("post-commit", `rm "$0"; unset GIT_INDEX_FILE; ${THEIR_COMMIT}`);

  assert.match((await session.run()).tree.summary, /another commit was made/);
  assert.deepEqual([session.git("log", "-1", "--format=%s"), session.pushed()], ["Theirs", ""]);
  await session.resume();
  assert.deepEqual(session.filesIn(session.repo.bare).filter((path) => /txt/.test(path)), [
    "a.txt",
    "b.txt",
  ]);
});

Deno.test("a branch that somebody switches to meanwhile gets no commit", POSIX, async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  interrupt(session, "--replace", "git switch -q main");

  assert.equal((await session.run()).tree.status, "failed");
  assert.equal(session.git("log", "--all", "--format=%s"), "Start");
});

Deno.test("what somebody stages meanwhile stays staged", POSIX, async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a", "c.txt": "c" });
  interrupt(session, "commit", "echo b > b.txt; echo more > a.txt; git add a.txt b.txt");

  await session.run();
  assert.deepEqual(session.committed(), ["a.txt", "c.txt"]);
  assert.equal(session.git("status", "--porcelain"), "M  a.txt\nA  b.txt");
});

Deno.test("both halves of a rename go, or neither", async () => {
  using world = new World();
  const test = `one();\ntwo();\nlogIn("${TOKEN}");\n`;
  const files = {
    "big.bin": new Uint8Array(MAX_FILE_BYTES + 1),
    "a_test.js": test,
    "b.js": `${TOKEN}\nb();\n`,
  };
  const session = Session.on(world, "dates", { files });
  session.git("mv", "big.bin", "large.bin");
  session.git("mv", "a_test.js", "login_test.js");
  for (const path of ["b.js", "README.md"]) Deno.removeSync(join(session.cwd, path));
  session.write({ "src/edited.js": `${files["b.js"]}more();\n` });

  const { tree } = await session.run();
  assert.deepEqual([session.committed(), session.pushed()], [["README.md"], session.head()]);
  assert.ok(tree.details.includes("left out big.bin: deleted, but it seems renamed to large.bin"));
  assert.match(session.git("status", "--porcelain"), /^R {2}big.bin -> large.bin$/m);

  await session.run("--include", "large.bin");
  assert.deepEqual([session.committed(), session.pushed()], [
    ["big.bin", "large.bin"],
    session.head(),
  ]);
});

Deno.test("conflict markers are held back, staged, unstaged or committed", async () => {
  using world = new World();
  const session = Session.on(world).write({ "README.md": "stashed\n", "package.json": "1\r\n" });
  session.git("stash", "-q");
  world.commit(session.cwd, { "README.md": "ours\n", "package.json": "2\r\n" });
  world.tryGit(session.cwd, "stash", "pop");
  session.git("reset", "-q");
  session.git("add", "README.md");

  const { tree } = await session.write({ "title.md": "Heading\n=======\n" }).run();
  assert.deepEqual(session.committed(), ["title.md"]);
  assert.deepEqual(tree.details, [
    "left out README.md: line 1 is a conflict marker",
    "left out package.json: line 1 is a conflict marker",
  ]);

  session.git("commit", "-qam", "Both");
  world.commit(session.cwd, { "package.json": "{}" });
  const { questions } = await session.run();
  assert.match(questions[0].question, /publish README.md \(line 1 is a conflict marker\)\. /);
});

Deno.test("it asks if most files are missing, and not if they were moved", async () => {
  using world = new World();
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`old/${n}.js`, `${n}`]));
  const session = Session.on(world, "dates", { files });
  Deno.renameSync(join(session.cwd, "old"), join(session.cwd, "new"));
  assert.equal((await session.run()).ok, true);
  const moved = session.head();

  Deno.removeSync(join(session.cwd, "new"), { recursive: true });
  const { questions, flags } = await session.run();
  assert.equal(questions[0].question, "30 of 34 tracked files are missing. Commit, or leave?");
  assert.deepEqual(flags, ["--on-missing commit", "--on-missing leave"]);
  assert.equal((await session.resume("--on-missing", "leave")).ok, true);
  assert.equal(session.head(), moved);
  await session.run("--on-missing", "commit");
  assert.deepEqual([session.committed().length, session.pushed()], [30, session.head()]);
});

Deno.test(
  "links to the primary checkout and the sandbox's files are nobody's work",
  POSIX,
  async () => {
    using world = new World();
    const repo = world.repo();
    const root = world.worktree(repo, "dates", "dates");
    const session = new Session(world, repo, root);
    write(join(repo.path, "node_modules/a.js"), "a");
    Deno.symlinkSync(join(repo.path, "node_modules"), join(root, "node_modules"));
    for (
      const path of [
        ".bashrc",
        ".env",
        "HEAD",
        "objects",
        ".claude/agents",
        "src/.zshrc",
        "src/HEAD",
        "src/objects",
        "src/refs",
      ]
    ) {
      Deno.chmodSync(write(join(root, path), ""), 0o444);
    }
    const { contents } = await readLocalFiles(root, await readConfig(root));
    assert.deepEqual([contents.dirty, contents.localOnly, (await readChanges({ root })).files], [
      [],
      [],
      [],
    ]);

    session.git("add", ".bashrc");
    Deno.symlinkSync("../../../src", join(root, "vendor"));
    Deno.symlinkSync("README.md", join(root, "AGENTS.md"));
    Deno.chmodSync(write(join(root, ".profile"), "mine"), 0o444);
    session.write({ ".nojekyll": "" });
    const { tree } = await new Session(world, repo, join(root, "src")).run();
    assert.deepEqual(session.committed(), [".nojekyll", ".profile", "AGENTS.md"]);
    assert.deepEqual(tree.details, [
      "left out .bashrc: an empty file that the sandbox left",
      "left out node_modules: a link that works only on this machine",
      "left out vendor: a link that works only on this machine",
    ]);
  },
);

Deno.test("a token in an unpushed commit's message is asked about", async () => {
  using world = new World();
  const session = Session.on(world);
  const id = world.commit(session.cwd, { "a.txt": "a" }, `Log in\n\nWith ${TOKEN}`);

  const { questions: [{ question }] } = await session.run();
  assert.ok(
    question.includes(`message of ${id.slice(0, 7)} (line 3 seems to hold a GitHub token)`),
  );
  assert.equal(session.pushed(), "");
});

Deno.test("a token under LFS is asked about, and a rename there stays whole", {
  ignore: lacks("git-lfs"),
}, async () => {
  using world = new World();
  const session = Session.on(world);
  session.git("lfs", "install", "--local");
  session.git("lfs", "track", "*.dat");
  world.commit(session.cwd, { "a.dat": `${TOKEN}\n`, "fine.dat": "fine" });
  session.git("mv", "a.dat", "b.dat");

  const { questions: [{ question }], tree } = await session.run();
  assert.match(question, /publish a\.dat \(line 1 seems to hold a GitHub token\)\. /);
  assert.ok(tree.details.includes("left out a.dat: deleted, but it seems renamed to b.dat"));
  assert.equal(session.pushed(), "");
});

Deno.test("on main it asks even if develop is the default, and a useless denylist line is named", async () => {
  using world = new World();
  const session = Session.on(world, "main").write({ "a.txt": "a" });
  session.git("push", "-q", "origin", "main:develop");
  world.git(session.repo.bare, "symbolic-ref", "HEAD", "refs/heads/develop");
  session.git("remote", "set-head", "origin", "develop");
  write(join(world.places.config, "session-sweep-denylist.txt"), "./app\n");

  const asked = await session.run();
  assert.match(
    asked.questions[0].question,
    /^main is a main branch, though develop is the default/,
  );
  const done = await session.resume("--on-default", "commit");
  for (const { tree } of [asked, done]) assert.match(tree.details[0], /"\.\/app" matches nothing/);
  assert.notEqual(session.pushed("main"), session.head());
});
