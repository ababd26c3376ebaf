import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";
import { HOUR } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { repositoryHandoffs } from "../../lib/base/places.ts";
import { Github, NO_GH } from "../support/github.ts";
import { Transcript } from "../support/transcript.ts";
import { snapshot, WINDOWS, World, write } from "../support/world.ts";
import { GITHUB_TOKEN } from "./drafts.ts";

const WRITE = ["end", "write", "-", "--slug", "../Login retry"];
const as = (sessionId) => ({ CLAUDE_CODE_SESSION_ID: sessionId });

Deno.test("a record written in a worktree outlives that worktree", async () => {
  using world = new World({ homeName: "집, my home" });
  const repo = world.repo();
  const cwd = world.worktree(repo, "my login", "fix/login");
  const input = "# Retry\n\nThe cache is the source of the bug.\n";
  const { path, ignored, findings } = await world.json(WRITE, {
    cwd: join(cwd, "src"),
    input,
    env: as("s1"),
  });
  world.git(repo.path, "worktree", "remove", cwd);
  assert.equal(dirname(path), repositoryHandoffs(repo.path));
  assert.match(basename(path), /^\d{8}T\d{6}Z_login-retry_[0-9a-f]{8}\.md$/);
  const text = Deno.readTextFileSync(path);
  assert.deepEqual(text.split("\n").slice(0, 2), [
    "<!-- review-loop:session:s1 -->",
    "<!-- session-end:origin branch=fix/login worktree=my login -->",
  ]);
  assert.ok(text.includes(input) && !text.includes(world.root));
  assert.deepEqual([ignored, findings.map(({ line, rule }) => [line, rule])], [false, [[
    3,
    "untagged",
  ]]]);
  assert.equal(world.git(repo.path, "status", "--porcelain"), "?? .claude/");

  write(join(repo.path, ".gitignore"), ".claude/\n");
  const copy = await world.json(WRITE, { cwd: repo.path, input: text });
  assert.equal(copy.ignored, true);
  assert.deepEqual(Deno.readTextFileSync(copy.path).match(/review-loop:\S+|steward:handoff/g), [
    "review-loop:session:unattributed",
    "steward:handoff",
  ]);
});

Deno.test("a bare repository is the primary checkout of its worktrees", async () => {
  using world = new World();
  const { bare } = world.repo();
  const cwd = join(world.home, "main");
  world.git(bare, "worktree", "add", "-q", cwd, "main");
  assert.equal(
    dirname((await world.json(WRITE, { cwd, input: "Done." })).path),
    repositoryHandoffs(bare),
  );
});

Deno.test("a secret or an oversized draft is refused, and nothing is stored", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  const { code, stdout, stderr } = await world.steward(WRITE, {
    cwd,
    input: `# A\nUse ${GITHUB_TOKEN}`,
  });
  assert.equal(code, 1);
  assert.match(stderr, /line 2: .* a GitHub token/);
  assert.ok(!(stdout + stderr).includes(GITHUB_TOKEN));
  assert.match(
    (await world.steward(WRITE, { cwd, input: "x".repeat(1_000_001) })).stderr,
    /limit of 1.0 MB/,
  );
  assert.ok(!exists(repositoryHandoffs(cwd)));
});

Deno.test("a record that cannot be stored is printed, and a broken git loses none", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const { path } = world.repo();
  const outside = join(world.root, "outside");
  Deno.mkdirSync(outside);
  Deno.symlinkSync(outside, join(path, ".claude"));
  for (const cwd of [world.home, path]) {
    const { stdout, stderr } = await world.steward(WRITE, { cwd, input: "All that I know." });
    assert.match(stdout, /^<!-- review-loop[^]*All that I know/);
    assert.match(stderr, /printed and not stored/);
  }
  assert.deepEqual(snapshot(outside), {});

  Deno.removeSync(join(path, ".claude"));
  world.shadow("git", "exit 128");
  const written = await world.json(WRITE, { cwd: path, input: "See `src/lost.js`." });
  assert.ok(exists(written.path) && written.ignored === null);
  assert.deepEqual(written.findings.map(({ rule }) => rule), ["unchecked", "unchecked"]);
});

