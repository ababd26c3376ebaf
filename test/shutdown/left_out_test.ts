import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { MAX_FILE_BYTES, MAX_NEW_FILES } from "../../lib/commands/shutdown/tree/hazards.ts";
import { WINDOWS, World } from "../support/world.ts";
import { HANDOFF, Session, TOKEN } from "./session.ts";

const UNIGNORED = { files: { ".gitignore": "" } };
const HUGE = new Uint8Array(MAX_FILE_BYTES + 1);

Deno.test("an unignored .env and a huge file are left out and named, and neither is pushed", async () => {
  using world = new World();
  const session = Session.on(world, "dates", UNIGNORED).write({
    ".env": "A=1\n",
    ".env.example": "A=\n",
    "dump.bin": HUGE,
    "src/key.js": `// Key\nconst key = "${TOKEN}";\n`,
  });
  const { code, stdout } = await session.runText();

  assert.equal(code, 0);
  assert.match(stdout, /left out \.env: named like an environment file/);
  assert.match(stdout, /left out dump\.bin: very large: 10 MB/);
  assert.match(stdout, /left out src\/key\.js: line 2 seems to hold a GitHub token/);
  assert.ok(!stdout.includes(TOKEN));
  assert.deepEqual([session.committed(), session.pushed()], [[".env.example"], session.head()]);
  assert.equal(session.git("status", "--porcelain"), "?? .env\n?? dump.bin\n?? src/key.js");
});

Deno.test("a left-out file keeps both its staged version and its edits", async () => {
  using world = new World();
  const session = Session.on(world, "dates", UNIGNORED);
  session.write({ ".env": "staged", "gone.env": "only staged", "src/app.js": `${TOKEN} staged` });
  session.git("add", "-A");
  Deno.removeSync(join(session.cwd, "gone.env"));
  session.write({ ".env": "edited", "src/app.js": `${TOKEN} edited`, "a.txt": "a" });

  await session.run();
  assert.deepEqual(session.committed(), ["a.txt"]);
  assert.equal(session.git("status", "--porcelain"), "AM .env\nAD gone.env\nMM src/app.js");
  assert.deepEqual(
    [".env", "gone.env", "src/app.js"].map((
      path,
    ) => [session.git("show", `:${path}`), session.read(path)]),
    [["staged", "edited"], ["only staged", undefined], [`${TOKEN} staged`, `${TOKEN} edited`]],
  );
});

Deno.test("a staged version that a later edit replaces is kept under a ref that is not pushed", async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "staged", "gone.txt": "only staged" });
  session.git("add", "-A");
  Deno.removeSync(join(session.cwd, "gone.txt"));

  const { tree } = await session.write({ "a.txt": "edited" }).run();
  const [ref] = /refs\/steward\/\S+/.exec(tree.details.join(" "));
  assert.deepEqual(
    [`${ref}:a.txt`, `${ref}:gone.txt`, "HEAD:a.txt"].map((name) => session.git("show", name)),
    ["staged", "only staged", "edited"],
  );
  assert.equal(world.git(session.repo.bare, "for-each-ref", "refs/steward"), "");
});

Deno.test("nested repositories, sessions' files and hidden edits are left out, staged or not", async () => {
  using world = new World();
  const session = Session.on(world, "dates", UNIGNORED);
  for (const name of ["staged", "untracked"]) {
    session.git("init", "-q", name);
    world.commit(join(session.cwd, name), { "x.txt": "x" });
  }
  session.git("add", "staged");
  session.git("update-index", "--skip-worktree", "package.json");
  world.worktree(session.repo, "other");
  session.write({
    ".claude/handoffs/a.md": "a",
    ".claude/settings.json": "{}",
    "package.json": "mine",
  });

  const { tree } = await session.run();
  assert.deepEqual(session.committed(), [".claude/settings.json"]);
  assert.deepEqual(tree.details.toSorted(), [
    "left out .claude/handoffs/: Claude Code and Steward keep their own files there",
    "left out .claude/worktrees/: Claude Code and Steward keep their own files there",
    "left out package.json: git is told not to look at it",
    "left out staged: a repository of its own",
    "left out untracked/: a repository of its own",
  ]);
  assert.equal(session.git("diff", "--cached", "--name-only"), "staged");
  assert.equal(session.read("package.json"), "mine");
});

Deno.test("taking a secret out of git is committed, and a key that a file had before is no obstacle", async () => {
  using world = new World();
  const files = { ".gitignore": "", ".env": "A=1", "fixture.js": `"${TOKEN}";\n` };
  const session = Session.on(world, "dates", { files });
  session.git("rm", "-q", "--cached", ".env");

  await session.write({ "fixture.js": `"${TOKEN}";\nmore();\n` }).run();
  assert.equal(session.git("show", "--format=", "--name-status"), "D\t.env\nM\tfixture.js");
  assert.deepEqual([session.read(".env"), session.pushed()], ["A=1", session.head()]);
});

Deno.test("--include commits and pushes a file that only looks secret", async () => {
  using world = new World();
  const outer = Session.on(world).write({ "src/slides.key": "a", "src/other.key": "b" });
  await new Session(world, outer.repo, join(outer.cwd, "src")).run("--include", "slides.key");
  assert.deepEqual([outer.committed(), outer.pushed()], [["src/slides.key"], outer.head()]);
});

Deno.test(
  "a link is committed as a link, even where a folder was",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    const session = Session.on(world).write({ "../outside/app.js": TOKEN, "a\n*.txt": "a" });
    Deno.removeSync(join(session.cwd, "src"), { recursive: true });
    Deno.symlinkSync("../outside", join(session.cwd, "src"));

    await session.run();
    assert.deepEqual(session.committed(), ["a\n*.txt", "src", "src/app.js"]);
    assert.equal(session.git("show", "HEAD:src"), "../outside");
  },
);

