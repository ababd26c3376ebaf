import { join } from "node:path";
import { ARCHIVE_TOOL } from "../support/hooks.ts";
import { write } from "../support/world.ts";
import { both, DAY, HOUR, recorded } from "./recording.ts";

const short = ({ id }) => id.slice(6, 14);

/** Sessions of every disposition, with the common risks. */
function populate(world, github) {
  const repo = world.repo();
  const named = (name, idle, fields) => ({ name, title: `Work on ${name}`, idle, ...fields });
  const pushed = (name, days) => world.pushed(repo, named(name, days * DAY));
  const session = (name, days, fields) => world.session(repo, named(name, days * DAY, fields));
  const pullRequest = ({ branch, head }, fields) =>
    github.addPullRequest(repo, { headRefName: branch, headRefOid: head, ...fields });

  const safe = pushed("safe", 20);
  world.transcript({ id: safe.transcriptId, cwd: safe.path });
  const merged = pushed("merged", 3);
  world.land(merged, "squash");
  pullRequest(merged, { state: "MERGED", closedAt: new Date(world.now - 3 * DAY).toISOString() });
  world.fetch(repo);
  pullRequest(pushed("review", 21));

  const dirty = session("dirty", 22, { title: "\x1b[2J지금 a title" });
  for (const name of ["README.md", "new file.js", ".env", "node_modules/pad/index.js"]) {
    write(join(dirty.path, name), "mine\n");
  }
  const unpushed = session("unpushed", 23);
  world.commit(unpushed.path, { "a.js": "a\n" }, "Add a");
  const detached = session("detached", 24);
  world.git(detached.path, "switch", "-q", "--detach");
  world.commit(detached.path, { "b.js": "b\n" }, "Add b");
  const locked = session("locked", 25);
  world.git(repo.path, "worktree", "lock", "--reason", "on a stick", locked.path);
  Deno.removeSync(session("gone", 26).path, { recursive: true });

  const active = session("active", 1 / 4);
  session("starred", 27, { isStarred: true });
  world.session(world.repo("sdk", { owner: "acme" }), named("theirs", 28 * DAY));
  for (const days of [4, 5]) {
    world.record({ title: "Digest", cwd: repo.path, scheduledTaskId: "digest", idle: days * DAY });
  }
  const orphan = world.record({ title: "Old account", workspace: "old", idle: 40 * DAY });
  return { repo, safe, merged, dirty, unpushed, active, orphan };
}

recorded("sweep", async (recording, world, github) => {
  await recording.run("sweep");
  const { safe, merged, dirty, unpushed } = populate(world, github);
  await recording.table([
    ...both("sweep"),
    "sweep --offline --list-excluded --list-unfinished",
    "sweep --list-archivable",
    `sweep --explain ${short(merged)}`,
    ...both(`sweep --explain ${short(dirty)}`),
    `sweep --explain ${unpushed.path}`,
    ["sweep --self", { cwd: safe.path, env: { CLAUDE_CODE_SESSION_ID: safe.transcriptId } }],
  ]);
});

recorded("archive", async (recording, world) => {
  recording.mask(new Date(world.now - 20 * DAY).toISOString().slice(0, 10) + "\n", "<date>\n");
  const repo = world.repo();
  world.record({ idle: 6 * HOUR });
  const safe = world.pushed(repo, { name: "safe" });
  const orphan = world.record({ title: "Old account", workspace: "old", idle: 40 * DAY });
  await recording.table([
    "sweep --list-archivable --json",
    "sweep --write-resume --dry-run",
    "sweep --write-resume",
  ]);
  const rows = JSON.parse(await recording.run("sweep --write-resume --json"));
  recording.file(rows.find(({ sessionId }) => sessionId === safe.id).resumeStub);
  await recording.table([
    "sweep --archive-orphaned --dry-run",
    "sweep --archive-orphaned",
    "sweep --archive-orphaned --yes",
    "unarchive --last --dry-run",
    "unarchive --last --yes",
    "sweep --archive-orphaned --yes --json",
    `unarchive ${short(orphan)} --json`,
    "unarchive",
  ]);
});

recorded("park", async (recording, world) => {
  recording.mask(/(?<=dirty-)[0-9a-f]{6}\b/g, "<random>");
  recording.mask(/\b[\d.]+ kB/g, "<size>");
  recording.mask(/(?<="(?:\w+Bytes|ageDays)": )[\d.e-]+/g, "<number>");
  const repo = world.repo();
  world.pushed(repo, { name: "safe" });
  const [dirty, locked] = ["dirty", "locked"].map((name) => world.session(repo, { name }).path);
  world.commit(dirty, { "a.js": "a\n" }, "Add a");
  for (const name of ["README.md", "new.js", ".env", "node_modules/pad/index.js"]) {
    write(join(dirty, name), "mine\n");
  }
  world.git(repo.path, "worktree", "lock", locked);
  await recording.table([
    "park",
    "park --list",
    ...both(`park ${dirty} --dry-run`),
    ...both(`park ${locked}`),
    `park ${repo.path}`,
    "park --safe",
    `park ${dirty}`,
    "park --list",
  ]);
  const [{ id }] = JSON.parse(await recording.run("park --list --json"));
  await recording.table([
    `park --drop ${id} --dry-run`,
    `restore ${dirty} --dry-run`,
    `restore ${dirty}`,
    `park ${dirty} --json`,
    `restore ${dirty} --json`,
    "restore nosuch",
  ]);
});

recorded("clean", async (recording, world, github) => {
  // A copy's size depends on the length of the world's path.
  recording.mask(/(?<=Won )[\d.]+ k?B/g, "<size>");
  recording.mask(/ +[\d.]+ kB/g, " <size>");
  populate(world, github);
  await recording.table([
    "clean --dry-run",
    "clean nosuch",
    "clean --older-than 7",
    "clean --yes",
    "clean --deps",
    "clean --undo",
    "clean --undo",
  ]);
});

recorded("guard", async (recording, world, github) => {
  const { repo, safe, dirty, unpushed, active } = populate(world, github);
  const calls = [
    ...[safe.id, dirty.id, unpushed.id, active.id, "nosuch"]
      .map((session_id) => [ARCHIVE_TOOL, { session_id }]),
    ["Bash", { command: `git worktree remove --force ${dirty.path}` }],
    ["Bash", { command: 'rm -rf ".claude/worktrees/$NAME"' }],
    ["ExitWorktree", { action: "remove" }, dirty.path],
  ];
  for (const [tool_name, tool_input, cwd = repo.path] of calls) {
    await recording.hook("PreToolUse", { cwd, tool_name, tool_input });
  }
});
