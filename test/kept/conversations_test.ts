import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { projectSlug } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { DAY } from "../../lib/base/clock.ts";
import { copyTree, removeTree } from "../../lib/base/files/write.ts";
import { findTranscript } from "../../lib/model/session/transcripts.ts";
import { keepConversation } from "../../lib/store/transcripts/keep.ts";
import { listKeptTranscripts } from "../../lib/store/transcripts/list.ts";
import { keptFolder, transcriptsFolder } from "../../lib/store/transcripts/records.ts";
import { listSessionFiles, putSessionFiles } from "../../lib/store/transcripts/session_files.ts";
import { read, take, tidy } from "../snapshot/support.ts";
import { placeRollout, SAMPLE } from "../support/rollout.ts";
import { FIXTURES, walk, WINDOWS, World, write } from "../support/world.ts";
import { keptIds, statusOf, stop, talked } from "./support.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });
const keep = ({ places }, { id, cwd }) =>
  keepConversation(places, findTranscript(places, id), { root: cwd, now: Date.now() });
const found = async (world, ...words) =>
  (await world.json(["find", ...words])).map(({ sessionId }) => sessionId);
const isInStore = ({ places }, text) =>
  walk(transcriptsFolder(places)).some((path) =>
    Deno.statSync(path).isFile && read(path).includes(text)
  );

test("with the client's folder wiped, a session is found, listed and put back whole", async () => {
  using world = new World();
  const session = talked(world, world.worktree(world.repo(), "refunds"), "zeppelin");
  const { id, path, cwd } = session;
  const files = [
    path,
    write(
      join(dirname(path), id, "subagents", "agent-a1.jsonl"),
      read(path).replace("zeppelin", "blimp"),
    ),
    write(join(dirname(path), id, "tool-results", "one.txt"), "long output"),
    write(join(world.places.config, "tasks", id, "1.json"), '{"subject":"Ship"}'),
  ];
  const texts = files.map(read);
  write(join(cwd, "plan.md"), "draft");
  await stop(world, session);
  removeTree(world.places.config);

  assert.deepEqual(await found(world, "zeppelin"), [id]);
  assert.deepEqual(await found(world, "blimp", "--tools"), [id]);
  assert.deepEqual(await statusOf(world), [["app/refunds", "unsaved", id]]);
  assert.match((await world.steward(["pickup", "--from-session", "refunds"])).stdout, /zeppelin/);
  world.shadow("claude", 'echo "$PWD $*"');
  const { stdout, stderr } = await world.steward(["resume", "refunds"]);
  assert.equal(stdout.trim(), `${cwd} --resume ${id}`, stderr);
  assert.deepEqual(files.map(read), texts);
  assert.ok(Date.now() - Deno.statSync(path).mtime < DAY / 2, "the client would take it for old");
});

test("a Codex session is kept with its subagent, and stays out of sight while archived", async () => {
  using world = new World();
  const cwd = world.worktree(world.repo(), "refunds");
  const paths = [SAMPLE.parent, SAMPLE.subagent].map((id) => placeRollout(world, id, { cwd }));
  const texts = paths.map(read);
  await stop(world, { id: SAMPLE.parent, path: paths[0], cwd });
  const archive = join(world.places.codex, "archived_sessions");
  Deno.renameSync(dirname(paths[0]), archive);
  assert.deepEqual((await statusOf(world)).filter(([, , id]) => id), []);

  removeTree(world.places.codex);
  assert.deepEqual((await statusOf(world)).map(([, , id]) => id), [SAMPLE.parent]);
  world.shadow("codex", "true");
  assert.equal((await world.steward(["resume", "refunds"])).code, 0);
  const back = findTranscript(world.places, SAMPLE.parent);
  assert.deepEqual([back, ...back.subagents].map(({ path }) => read(path)), texts);
});

test("a copy is appended to, and follows a transcript that moved, shrank or was rewritten", async () => {
  using world = new World();
  const session = talked(world, world.home, "zeppelin");
  let { path } = session;
  const start = read(path).repeat(400);
  const check = async (text, expected = text) => {
    write(path, text);
    await keep(world, session);
    const [copy, ...others] = listKeptTranscripts(world.places).files;
    assert.ok(others.length === 0 && read(copy.path) === expected);
    return Deno.statSync(copy.path).ino;
  };
  const inode = await check(`${start}{"half":`);
  assert.equal(await check(`${start}{"half":1}\n`), inode);
  Deno.removeSync(path);
  path = join(world.places.projects, "-elsewhere", basename(path));
  assert.equal(await check(`${start}{"half":1}\n{}\n`), inode);
  await check(`${start.replace("zeppelin", "airships")}{"half":1}\n{}\n{}\n`);
  await check(`${start.replace("zeppelin", "airships")}{"other":2}\n{}\n{}\n{}\n`);
  const short = `${start.split("\n")[0]}\n`;
  await check(short);
  for (const noTurns of ["", '{"type":"last-prompt"}\n']) await check(noTurns, short);
});

