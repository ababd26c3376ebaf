import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { parseConfig } from "../../lib/git/config.ts";
import { listRemotes } from "../../lib/git/remote/remotes.ts";
import { readHandoff } from "../../lib/model/handoff/read.ts";
import { listRecords, storeRecord } from "../../lib/model/handoff/records.ts";
import {
  listShutdownHandoffs,
  writeShutdownHandoff,
} from "../../lib/model/handoff/shutdown_handoffs.ts";
import { writeStubs } from "../../lib/model/handoff/stub.ts";
import { repositoryHandoffs } from "../../lib/base/places.ts";
import { identifyRepository } from "../../lib/model/worktree/repository.ts";
import { FIXTURES, snapshot, WINDOWS, World, write } from "../support/world.ts";
import { noteDraft } from "./drafts.ts";

const NOW = Date.UTC(2026, 2, 1);

Deno.test("each kind of version 1 opens, and a newer version is refused", () => {
  using world = new World();
  for (const kind of ["note", "record", "shutdown", "stub"]) {
    const path = join(FIXTURES, "formats", `handoff-${kind}-v1.md`);
    const handoff = readHandoff(path);
    assert.deepEqual([
      handoff.kind,
      handoff.title,
      handoff.branch,
      handoff.worktree,
      handoff.writtenAt,
    ], [kind, "Retry logins", "fix/login", "login", NOW]);
    const newer = write(
      join(world.home, "a.md"),
      Deno.readTextFileSync(path).replace('"version":1', '"version":2'),
    );
    assert.throws(() => readHandoff(newer), /version 2, from a newer Steward/);
  }
});

Deno.test("50 writers at once lose nothing", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  const numbers = Array.from({ length: 50 }, (_, number) => number);
  // Without the launcher, which would only double the processes.
  const writers = numbers.map((number) =>
    world.script("scripts/mailbox.ts", ["write", "-"], {
      cwd,
      input: noteDraft({ goal: `Goal ${number}` }),
    })
  );
  for (const { finished } of writers) assert.equal((await finished).stderr, "");
  const notes = await world.json(["mailbox", "list"], { cwd });
  assert.deepEqual(
    notes.map(({ goal }) => goal).sort(),
    numbers.map((number) => `Goal ${number}`).sort(),
  );
});

Deno.test("a record whose name is taken draws a new token", () => {
  using world = new World();
  const tokens = ["aa", "aa", "bb"];
  for (const content of ["# First", "# Second"]) {
    storeRecord(world.home, { stem: "x", content }, () => tokens.shift());
  }
  const { handoffs } = listRecords(repositoryHandoffs(world.home));
  assert.deepEqual(handoffs.map(({ path, title }) => [basename(path), title]), [[
    "x_aa.md",
    "First",
  ], ["x_bb.md", "Second"]]);
});

Deno.test("shutdown handoffs reach a repository's clones, and no namesake", () => {
  using world = new World();
  const identify = (primary, url) =>
    identifyRepository(
      { primary },
      listRemotes(parseConfig(url ? `remote.origin.url\n${url}\0` : "")),
    );
  const mine = identify("/a/one", "https://me:hunter2@github.com/Me/app.git");
  const leave = (repository, title) =>
    writeShutdownHandoff(world.places, `# Handoff — ${title}`, {
      ...repository,
      agent: "agent-1",
      worktreePath: repository.primary,
    }, NOW);
  const path = leave(mine, "First");
  assert.equal(path, join(world.places.handoffs, "app", "20260301T000000Z-agent-1.md"));
  assert.doesNotMatch(Deno.readTextFileSync(path), /hunter2/);
  leave(mine, "Second");
  leave(identify("/b/app", "git@github.com:other/app.git"), "Theirs");
  leave(identify("/c/app"), "Local");
  const titles = (repository, options) =>
    listShutdownHandoffs(world.places, repository, options).handoffs.map(({ title }) => title);
  assert.deepEqual(titles(identify("/a/two", "git@github.com:me/app")), ["Second", "First"]);
  assert.deepEqual(titles(mine, { limit: 1 }), ["Second"]);
  assert.deepEqual([titles(identify("/c/app")), titles(identify("/d/app"))], [["Local"], []]);
});

function request(base, fields) {
  const origin = { branch: "fix", worktreePath: join(base, "fix"), head: null };
  return {
    base,
    folder: repositoryHandoffs(base),
    sessionId: "one",
    title: "Same title",
    body: "# Resume\n",
    ...origin,
    ...fields,
  };
}

Deno.test("stubs never collide, never repeat and never overwrite an edit", async () => {
  using world = new World();
  const run = async (...requests) =>
    await writeStubs(requests.map((fields) => request(world.home, fields)), NOW);
  const [one, two] = await run({}, { sessionId: "two" });
  assert.deepEqual([one.outcome, two.outcome], ["written", "written"]);
  assert.match(basename(one.path), /^resume-same-title-\w+\.md$/);
  write(one.path, Deno.readTextFileSync(one.path).replaceAll("\n", "\r\n"));
  assert.deepEqual(await run({}), [{ ...one, outcome: "unchanged" }]);
  assert.deepEqual(await run({ title: "Renamed", body: "# Renamed" }), [{
    ...one,
    outcome: "updated",
  }]);
  for (const edited of [`${Deno.readTextFileSync(two.path)}My own words\n`, "All new\n"]) {
    write(two.path, edited);
    assert.deepEqual(await run({ sessionId: "two", title: "Other" }), [{
      ...two,
      outcome: "kept-edited",
    }]);
    assert.equal(Deno.readTextFileSync(two.path), edited);
  }
  assert.equal(listRecords(repositoryHandoffs(world.home)).handoffs.length, 2);
});

Deno.test("a stub behind a link fails alone", { ignore: WINDOWS }, async () => {
  using world = new World();
  const [linked, outside] = ["linked", "outside"].map((name) => join(world.root, name));
  for (const folder of [linked, outside]) Deno.mkdirSync(folder);
  Deno.symlinkSync(outside, join(linked, ".claude"));
  const results = await writeStubs([request(linked), request(world.home)], NOW);
  assert.deepEqual(results.map(({ outcome }) => outcome), ["failed", "written"]);
  assert.deepEqual(snapshot(outside), {});
});