Deno.test("a secret or a huge file in an earlier unpushed commit is asked about, even if since deleted", async () => {
  using world = new World();
  const session = Session.on(world);
  world.commit(session.cwd, { "dump.bin": HUGE, "a.js": TOKEN });
  session.git("rm", "-q", "dump.bin");
  world.commit(session.cwd, { "a.js": "clean" });

  const { questions: [{ question }], flags } = await session.run();
  assert.match(
    question,
    /dump\.bin \(very large: 10 MB\), a\.js \(line 1 seems to hold a GitHub token\)/,
  );
  assert.deepEqual([flags, session.pushed()], [["--on-risky push", "--on-risky hold"], ""]);
  await session.resume("--on-risky", "push");
  assert.equal(session.pushed(), session.head());
});

Deno.test("a secret that only a merge commit adds is found, and what the merge brings in is not", async () => {
  using world = new World();
  const session = Session.on(world, "main");
  session.git("branch", "dates");
  world.commit(session.cwd, { "known.js": TOKEN });
  session.git("push", "-q");
  session.git("switch", "-q", "dates");
  session.git("merge", "-q", "--no-ff", "--no-commit", "main");
  world.commit(session.cwd, { "slipped.js": `// ${TOKEN}` });

  assert.match((await session.run()).questions[0].question, /publish slipped\.js \([^)]*\)\. Push/);
});

Deno.test(
  "a secret that a hook adds to the commit is not pushed",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    const session = Session.on(world, "dates", UNIGNORED).write({ ".env": "A=1", "a.txt": "a" });
    session.hook("pre-commit", "git add -A");

    const { questions } = await session.run();
    assert.match(questions[0].question, /publish \.env/);
    assert.equal(session.pushed(), "");
  },
);

Deno.test("a flood of new files is asked about before anything is committed", async () => {
  using world = new World();
  const session = Session.on(world);
  const head = session.head();
  for (let count = 0; count <= MAX_NEW_FILES; count++) session.write({ [`vendor/${count}`]: "" });

  assert.match((await session.run()).questions[0].question, /publish 1001 new files/);
  assert.equal(session.head(), head);
});

Deno.test("new personal settings are left out and named, and tracked ones are committed", async () => {
  using world = new World();
  const session = Session.on(world, "dates", { files: { "src/CLAUDE.local.md": "shared" } });
  session.write({ "CLAUDE.local.md": "mine", ".claude/handoffs/a.md": "a" });
  session.git("add", "CLAUDE.local.md");
  session.git("add", "--intent-to-add", ".claude");
  session.write({
    ".claude/settings.local.json": "{}",
    "web/.claude/settings.local.json": "{}",
    "src/CLAUDE.local.md": "edited",
  });

  const { tree } = await session.run();
  assert.deepEqual(session.committed(), ["src/CLAUDE.local.md"]);
  assert.deepEqual(tree.details.toSorted(), [
    "left out .claude/handoffs/: Claude Code and Steward keep their own files there",
    "left out .claude/settings.local.json: personal settings for Claude Code",
    "left out CLAUDE.local.md: personal settings for Claude Code",
    "left out web/.claude/settings.local.json: personal settings for Claude Code",
  ]);
  assert.equal(session.git("show", ":CLAUDE.local.md"), "mine");
});

Deno.test("the handoff's draft is left out, on a rerun and at the next shutdown too", async () => {
  using world = new World();
  const outer = Session.on(world, "main").write({ "src/handoff.md": HANDOFF, "a.txt": "a" });
  const session = new Session(world, outer.repo, join(outer.cwd, "src"));
  const named = ["left out src/handoff.md: the handoff's draft"];

  await session.resume("-m", "Parse dates", "--handoff", "handoff.md");
  session.write({ "handoff.md": "Reworded" });
  assert.deepEqual((await session.resume("--branch", "dates")).tree.details, named);
  assert.deepEqual(outer.committed(), ["a.txt"]);

  outer.write({ "b.txt": "b", "piped.md": HANDOFF.replaceAll("\n", "\r\n") });
  const { tree } = await session.run();
  assert.deepEqual(tree.details, ["left out piped.md: the handoff's draft", ...named]);
  assert.deepEqual(outer.committed(), ["b.txt"]);
});

Deno.test("what status.showUntrackedFiles hides is left out and counted", async () => {
  using world = new World();
  const session = Session.on(world).write({
    "Documents/tax.txt": "tax",
    "Documents/will.txt": "will",
    "README.md": "edited",
    "staged.txt": "staged",
    "wanted.txt": "wanted",
  });
  session.git("config", "status.showUntrackedFiles", "no");
  session.git("add", "staged.txt");

  const { tree } = await session.run("--include", "wanted.txt");
  assert.deepEqual(session.committed(), ["README.md", "staged.txt", "wanted.txt"]);
  assert.deepEqual(tree.details, [
    "left out 2 untracked files: hidden by status.showUntrackedFiles",
  ]);
  await session.write({ "Downloads/new.txt": "" }).run();
  assert.equal(session.events().length, 1, "a hidden file is no new work");
});

Deno.test("a public key is committed, and a private one of such a name is not", async () => {
  using world = new World();
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const session = Session.on(world, "dates", UNIGNORED).write({
    "public_key.pem": publicKey.export({ type: "spki", format: "pem" }),
    "pubkey.pem": privateKey.export({ type: "pkcs8", format: "pem" }),
  });
  await session.run();
  assert.deepEqual(session.committed(), ["public_key.pem"]);
});
