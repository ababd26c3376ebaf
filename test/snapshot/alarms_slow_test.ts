// Ordinary flows, which raise no alarm, and real losses, which are told once with a way back. Each
// goes through the hooks' own code. A step is a shell command that the hooks wait for, unless it is
// `tool(...)`, an edit that is seen afterwards, or `user(...)`, which is followed by a prompt.

import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { snapshotInBackground } from "../../lib/store/hooks/background.ts";
import { snapshotBeforeCall } from "../../lib/store/hooks/before.ts";
import { tellOfLosses } from "../../lib/store/hooks/tell.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { lossesOf } from "./support.ts";

const tool = (action) => ({ event: "PostToolBatch", action });
const user = (action) => ({ event: "UserPromptSubmit", action });

/** `code NAME N` prints N lines that no other name gives. */
const CODE =
  `i=0; while [ $i -lt $2 ]; do i=$((i+1)); echo "const $1$i = load($1, 'k$1$i');"; done`;
const FILES = {
  ".gitignore": ".claude/worktrees/\n.env\n*.sqlite*\n*.swp\n*.log\nzz-site/\nlocal.json\nnotes/\n",
  ".env.example": "HOST=localhost\nPORT=3000\nMODE=dev\nTOKEN=\n",
  "local.example.json": '{ "user": "" }\n',
};
const ENV = "printf 'HOST=localhost\\nPORT=3000\\nMODE=dev\\nTOKEN=fake-token\\n' >.env";
const EDIT = "code mine 30 >>src/app.js";
const NEW = "code fresh 30 >new.js";
const COMMIT = "git add -A && git commit -qm Work";
const WORKTREE = ".claude/worktrees/one";
const ADD_WORKTREE = `git worktree add -q -b one ${WORKTREE}`;
const inWorktree = (command) => `cd ${WORKTREE} && ${command}`;
const change = (path, script) => `sed '${script}' ${path} >../tmp && cat ../tmp >${path}`;
const onOrigin = (command) =>
  `git clone -q "$(git remote get-url origin)" ../other && cd ../other && ${command} && git push -q`;
const UPSTREAM = onOrigin(`${change("src/app.js", "1s/step/upstream/")} && git commit -qam Theirs`);
const CONFLICT = [
  `git switch -qc side && ${NEW} && ${COMMIT} && ${EDIT} && git commit -qam Second`,
  "git switch -q main && code theirs 9 >>src/app.js && git commit -qam Theirs && git switch -q side",
];