test("files are put back for another folder, never over other work or outside the session", () => {
  using from = new World();
  using to = new World();
  const { id, path } = talked(from, from.home, "zeppelin");
  const session = listSessionFiles(from.places, findTranscript(from.places, id));
  assert.deepEqual(session.files.map(({ name }) => name), [
    `projects/${projectSlug(from.home)}/${id}.jsonl`,
  ]);
  const place = join(to.places.projects, projectSlug(to.home), `${id}.jsonl`);
  const text = read(path);
  for (
    const [there, after, left] of [
      [text.slice(0, 50), text, []],
      [`${text}{}\n`, `${text}{}\n`, []],
      ["{}\n", "{}\n", [place]],
    ]
  ) {
    write(place, there);
    assert.deepEqual(putSessionFiles(to.places, session, to.home), left);
    assert.equal(read(place), after);
  }
  for (
    const name of ["settings.json", `tasks/${id}/../../settings.json`, "projects/x/other.jsonl"]
  ) {
    const files = [{ name, path }];
    assert.throws(() => putSessionFiles(to.places, { ...session, files }, to.home), /no file of/);
  }
});

test("no copy is made where snapshots are off or excluded", async () => {
  using world = new World();
  const { path } = world.repo();
  const session = talked(world, path, "zeppelin");
  for (const settings of [{ snapshots: false }, { snapshotsExclude: [path] }, {}]) {
    assert.deepEqual(keptIds(world), []);
    write(join(world.places.steward, "settings.json"), JSON.stringify(settings));
    await stop(world, session);
  }
  assert.deepEqual(keptIds(world), [session.id]);
});

test("a copy stays while its work is open, unsaved, lost or parked, and 14 days longer", async () => {
  using world = new World();
  const repo = world.repo();
  const [open, lost, parked, done] = ["open", "lost", "parked", "done"]
    .map((name) => talked(world, world.worktree(repo, name), name, { days: 20 }));
  const unsaved = talked(world, repo.path, "unsaved");
  const asked = talked(world, done.cwd, "asked", { days: 20, reply: "Shall I go on?" });
  write(join(repo.path, "draft.md"), "draft");
  write(join(lost.cwd, "draft.md"), "only here");
  for (const session of [open, lost, done, unsaved, asked]) await keep(world, session);
  await take(world, lost.cwd);
  await world.json(["park", parked.cwd, "--yes"]);
  for (const { cwd } of [lost, done]) world.git(repo.path, "worktree", "remove", "--force", cwd);
  const after = async (days, ...sessions) => {
    await tidy(world, { now: Date.now() + days * DAY });
    assert.deepEqual(keptIds(world), sessions.map(({ id }) => id).sort(), `day ${days}`);
  };
  await after(0, open, lost, parked, unsaved, asked, done);
  await after(13, open, lost, parked, unsaved, asked, done);
  await after(15, open, lost, parked, unsaved, asked);
  await after(400, open, lost, parked, unsaved);
  Deno.removeSync(join(repo.path, "draft.md"));
  await after(401, open, lost, parked, unsaved);
  write(join(repo.path, "other.md"), "a later session's");
  await after(416, open, lost, parked);
});

test("no copy outlives a cleanupPeriodDays that is below the default", async () => {
  using world = new World();
  const cwd = world.worktree(world.repo(), "refunds");
  const old = talked(world, cwd, "zeppelin", { days: 8 });
  const recent = talked(world, cwd, "blimp", { days: 6 });
  for (const session of [old, recent]) await keep(world, session);
  write(join(world.places.config, "settings.json"), '\ufeff{"cleanupPeriodDays": 7}\r\n');
  assert.deepEqual(keptIds(world), [recent.id]);
  await tidy(world);
  assert.equal(await keep(world, old), false);
  assert.deepEqual([isInStore(world, "zeppelin"), isInStore(world, "blimp")], [false, true]);
});

