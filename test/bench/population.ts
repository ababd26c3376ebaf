// A heavy user's sessions: at scale 1, 480 records of 100 kB and 120 worktrees in 6 repositories.

import { join } from "node:path";
import { DAY, MINUTE } from "../../lib/base/clock.ts";
import { walk, write } from "../support/world.ts";

const REPOSITORIES = 6;
const MIX = [
  ...Array(7).fill("pushed"),
  ...Array(4).fill("untouched"),
  ...Array(3).fill("squash"),
  ...["merge", "open", "running", "dirty", "unpushed", "never pushed"],
];
const UNSAFE = new Set(MIX.slice(-5));

// Most of a real record is the definitions of its tools.
const BALLAST = Array.from({ length: 170 }, (_, tool) => ({
  name: `tool_${tool}`,
  description: `${tool} does one thing, and says so at some length. `.repeat(7),
  properties: Object.fromEntries(
    [..."abcdefgh"].map((name) => [`arg_${name}`, { type: "string" }]),
  ),
}));

const FILES = Object.fromEntries(
  Array.from(
    { length: 296 },
    (_, file) => [`src/part${file % 20}/file${file}.js`, `step(${file});\n`.repeat(140)],
  ),
);

function addWorktreeSession(desk, github, repo, state, fields) {
  const session = desk.session(repo, { ...fields, ...state === "running" ? { idle: MINUTE } : {} });
  const file = `src/${session.id}.js`;
  if (state === "untouched") return session;
  const head = desk.commit(session.path, { [file]: `${session.id}\n` });
  const pullRequest = { headRefName: session.branch, headRefOid: head };
  if (state === "squash" || state === "merge") {
    desk.land(session, state);
    desk.fetch(repo);
    github.addPullRequest(repo, { ...pullRequest, state: "MERGED" });
  } else if (state !== "never pushed") desk.git(session.path, "push", "-q", "-u", "origin", "HEAD");
  if (state === "open") github.addPullRequest(repo, pullRequest);
  if (state === "dirty") write(join(session.path, file), "edited\n");
  if (state === "unpushed") desk.commit(session.path, { [file]: "more\n" });
  return session;
}

/** Fills the desk. Gives its repositories, its worktrees and how many rows should be SAFE. */
export function populate(desk, github, scale) {
  const repos = Array.from(
    { length: REPOSITORIES },
    (_, index) => desk.repo(`app${index}`, { files: FILES }),
  );
  const worktrees = [];
  let safe = 0;
  for (let index = 0; index < 480 * scale; index++) {
    const repo = repos[index % REPOSITORIES];
    const state = index < 120 * scale ? MIX[index % MIX.length] : undefined;
    const fields = {
      idle: (15 + index % 45) * DAY,
      workspace: `account${index % 7 === 0 ? 0 : 1 + index % 2}`,
      scheduledTaskId: index % 11 < 6 ? `task-${index % 9}` : undefined,
      tools: BALLAST,
    };
    const session = state
      ? addWorktreeSession(desk, github, repo, state, fields)
      : desk.record({ ...fields, cwd: repo.path, originCwd: repo.path });
    const idle = desk.now - session.record.lastActivityAt;
    desk.transcript({ id: session.transcriptId, cwd: session.record.cwd, idle });
    if (state) worktrees.push(session.path);
    if (!UNSAFE.has(state)) safe++;
  }
  // Git rereads a file as new as its index at every status, which no finished session has.
  for (const path of worktrees) {
    for (const file of walk(path)) Deno.utimeSync(file, 1_700_000_000, 1_700_000_000);
    desk.tryGit(path, "update-index", "-q", "--refresh");
  }
  return { repos, worktrees, safe };
}

/** Installs 1,000 packages of 20 files each. Hard links keep it quick. */
export function addNodeModules(worktree) {
  const original = write(join(worktree, "node_modules", ".package-lock.json"), "{}");
  for (let number = 0; number < 1000; number++) {
    const folder = join(
      worktree,
      "node_modules",
      number % 4 ? "" : `@scope${number % 25}`,
      `p${number}`,
      "lib",
    );
    Deno.mkdirSync(folder, { recursive: true });
    Deno.linkSync(original, join(folder, "..", "package.json"));
    for (let file = 1; file < 20; file++) Deno.linkSync(original, join(folder, `${file}.js`));
  }
}
