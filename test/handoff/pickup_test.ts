import assert from "node:assert/strict";
import { join } from "node:path";
import { claudeTranscript } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { choose } from "../../lib/model/handoff/choose.ts";
import { formatNote, parseNote } from "../../lib/model/handoff/note.ts";
import { draftFromTranscript } from "../../lib/model/handoff/from_transcript.ts";
import { pickUp } from "../../lib/commands/pickup/pickup.ts";
import { writeShutdownHandoff } from "../../lib/model/handoff/shutdown_handoffs.ts";
import { markPath } from "../../lib/model/session/marks.ts";
import { fileStamp, HOUR } from "../../lib/base/clock.ts";
import { repositoryHandoffs } from "../../lib/base/places.ts";
import { Transcript } from "../support/transcript.ts";
import { snapshot, WINDOWS, World, write } from "../support/world.ts";
import { GITHUB_TOKEN } from "./drafts.ts";

const RECORD = `# Retry logins

- [verified] \`src/login.js\` retries twice (read it)
- [derived] The pool leaks (from the log)
- [unverified] Staging has the flag (needs a login)
- [assumed] One region (a second would disprove it)
`;

const linesOf = ({ findings }, wanted) =>
  findings.filter(({ kind }) => kind === wanted).map(({ line }) => line);

async function recorded(world, uncommitted) {
  const repo = world.repo();
  const cwd = world.worktree(repo, "login");
  world.commit(cwd, { "src/login.js": "retry(2);\n" });
  if (uncommitted) write(join(cwd, "src", "login.js"), uncommitted);
  const { path } = await world.json(["end", "write", "-", "--slug", "login"], {
    cwd,
    input: RECORD,
  });
  return { repo, cwd, path };
}

/** A record as another tool writes it: the two lines, and no stamp. */
function foreign(
  repo,
  {
    time,
    slug = "work",
    session = "unattributed",
    branch = "main",
    worktree = "app",
    body = "# Work",
  },
) {
  const header =
    `<!-- review-loop:session:${session} -->\r\n<!-- session-end:origin branch=${branch} worktree=${worktree} -->\r\n`;
  return write(
    join(repositoryHandoffs(repo.path), `${fileStamp(time)}_${slug}_ab12.md`),
    `\ufeff${header}${body}`,
  );
}

Deno.test("new commits alone give advanced, with the claims to check again", async () => {
  using world = new World();
  const { cwd, path } = await recorded(world);
  const before = snapshot(world.home);
  const fresh = await world.json(["pickup"], { cwd });
  assert.deepEqual(snapshot(world.home), before);
  assert.deepEqual([
    fresh.status,
    fresh.path,
    linesOf(fresh, "to-check"),
    linesOf(fresh, "stale-claim"),
  ], ["unchanged", path, [7, 8, 9], []]);
  world.commit(cwd, { "src/login.js": "retry(3);\n" }, "Retry more");
  const { stdout } = await world.steward(["pickup"], { cwd });
  assert.match(
    stdout,
    /^advanced[^]*New commits\n {2}\w{8} Retry more[^]*have changed\n {2}line 6: [^]*<earlier-session-notes>/,
  );
});

Deno.test("a cited file that has moved, or a rewritten branch, gives conflicts", async () => {
  using world = new World();
  const { repo, cwd } = await recorded(world);
  const first = async (where = cwd, wanted) => {
    const { status, findings } = await pickUp(world.places, where, wanted);
    return [status, findings[0].kind];
  };
  assert.deepEqual(await first(repo.path, "login"), ["conflicts", "elsewhere"]);
  world.git(cwd, "mv", "src/login.js", "src/signin.js");
  assert.deepEqual(await first(), ["conflicts", "file-gone"]);
  world.git(cwd, "reset", "-q", "--hard");
  world.git(cwd, "commit", "-q", "--amend", "-m", "Rewritten");
  assert.deepEqual(await first(), ["conflicts", "rewritten"]);
});

const LOGIN = "src/login.js";
const undoEdits = (world, cwd) => world.git(cwd, "checkout", LOGIN);