test("unsaved work is listed with no transcript at all", async () => {
  using world = new World();
  const [repo, clean] = [world.repo(), world.repo("clean")];
  for (const root of [repo.path, world.worktree(repo, "refunds"), clean.path]) {
    write(join(root, root === clean.path ? ".env" : "plan.md"), "draft");
    await take(world, root);
  }
  const rows = await world.json(["status", "--offline"]);
  assert.deepEqual(rows.map(({ cwd, group }) => [basename(cwd), group]).sort(), [
    ["app", "unsaved"],
    ["refunds", "unsaved"],
  ]);
});

test("forgetting a file takes the conversations that quote it, for good, and no others", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  const key = "fake0key1for2tests3only";
  const env = write(join(cwd, ".env"), `MODE=development\nREGION=europe\nTOKEN="${key}"\n`);
  await take(world, cwd);
  write(env, 'PASSWORD="correct horse"\n');
  const sessions = [
    talked(world, cwd, `call with ${key}`),
    talked(world, cwd, '     1\tPASSWORD="correct horse"'),
    talked(world, cwd, "switch to MODE=development"),
  ];
  for (const session of sessions) await keep(world, session);
  await world.json(["snapshot", "--forget", env, "--yes"]);
  for (const session of sessions) await keep(world, session);
  await tidy(world);
  assert.deepEqual(keptIds(world), [sessions[2].id]);
  assert.ok(!isInStore(world, key) && !isInStore(world, "correct horse"));
  await world.json(["snapshot", "--forget", cwd, "--yes"]);
  assert.deepEqual(keptIds(world), []);
});

test("a session that was reset does not come back from its copy", async () => {
  using world = new World();
  const session = talked(world, world.repo().path, "zeppelin");
  await keep(world, session);
  await world.json(["health", "reset", session.id, "--yes"]);
  assert.deepEqual(await found(world, "zeppelin"), []);
});

test("a conversation of format 1 is read", async () => {
  using world = new World();
  const id = "0b5c6d1e-7f80-4a91-b2c3-d4e5f6a7b8c9";
  copyTree(join(FIXTURES, "formats", "conversation-1"), keptFolder(world.places, "claude", id));
  assert.deepEqual(await found(world, "zeppelin"), [id]);
});

test("the transcript in an earlier release's park is read there, and then migrated", async () => {
  using world = new World();
  const { id, path } = talked(world, world.repo().path, "zeppelin");
  const fixture = join(FIXTURES, "formats", "park-2");
  const record = walk(fixture).find((path) => basename(path) === "park.json");
  const old = join(world.places.steward, "parks", JSON.parse(read(record)).id);
  copyTree(dirname(record), old);
  write(join(old, "transcripts", basename(dirname(path)), basename(path)), read(path));
  Deno.removeSync(path);
  assert.deepEqual(await found(world, "zeppelin"), [id]);
  await tidy(world);
  assert.ok(!existsSync(old));
  assert.deepEqual(await found(world, "zeppelin"), [id]);
});

test("a session that goes on after its transcript was deleted keeps its earlier turns", async () => {
  using world = new World();
  const session = talked(world, world.worktree(world.repo(), "refunds"), "zeppelin", { days: 2 });
  const earlier = read(session.path);
  const later = read(talked(world, session.cwd, "blimp").path);
  const check = async (text, expected) => {
    write(session.path, text);
    await keep(world, session);
    assert.equal(read(listKeptTranscripts(world.places).files[0].path), expected);
  };
  await keep(world, session);
  await check(later, earlier + later);
  await check(later + later, earlier + later + later);
  await check(later, earlier + later);
  // As after `resume` has put the whole of it back.
  await check(earlier + later + later, earlier + later + later);
});

test("the earlier turns of such a session are found, shown and resumed", async () => {
  for (const hasGoneOn of [true, false]) {
    using world = new World();
    const session = talked(world, world.worktree(world.repo(), "refunds"), "zeppelin");
    const { id, path, transcript } = session;
    await keep(world, session);
    const earlier = read(path);
    if (hasGoneOn) transcript.prompt("Now the blimp").say("Done.").save(world);
    const later = read(path).slice(earlier.length);
    write(path, later);
    await keep(world, session);
    // The client writes this as it exits, after the last hook.
    const last = '{"type":"last-prompt"}\n';
    write(path, later + last);

    assert.deepEqual(await found(world, "zeppelin"), [id]);
    const { prompts } = await world.json(["show", id]);
    assert.deepEqual([prompts[0].text, prompts.length], ["Plan the zeppelin", hasGoneOn ? 2 : 1]);
    world.shadow("claude", "true");
    const { code, stderr } = await world.steward(["resume", "refunds"]);
    assert.deepEqual([code, read(path)], [0, earlier + later + last], stderr);
  }
});
