// Builds random worktree states, asks the sweep, then really destroys each worktree and its
// branches and sees what is gone. `deno task test:long` runs many more: the argument is the count.

import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { unlessAbsent } from "../../lib/base/files/read.ts";
import { Desk, rowOf } from "../support/sessions.ts";
import { hasGit, walk } from "../support/world.ts";
import { buildState, MARK, seededRandom, TRACKED_FILES } from "./random_states.ts";

const STATES = Number(Deno.args[0] ?? 48);
const FIRST_SEED = Number(Deno.args[1] ?? 0);
const PER_WORLD = 8;
const NEW_GIT = hasGit(2, 47);

/** Every mark that a file, an index or a ref still reaches. Reflogs do not count. */
function survivingMarks(desk, repo) {
  const history = ["log", "--patch", "--text", "-m", "--format="];
  const texts = [desk.git(repo.bare, ...history, "--branches", "--tags")];
  for (const path of walk(repo.path)) {
    // An index outlives its worktree's folder.
    if (/worktrees[\\/]w\d+[\\/]index$/.test(path)) {
      texts.push(
        desk.git(repo.path, `--git-dir=${join(path, "..")}`, "diff", "--cached", "--text"),
      );
    }
    if (path.endsWith(".git")) {
      const git = (...args) => desk.tryGit(join(path, ".."), ...args).stdout;
      const isOwn = Deno.lstatSync(path).isDirectory;
      texts.push(
        git("diff", "--cached", "--text"),
        git(...history, isOwn ? "--all" : "--glob=worktree"),
      );
      if (isOwn) texts.push(git(...history, "--walk-reflogs", "refs/stash"));
    } else if (!/[\\/]\.git[\\/]/.test(path) && Deno.lstatSync(path).isFile) {
      texts.push(Deno.readTextFileSync(path));
    }
  }
  return new Set(texts.flatMap((text) => text.match(MARK) ?? []));
}

function destroy(desk, { repo, path, branch, gitDir }) {
  const head = desk.git(repo.path, `--git-dir=${gitDir}`, "branch", "--show-current");
  desk.tryGit(repo.path, "worktree", "remove", "--force", "--force", path);
  for (const folder of [path, gitDir]) {
    unlessAbsent(() => Deno.removeSync(folder, { recursive: true }));
  }
  for (const name of new Set([branch, head || branch])) {
    desk.git(repo.path, "update-ref", "-d", `refs/heads/${name}`);
  }
}

async function tryWorld(firstSeed, tally) {
  // Every other world has reftables and SHA-256, if git is new enough.
  using desk = new Desk({ git3: NEW_GIT && Math.floor(firstSeed / PER_WORLD) % 2 === 1 });
  const seeds = Array.from({ length: PER_WORLD }, (_, index) => firstSeed + index);
  const repo = desk.repo("app", { files: TRACKED_FILES });
  const states = seeds.map((seed) => buildState(desk, repo, seed, seededRandom(seed)));
  const before = survivingMarks(desk, repo);
  const { rows } = await desk.sweep({ now: desk.now + 30 * DAY });

  for (const state of states) destroy(desk, state);
  desk.git(repo.path, "worktree", "prune");
  desk.fetch(repo);
  const after = survivingMarks(desk, repo);

  for (const { id, seed, steps, squashedAway } of states) {
    const { safe, risks } = rowOf(rows, id);
    const lost = [...before.difference(after).difference(squashedAway)]
      .filter((mark) => mark.startsWith(`work-${seed}-`));
    const story = `seed ${seed}: ${steps.join(", ")}`;
    if (safe && lost.length > 0) tally.falseSafe.push(story);
    else if (safe) tally.safe++;
    else if (lost.length > 0) tally.blocked++;
    else tally.harmless.push({ story, kind: risks[0].kind });
  }
}

Deno.test(`of ${STATES} random worktree states, none that is SAFE loses anything`, async () => {
  const tally = { safe: 0, blocked: 0, falseSafe: [], harmless: [] };
  for (let seed = FIRST_SEED; seed < FIRST_SEED + STATES; seed += PER_WORLD) {
    await tryWorld(seed, tally);
  }

  const kinds = [...Map.groupBy(tally.harmless, ({ kind }) => kind)].sort();
  if (Deno.args.length > 0) {
    console.log(NEW_GIT ? "Half had reftables" : "None had reftables: that needs git 2.47");
    console.log(
      `${tally.safe} SAFE, ${tally.falseSafe.length} falsely; ${tally.blocked} blocked with a loss`,
    );
    console.log(`${tally.harmless.length} blocked though no content would have been lost:`);
    for (const [kind, cases] of kinds) {
      console.log(`  ${kind}: ${cases.length}, such as`);
      const shortest = cases.map(({ story }) => story).sort((a, b) => a.length - b.length);
      for (const story of shortest.slice(0, 6)) console.log(`    ${story}`);
    }
  }
  assert.deepEqual(tally.falseSafe, []);
  // Neither a sweep that blocks everything nor an oracle that sees no loss would pass.
  assert.ok(tally.safe > STATES / 8 && tally.blocked > STATES / 8, JSON.stringify(tally));
});