const AFTER_EDITS = {
  "kept": [() => {}, "unchanged"],
  "checked out over": [undoEdits, "conflicts"],
  "stashed": [(world, cwd) => world.git(cwd, "stash"), "conflicts"],
  "checked out over with CRLF": [
    (world, cwd) => world.git(cwd, "-c", "core.autocrlf=true", "checkout", LOGIN),
    "conflicts",
  ],
  "wiped before a commit to another file": [(world, cwd) => {
    undoEdits(world, cwd);
    world.commit(cwd, { "other.js": "1\n" });
  }, "conflicts"],
  "edited further": [(_, cwd) => write(join(cwd, LOGIN), "retry(9);\n"), "advanced"],
  "committed, then reverted": [(world, cwd) => {
    world.git(cwd, "commit", "-qam", "Retry more");
    world.git(cwd, "revert", "--no-edit", "HEAD");
  }, "advanced"],
};

for (const [name, [act, expected]] of Object.entries(AFTER_EDITS)) {
  Deno.test(`uncommitted edits that were cited and then ${name} give ${expected}`, async () => {
    using world = new World();
    const { cwd } = await recorded(world, "retry(5);\n");
    act(world, cwd);
    const pickup = await world.json(["pickup"], { cwd });
    assert.equal(pickup.status, expected);
    if (expected !== "conflicts") return;
    assert.deepEqual([pickup.findings[0].kind, linesOf(pickup, "stale-claim")], ["edits-gone", [
      6,
    ]]);
  });
}

Deno.test("a clean file that is checked out with other line endings has lost no edits", async () => {
  using world = new World();
  const { cwd } = await recorded(world, "retry(2);\r\n");
  write(join(cwd, LOGIN), "retry(2);\n");
  assert.equal((await pickUp(world.places, cwd)).status, "advanced");
});

Deno.test("a git that fails never reads as unchanged", { ignore: WINDOWS }, async () => {
  using world = new World();
  const { cwd, path } = await recorded(world);
  world.shadow("git", "echo broken >&2; exit 128");
  const { code, stdout } = await world.steward(["pickup", path], { cwd });
  assert.deepEqual([code, stdout], [1, ""]);
});

Deno.test("handoffs are chosen by branch, then worktree, and never for being the newest", () => {
  const one = (path, writtenAt, fields) => ({
    path,
    writtenAt,
    kind: "record",
    sessionId: path,
    branch: "b",
    worktree: "w",
    ...fields,
  });
  const chosen = (...handoffs) =>
    choose(handoffs, { branch: "b", worktree: "w" }).chosen.map(({ path }) => path).sort();
  const old = one("old", 10);
  assert.deepEqual(chosen(old, one("new", 20, { startedAt: 15 })), ["new"]);
  assert.deepEqual(chosen(old, one("new", 20, { startedAt: 5 })), ["new", "old"]);
  assert.deepEqual(chosen(old, one("new", 20, { startedAt: 5, sessionId: "old" })), ["new"]);
  assert.deepEqual(chosen(old, one("new", 20, { kind: "shutdown", sessionId: "old" })), ["old"]);
  assert.deepEqual(chosen(old, one("new", 20, { worktree: "x" })), ["old"]);
  assert.deepEqual(chosen(one("old", 10, { worktree: "x" }), one("new", 20, { branch: "c" })), [
    "old",
  ]);
  assert.deepEqual(chosen(one("old", 10, { worktree: "x" }), one("new", 20, { worktree: "y" })), [
    "new",
    "old",
  ]);
  assert.deepEqual(chosen(one("old", 10, { worktree: "x" }), one("new", 20, { kind: "stub" })), [
    "old",
  ]);
  assert.deepEqual(chosen(one("new", 20, { branch: "c", worktree: "x" })), []);
  assert.deepEqual(choose([one("new", 20, { branch: undefined })], { worktree: "x" }).chosen, []);
});