Deno.test("a close-out contract is shown and not run, and a session amends only its own record", async () => {
  using world = new World();
  const { path: cwd } = world.repo("app", {
    files: { ".claude/session-close-out.md": "touch ran\n" },
  });
  write(join(cwd, "notes", "plan.md"), "A plan");
  const { stdout } = await world.steward(WRITE, {
    cwd,
    input: "See `notes/plan.md`.",
    env: as("s1"),
  });
  assert.match(stdout, /close-out contract[^]*touch ran/);
  assert.ok(!exists(join(cwd, "ran")));
  const [path] = stdout.split("\n");
  const before = Deno.readTextFileSync(path);
  const amend = (id, input, ...flags) =>
    world.steward(["end", "amend", "-", ...flags], { cwd, input, env: as(id) });
  assert.match((await amend("s2", "Mine")).stderr, /has written none/);
  assert.match((await amend("s2", "Mine", "--record", path)).stderr, /another session/);
  assert.match((await amend("s1", "Mine", "--record", "README.md")).stderr, /not a session record/);
  assert.match((await amend("s1", GITHUB_TOKEN)).stderr, /a GitHub token/);
  assert.equal(Deno.readTextFileSync(path), before);

  Deno.removeSync(join(cwd, "notes"), { recursive: true });
  assert.equal((await amend("s1", "Deleted `notes/`.\n<!-- steward:handoff {} -->")).code, 0);
  assert.ok(Deno.readTextFileSync(path).startsWith(`${before}\n## Close-out`));
  assert.equal((await world.json(["pickup"], { cwd })).status, "unchanged");
  assert.deepEqual((await world.json(["end", "check", path], { cwd })).findings, []);
});

Deno.test("evidence tells this session's work from what merely landed, on a clean tree too", async () => {
  using world = new World();
  const repo = world.repo();
  const cwd = world.worktree(repo, "one");
  world.git(repo.path, "switch", "-q", "-c", "earlier");
  world.commit(repo.path, { "old.js": "" }, "Made before, pulled during");
  world.git(repo.path, "switch", "-q", "main");
  const start = (world.clock += 1000) * 1000;
  world.clock += 1000;
  world.git(repo.path, "merge", "-q", "earlier");
  world.commit(repo.path, { "theirs.js": "" }, "Theirs");
  const id = world.commit(cwd, { "mine.js": "" }, "Mine");
  const session = new Transcript({ cwd, start }).prompt("Go").task("Ship it").bash("npm run build")
    .edit("mine.js")
    .bash("npm test | tail", "2 failed").edit(join(repo.path, "README.md")).edit("refused.js", {
      error: true,
    })
    .bash("git commit -F message", `[claude/one ${id.slice(0, 7)}] Mine`);
  session.save(world);
  world.env.GH_CONFIG_DIR = join(world.root, "signed-out");
  world.git(cwd, "remote", "set-url", "origin", repo.bare);
  const options = { cwd, env: as(session.sessionId) };

  const evidence = await world.json(["end", "evidence"], options);
  assert.deepEqual(evidence.landed.map(({ subject, by, files }) => [subject, by, files]), [
    ["Mine", "session", ["mine.js"]],
    ["Theirs", "other", ["theirs.js"]],
    ["Made before, pulled during", "other", ["old.js"]],
  ]);
  assert.deepEqual(evidence.written, {
    inside: ["mine.js"],
    outside: [join(repo.path, "README.md")],
  });
  assert.deepEqual(evidence.checks.map(({ outcome, editedAfter }) => [outcome, editedAfter]), [[
    "passed",
    ["mine.js"],
  ], ["failed", []]]);
  const { stdout } = await world.steward(["end", "evidence"], options);
  for (const said of [/No files changed/, /pending: Ship it/, /Unknown: no remote is on GitHub/]) {
    assert.match(stdout, said);
  }

  write(join(cwd, "mine.js"), "one\ntwo\n");
  assert.match(
    (await world.steward(["end", "evidence"], options)).stdout,
    /\.M mine\.js \+2 -0 \[this session\]/,
  );
  write(world.git(cwd, "rev-parse", "--path-format=absolute", "--git-path", "index"), "damaged");
  const unreadable = await world.steward(["end", "evidence"], options);
  assert.match(unreadable.stdout, /Not committed\n {2}Unknown: git status failed/);
});

Deno.test("merged pull requests are bounded by date and author, and none is cut off", {
  ignore: NO_GH,
}, async () => {
  await using world = new World();
  const github = new Github(world);
  const { path: cwd } = world.repo();
  const since = Date.UTC(2026, 2, 1);
  const all = Array.from(
    { length: 130 },
    (_, number) => ({
      number,
      title: "Change",
      url: `u${number}`,
      headRefName: "b",
      mergedAt: new Date(since + HOUR),
    }),
  );
  github.handlers.SearchType_enumValues = () => ({ data: { SearchType: { enumValues: [] } } });
  github.handlers.PullRequestSearch = ({ variables: { limit, endCursor } }) => {
    const end = Number(endCursor ?? 0) + limit;
    const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
    return {
      data: { search: { issueCount: all.length, nodes: all.slice(end - limit, end), pageInfo } },
    };
  };
  const { merged, unknown } = await world.json(
    ["end", "evidence", "--since", "2026-03-01T00:00Z"],
    { cwd },
  );
  assert.equal(merged?.length, 130, unknown.merged);
  const { q } = github.requests.at(-1).variables;
  for (const term of [/author:@me/, /merged:>=2026-03-01T00:00:00Z/, /repo:me\/app/]) {
    assert.match(q, term);
  }
});
