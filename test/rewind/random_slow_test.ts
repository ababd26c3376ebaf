import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { lstat } from "../../lib/base/files/read.ts";
import { removeTree } from "../../lib/base/files/write.ts";
import { seriesAt } from "../../lib/store/checkouts/series.ts";
import { readTurnMarks } from "../../lib/store/prompts/log.ts";
import { collectGarbage, lossesOf } from "../snapshot/support.ts";
import { killAt } from "../store/support.ts";
import { lacks, WINDOWS, World, write } from "../support/world.ts";
import { Conversation, filesOf, rewind } from "./support.ts";

const RUNS = Number(Deno.args[0] ?? 10);
const PATHS = [".env", "README.md", "src", "src/app.js", "a", "a/b", "notes/plan.md", 'é "x"\n*'];

/** Makes way for a file, whatever is at its path or above it. */
function clear(cwd, path) {
  const folder = join(cwd, dirname(path));
  if (lstat(folder)?.isDirectory === false) Deno.removeSync(folder);
  removeTree(join(cwd, path));
  Deno.mkdirSync(folder, { recursive: true });
  return join(cwd, path);
}

const STEPS = {
  write: (_, cwd, path, count) => write(clear(cwd, path), `${count}\n`),
  binary: (_, cwd, path, count) => write(clear(cwd, path), Uint8Array.of(0, 255, count)),
  program: (_, cwd, path, count) => Deno.chmodSync(write(clear(cwd, path), `${count}\n`), 0o755),
  link: (_, cwd, path, count) => Deno.symlinkSync(`elsewhere-${count}`, clear(cwd, path)),
  remove: (_, cwd, path) => clear(cwd, path),
  stage: (world, cwd) => world.git(cwd, "add", "-A"),
  untrack: (world, cwd, path) => world.tryGit(cwd, "rm", "-rq", "--cached", path),
  commit: (world, cwd) => {
    world.git(cwd, "add", "-A");
    world.tryGit(cwd, "commit", "-qm", "Work");
  },
  amend: (world, cwd) => world.tryGit(cwd, "commit", "-qa", "--amend", "-m", "Amended"),
  reset: (world, cwd) => world.tryGit(cwd, "reset", "-q", "--hard", "origin/main"),
  stash: (world, cwd) => world.tryGit(cwd, "stash", "-u"),
  clean: (world, cwd) => world.git(cwd, "clean", "-fdxq"),
};

Deno.test(
  "random sessions are rewound to each prompt and forward again",
  { ignore: WINDOWS },
  async () => {
    const names = [...Object.keys(STEPS), "write", "write", "commit"];
    const step = fc.tuple(fc.constantFrom(...names), fc.constantFrom(...PATHS), fc.nat(3));
    const turns = fc.array(fc.array(step, { minLength: 2, maxLength: 6 }), {
      minLength: 4,
      maxLength: 5,
    });
    const play = async (script, isPrimary) => {
      using world = new World();
      const repo = world.repo();
      const cwd = isPrimary ? repo.path : world.worktree(repo, "one");
      const session = new Conversation(world, cwd);
      for (const steps of script) {
        await session.turn(
          "Go",
          () => steps.forEach(([name, ...rest]) => STEPS[name](world, cwd, ...rest)),
        );
      }
      collectGarbage(world, cwd);
      const gitState = () =>
        ["ls-files --stage", "for-each-ref"].map((call) => world.git(cwd, ...call.split(" ")));
      const [latest, git, losses] = [filesOf(cwd), gitState(), (await lossesOf(world)).length];
      const story = JSON.stringify(script);
      for (const [index, files] of session.sent.entries()) {
        const { undo, skipped } = await rewind(world, session.id, index + 1);
        assert.deepEqual([filesOf(cwd), skipped], [files, []], `before ${index + 1} of ${story}`);
        await rewind(world, undo);
        assert.deepEqual(filesOf(cwd), latest, `undoing ${index + 1} of ${story}`);
      }
      assert.deepEqual(gitState(), git);
      assert.ok((await lossesOf(world)).length <= losses, story);
    };
    const options = { seed: 24, numRuns: RUNS, endOnFailure: true };
    await fc.assert(fc.property(turns, fc.boolean(), play), options);
  },
);

Deno.test("a rewind that is killed at any step can be undone, or finished", {
  ignore: Deno.build.os !== "linux" || lacks("strace"),
}, async () => {
  using world = new World();
  const cwd = world.repo().path;
  write(join(cwd, ".env"), "KEY=mine\n");
  const session = new Conversation(world, cwd);
  await session.turn("Go", {
    ".env": "KEY=2\n",
    "README.md": null,
    "src/app.js": "2\n",
    "a/b": "2",
  });
  let halfDone = 0;
  for (const call of ["rename", "unlink"]) {
    for (let nth = 1;; nth++) {
      // Work that no snapshot has yet.
      write(join(cwd, "late.md"), `${call} ${nth}\n`);
      const latest = filesOf(cwd);
      const wasKilled = await killAt(world, call, nth, [
        "rewind",
        session.id,
        "--before",
        "1",
        "--yes",
      ]);
      const left = JSON.stringify(filesOf(cwd));
      if (left !== JSON.stringify(latest)) {
        const undo = lastUndo(world, cwd);
        if ((await rewind(world, session.id, 1)).written.length > 0) halfDone++;
        assert.deepEqual(filesOf(cwd), session.sent[0], `${call} ${nth}`);
        await rewind(world, undo);
      }
      assert.deepEqual(filesOf(cwd), latest, `${call} ${nth}`);
      if (!wasKilled) break;
    }
  }
  assert.ok(halfDone >= 3, `only ${halfDone} kills fell in the middle`);
});

function lastUndo({ places }, cwd) {
  return readTurnMarks(seriesAt(places, cwd)[0]).findLast(({ kind }) => kind === "rewind")
    .snapshotId;
}