Deno.test("overlapping sessions are listed, until a mark or a name settles it", async () => {
  using world = new World();
  const repo = world.repo();
  const pick = (wanted) => pickUp(world.places, repo.path, wanted);
  const time = Date.UTC(2026, 2, 1);
  const away = foreign(repo, { time, slug: "away", branch: "other", worktree: "other" });
  assert.deepEqual([(await pick()).status, (await pick()).candidates[0].path], ["none", away]);
  const early = foreign(repo, { time, slug: "early", session: "s1" });
  const late = foreign(repo, { time: time + HOUR, slug: "late", session: "s2" });
  assert.equal((await pick()).path, late);

  new Transcript({ sessionId: "s2", start: time - HOUR }).prompt("Go").save(world);
  const { status, path, candidates } = await pick();
  assert.deepEqual([status, path, candidates.map((one) => one.path)], ["ambiguous", null, [
    late,
    early,
  ]]);
  assert.deepEqual([
    (await pick("early")).path,
    (await pick(late)).path,
    (await pick("nothing")).status,
  ], [early, late, "none"]);
  const mark = (role) => write(markPath(world.places, "s1"), JSON.stringify({ version: 1, role }));
  mark("canonical");
  assert.equal((await pick()).path, early);
  mark("reference");
  assert.equal((await pick()).path, late);

  write(join(repositoryHandoffs(repo.path), "newer.md"), '<!-- steward:handoff {"version":2} -->');
  Deno.utimeSync(
    join(repositoryHandoffs(repo.path), "newer.md"),
    new Date(time + 2 * HOUR),
    new Date(time + 2 * HOUR),
  );
  assert.equal((await pick()).status, "ambiguous");
});

Deno.test("another tool's record is compared by its time and what it cites", async () => {
  using world = new World();
  const repo = world.repo();
  const id = world.commit(repo.path, { "src/login.js": "retry(2);\n" });
  foreign(repo, {
    time: (world.clock += 10) * 1000,
    body: `${RECORD}- Landed in ${id.slice(0, 7)}`,
  });
  const pick = () => pickUp(world.places, repo.path);
  assert.equal((await pick()).status, "unchanged");
  world.commit(repo.path, { "src/login.js": "retry(3);\n" });
  assert.deepEqual([(await pick()).status, linesOf(await pick(), "stale-claim")], ["advanced", [
    5,
  ]]);
  Deno.removeSync(join(repo.path, "src", "login.js"));
  assert.equal((await pick()).findings[1].kind, "file-gone");
  world.git(repo.path, "reset", "-q", "--soft", "HEAD~2");
  assert.equal(linesOf(await pick(), "rewritten").length, 1);
});

Deno.test("a shutdown handoff is picked up like a record", async () => {
  using world = new World();
  const { path: primary } = world.repo();
  const stamp = {
    repo: "app",
    primary,
    worktreePath: primary,
    agent: "agent-0",
    branch: "main",
    head: world.git(primary, "rev-parse", "HEAD"),
  };
  const path = writeShutdownHandoff(world.places, "# Handoff — Done", stamp, 0);
  const found = await pickUp(world.places, primary);
  assert.deepEqual([found.status, found.path], ["unchanged", path]);
});

Deno.test("a session that crashed is picked up from its transcript and git", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  write(join(cwd, "draft.js"), "");
  const session = new Transcript({ cwd }).prompt("Mend the login\n## Pointers").task(
    "Add a backoff",
  ).task("Read up").updateTask(2, "completed")
    .edit("src/app.js").failing("npm test", "TypeError: no retry").prompt(`Use ${GITHUB_TOKEN}`)
    .bash("npm run deploy", null);
  const transcript = session.save(world);
  Deno.writeTextFileSync(transcript, '{"type":"assis', { append: true });
  const { stdout } = await world.steward(["pickup", "--from-session", session.sessionId]);
  for (
    const said of [
      /goal: .*Mend the login/,
      /Add a backoff/,
      /app\.js/,
      /TypeError/,
      /Use \[redacted\]/,
      /deploy`: never answered/,
      /Not committed: `draft\.js`/,
      /1 line of/,
    ]
  ) {
    assert.match(stdout, said);
  }
  assert.doesNotMatch(stdout, /Read up/);
  const { note } = await draftFromTranscript(claudeTranscript("s", transcript));
  assert.equal(parseNote(formatNote({ ...note, writtenAt: "2026-03-01 00:00" })).goal, note.goal);
  assert.equal((await world.steward(["pickup", "--from-session", "unknown"])).code, 2);
});