const sql = (statements) => (cwd) => {
  using database = new DatabaseSync(join(cwd, "dev.sqlite"));
  database.exec(statements);
};
const TABLE = "CREATE TABLE users (name TEXT);";
const rows = (name, count) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < ${count})
   INSERT INTO users SELECT '${name} number' || i FROM n;`;
const remakeDatabase = (cwd) => {
  Deno.removeSync(join(cwd, "dev.sqlite"));
  sql(TABLE + rows("seed", 3))(cwd);
};

const ORDINARY = {
  "a squash merge, a pull, and removing the worktree and its branch": [
    ADD_WORKTREE,
    inWorktree(`${EDIT} && ${NEW} && ${COMMIT} && code more 3 >>new.js && git commit -qam More`),
    user(UPSTREAM),
    user("cd ../other && git fetch -q ../app one && git merge --squash FETCH_HEAD"),
    user("cd ../other && git commit -qm 'Squashed (#1)' && git push -q"),
    "git pull -q",
    `git worktree remove ${WORKTREE} && git branch -D one`,
  ],
  "a squash merge here, and deleting the branch later": [
    `git switch -qc side && ${EDIT} && ${COMMIT} && git switch -q main`,
    `${change("src/app.js", "1s/step/go/")} && git commit -qam Other`,
    "git merge -q --squash side && git commit -qm Squashed",
    "git branch -D side",
  ],
  "rebase --abort after a conflict": [...CONFLICT, "! git rebase main", "git rebase --abort"],
  "merge --abort": [...CONFLICT, "! git merge main", "git merge --abort"],
  "cherry-pick --abort": [...CONFLICT, "! git cherry-pick main", "git cherry-pick --abort"],
  "a conflict that is resolved": [
    ...CONFLICT,
    "! git rebase main",
    "git checkout --theirs src/app.js && git add -u",
    "GIT_EDITOR=true git rebase --continue",
  ],
  "a worktree that is moved, then parked": [
    ADD_WORKTREE,
    inWorktree(`${ENV} && ${NEW}`),
    `git worktree move ${WORKTREE} ${WORKTREE}-moved`,
    user((cwd, world) => world.json(["park", join(cwd, `${WORKTREE}-moved`), "--yes"])),
  ],
  "a clean worktree that is removed": [ADD_WORKTREE, `git worktree remove ${WORKTREE}`],
  "a build that empties and refills an oddly named folder": [
    user("mkdir zz-site && code a 50 >zz-site/a1.js && code b 50 >zz-site/index.html"),
    "git status && rm -r zz-site && mkdir zz-site && code c 50 >zz-site/c2.js",
    "rm -r zz-site && mkdir -p zz-site/x && code d 50 >zz-site/x/d3.js",
  ],
  "a session's build output that is cleaned": [
    "mkdir zz-site && code a 500 >zz-site/a",
    "git clean -fdxq",
  ],
  "a log that is emptied": [user("code log 90 >app.log"), ": >app.log"],
  "a database in use": [
    user(sql(`PRAGMA journal_mode = WAL; ${TABLE} ${rows("ann", 200)}`)),
    tool(sql("UPDATE users SET name = hex(randomblob(8))")),
    user(sql(`DELETE FROM users; ${rows("bob", 200)}`)),
  ],
  "an editor's swap file": [user("code swap 40 >src/.app.js.swp"), tool("rm src/.app.js.swp")],
  "undo in an editor": [user(EDIT), user("git show HEAD:src/app.js >src/app.js")],
  "undo of a line in an editor, during a turn": [
    user("echo debug >>README.md"),
    tool("git show HEAD:README.md >README.md"),
  ],
  "a formatter that changes quotes and indents": [
    user(NEW),
    change("new.js", "s/^/    /; s/;$//; s/, /,/"),
  ],
  "a formatter that joins lines": [user(NEW), "tr '\\n' ' ' <new.js >../tmp && mv ../tmp new.js"],
  "a formatter that splits lines": [user(NEW), "tr ' ' '\\n' <new.js >../tmp && mv ../tmp new.js"],
  "a change of line endings": [
    user(NEW),
    `awk '{ print $0 "\\r" }' new.js >../tmp && mv ../tmp new.js`,
  ],
  "sorting a file": [user(NEW), "sort -r -o new.js new.js"],
  "renaming a function": [user(NEW), change("new.js", "s/load/fetch/")],
  "adding to a file": [user(NEW), "code extra 300 >>new.js"],
  "rewriting a third of a file": [user(NEW), "code fresh 20 >new.js && code other 10 >>new.js"],
  "rewriting one line": ["echo first try >>README.md", change("README.md", "s/first try/better/")],
  "adding a key to .env": [user(ENV), "echo EXTRA=1 >>.env"],
  "changing one value in .env": [user(ENV), change(".env", "s/3000/4000/")],
  "a copy of .env before it is reset": [user(ENV), "cp .env env.old && cp .env.example .env"],
  "stash apply, then drop": [user(EDIT), "git stash -q", "git stash apply -q", "git stash drop -q"],
  "stash apply, an edit, then drop": [
    ...[user(EDIT), "git stash -q", "git stash apply -q"],
    ...[tool("code extra 3 >>src/app.js"), "git stash drop -q"],
  ],
  "stash, pull and pop": [
    user(`${EDIT} && ${NEW}`),
    user(UPSTREAM),
    "git stash -qu",
    "git pull -q",
    "git stash pop -q",
  ],
  "a stash that is popped in another worktree": [
    user(EDIT),
    ADD_WORKTREE,
    "git stash -q",
    inWorktree("git stash pop -q"),
  ],
  "a pull with autostash": [user(EDIT), user(UPSTREAM), "git pull -q --rebase --autostash"],
  "a commit, and a switch away": [
    user(EDIT),
    `git switch -qc side && echo end >>src/app.js && ${COMMIT} && git switch -q main`,
  ],
  "an amended commit": [
    `${NEW} && ${COMMIT}`,
    "code other 30 >new.js && git commit -qa --amend -m Other",
  ],
  "a rebase": [`${EDIT} && ${COMMIT}`, user(UPSTREAM), "git pull -q --rebase"],
  "a commit that is undone and made again": [
    `${NEW} && ${COMMIT}`,
    "git reset -q HEAD^ && echo end >>new.js",
    COMMIT,
  ],
  "unstaging": [user(`${NEW} && git add -A && echo end >>new.js`), "git reset -q"],
  "a large file that is added to and stashed": [
    user("seq 200000 >data.csv"),
    "echo 0 >>data.csv && git stash -qu",
  ],
  "a picture that is saved again": [
    user("head -c 9000 /dev/zero >a.png"),
    "head -c 8000 /dev/zero >a.png",
  ],
  "a move": [user(NEW), "mkdir lib && mv new.js lib/"],
  "a move and an edit": [user(NEW), "mv new.js old.js && code extra 5 >>old.js"],
  "a move, an edit and a commit": [
    user(EDIT),
    `git mv src/app.js main.js && echo end >>main.js && ${COMMIT}`,
  ],
  "a file that is split in two": [
    user(NEW),
    "head -n 15 new.js >a.js && tail -n 15 new.js >b.js && rm new.js",
  ],
  "code that is moved into another file": [
    user(NEW),
    "cat new.js >>src/app.js && echo moved >new.js",
  ],
  "a scratch file of the turn": [tool("code probe 20 >try.js"), "rm try.js"],
  "a file that the user deletes": [user(NEW), user("rm new.js")],
};

const SUBMODULE = user(
  'git submodule -q add "$(git remote get-url origin)" vendor/lib && git commit -qm Sub && git push -q',
);

/** The steps up to the loss, the step that loses, the file that is lost, and the command that is told. */
const LOSSES = {
  "cp .env.example .env": [[user(ENV)], "cp .env.example .env", ".env", "rewind"],
  "a .env that the user overwrites": [[user(ENV)], user("echo A=1 >.env"), ".env", "rewind"],
  "settings that are overwritten with their example": [
    [user(`echo '{ "user": "ann" }' >local.json`)],
    ...["cp local.example.json local.json", "local.json", "rewind"],
  ],
  "checkout of another commit's file over an edit": [
    [user(UPSTREAM), "git fetch -q", tool("echo 'mine();' >>src/app.js")],
    ...["git checkout origin/main -- src/app.js", "src/app.js", "rewind"],
  ],
  "a database that is deleted and made anew": [
    [user(sql(TABLE + rows("ann", 40)))],
    ...[tool(remakeDatabase), "dev.sqlite", "rewind"],
  ],
  "a large database that is deleted and made anew": [
    [user(sql(TABLE + rows("ann", 60_000)))],
    ...[tool(remakeDatabase), "dev.sqlite", "rewind"],
  ],
  "a Write of one line over 200": [
    [tool("code big 200 >new.js")],
    tool("echo stub >new.js"),
    "new.js",
    "rewind",
  ],
  "a Write of other code over 200 lines": [
    [tool("code big 200 >new.js")],
    tool("code other 200 >new.js"),
    "new.js",
    "rewind",
  ],
  "an overwrite that is committed at once": [
    [user(NEW)],
    `echo stub >new.js && ${COMMIT}`,
    "new.js",
    "rewind",
  ],
  "a move over the user's note": [
    [user("echo call Ann >a.txt && echo buy milk >b.txt")],
    "mv b.txt a.txt",
    "a.txt",
    "rewind",
  ],
  "a worktree that is made again under its name": [
    [ADD_WORKTREE, inWorktree(ENV)],
    `git worktree remove --force ${WORKTREE} && git worktree add -q ${WORKTREE} one`,
    ...[`${WORKTREE}/.env`, "recover"],
  ],
  "a reset to a commit that had been undone": [
    [
      `${NEW} && ${COMMIT} && git rev-parse HEAD >../tip`,
      tool("echo 'later();' >>new.js"),
      "git reset -q HEAD^",
    ],
    ...['git reset -q --hard "$(cat ../tip)"', "new.js", "recover"],
  ],
  "submodule deinit": [
    [SUBMODULE, user("echo 'inside();' >>vendor/lib/src/app.js")],
    ...["git submodule deinit -f vendor/lib", "vendor/lib/src/app.js", "recover"],
  ],
  "submodule deinit --all": [
    [SUBMODULE, user("echo 'inside();' >vendor/lib/new.js")],
    ...["git submodule deinit -f --all", "vendor/lib/new.js", "recover"],
  ],
  "a reset in every submodule": [
    [SUBMODULE, user("echo 'inside();' >>vendor/lib/src/app.js")],
    ...["git submodule foreach git reset --hard", "vendor/lib/src/app.js", "recover"],
  ],
  "a reset of one changed sign": [
    [tool(change("src/app.js", "s/(3)/(-3)/"))],
    "git reset -q --hard",
    "src/app.js",
    "recover",
  ],
  "a reset by the user": [[tool(EDIT)], user("git restore ."), "src/app.js", "recover"],
  "a clean of an earlier turn's file": [
    [tool("echo idea >new.js"), user("true")],
    "git clean -fq",
    "new.js",
    "recover",
  ],
  "a clean of this turn's long file": [
    [tool("code big 200 >new.js")],
    "git clean -fq",
    "new.js",
    "recover",
  ],
  "a clean of ignored notes": [
    [user("mkdir notes && echo idea >notes/a.txt")],
    "git clean -fdxq",
    "notes/a.txt",
    "recover",
  ],
};

/** Starts a session in a new repository. `run` takes steps, and gives all that they were told. */
async function startSession(world) {
  const { path: cwd } = world.repo("app", { files: FILES });
  world.shadow("code", CODE);
  const payload = (event, raw = {}) => ({ event, sessionId: "one", cwd, raw: { cwd, ...raw } });
  const perform = async (action) => {
    if (typeof action === "function") return await action(cwd, world);
    const { code, stderr } = await world.spawn("sh", ["-c", action], { cwd }).finished;
    assert.equal(code, 0, `${action}: ${stderr}`);
  };
  async function run(...steps) {
    const told = [];
    for (const step of steps) {
      const isCall = typeof step === "string";
      const call = { tool_name: "Bash", tool_input: { command: isCall ? step : "true" } };
      if (isCall) await snapshotBeforeCall(world.places, payload("PreToolUse", call));
      await perform(step.action ?? step);
      const after = payload(step.event ?? "PostToolBatch", { tool_calls: [call] });
      const pending = step.event === "UserPromptSubmit" ? "one" : undefined;
      if (pending) write(join(world.places.store, "pending", pending), "");
      if (!isCall) await snapshotInBackground(world.places, after, pending);
      const { losses, warnings } = await tellOfLosses(world.places, after);
      assert.deepEqual(warnings, []);
      told.push(...losses);
    }
    return told;
  }
  await run(user("true"));
  return { cwd, run };
}

for (const [name, steps] of Object.entries(ORDINARY)) {
  Deno.test(`no alarm: ${name}`, { ignore: WINDOWS }, async () => {
    using world = new World();
    const { run } = await startSession(world);
    assert.deepEqual(await run(...steps, user("true")), []);
    assert.deepEqual((await lossesOf(world)).map(({ what }) => what), []);
  });
}

for (const [name, [steps, losing, file, verb]] of Object.entries(LOSSES)) {
  Deno.test(`told once, with a way back: ${name}`, { ignore: WINDOWS }, async () => {
    using world = new World();
    const { cwd, run } = await startSession(world);
    assert.deepEqual(await run(...steps), []);
    const before = Deno.readFileSync(join(cwd, file));
    const told = await run(losing, user("true"));
    assert.equal(told.length, 1, told.join("\n"));
    const [, command] = new RegExp(`To get it back: steward (${verb} .*)$`).exec(told[0]) ??
      assert.fail(told[0]);
    assert.deepEqual((await lossesOf(world)).map(({ next }) => next), [`steward ${command}`]);
    if (verb === "rewind") {
      const { stdout } = await world.steward(["recover"], { cwd });
      assert.ok(stdout.includes(`steward ${command}\n`), stdout);
    } else if (file.startsWith("vendor")) {
      const { id } = await world.json(["recover", "--dry-run"], { cwd });
      assert.equal(`recover ${id}`, command);
    }
    await world.json([...command.split(" "), "--yes"], { cwd });
    assert.deepEqual(Deno.readFileSync(join(cwd, file)), before);
    assert.deepEqual([await run(user("true")), await lossesOf(world)], [[], []]);
    world.git(join(cwd, file, ".."), "status");
  });
}

Deno.test(
  "a stash or a commit is lost though its file has other work",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    const { run } = await startSession(world);
    await run(user(EDIT), "git stash -q", tool("code other 30 >>src/app.js"));
    assert.match((await run("git stash drop -q")).join(), /\(1 stash\)/);
    await run(COMMIT);
    assert.match(
      (await run("git reset -q --hard HEAD^ && code third 9 >>src/app.js")).join(),
      /\(1 commit\)/,
    );
  },
);
