// The guard asks before a command destroys what no snapshot could hold.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { lfsPath } from "../../lib/git/lfs.ts";
import { guard } from "../../lib/commands/guard/guard.ts";
import { searchCheckouts } from "../../lib/commands/guard/search.ts";
import { askGuard } from "../support/hooks.ts";
import { WINDOWS, World, write } from "../support/world.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });
const large = (letter) => letter.repeat(1_200_000);

function setUp(world, settings = {}) {
  const configure = (more) =>
    write(
      join(world.places.steward, "settings.json"),
      JSON.stringify({ snapshotFileMegabytes: 1, ...more }),
    );
  configure(settings);
  const { path } = world.repo("app", {
    files: {
      ".gitignore": "models/\nnode_modules/\ndist/\n*.log\n.claude/worktrees/\n",
      "assets/video.bin": large("v"),
    },
  });
  const judge = async (command, tool_name = "Bash") => {
    const occasion = { places: world.places, asker: { agent: "claude" }, now: Date.now() };
    return (await guard({ raw: { tool_name, tool_input: { command } }, cwd: path }, occasion))
      ?.reason;
  };
  return {
    path,
    configure,
    put: (name, content) => write(join(path, name), content),
    async asks(why, commands, tool) {
      for (const one of commands) assert.match(await judge(one, tool) ?? "passed", why, one);
    },
    async passes(commands, tool) {
      for (const one of commands) assert.equal(await judge(one, tool), undefined, one);
    },
  };
}

test("an ignored file too large to copy is named, with its size and the reason", async () => {
  using world = new World();
  const { path, put } = setUp(world, { snapshotFileMegabytes: 50 });
  Deno.truncateSync(put("models/weights.bin", ""), 60_000_000);
  for (const command of ["git clean -fdx", "rm -rf models"]) {
    const { decision, reason } = await askGuard(world, "Bash", { command }, { cwd: path });
    assert.equal(decision, "ask");
    assert.match(reason, /models\/weights\.bin \(60(\.0)? MB\): larger than 50/);
  }
  const underCodex = { cwd: path, turn_id: "1" };
  const { decision } = await askGuard(world, "Bash", { command: "rm models/*" }, underCodex);
  assert.equal(decision, "deny");
});

test("every way of deleting such a file is asked about, and deleting around it is not", async () => {
  using world = new World();
  const { path, put, asks, passes } = setUp(world);
  for (const name of ["models/big.bin", "node_modules/x/a.node", "dist/app.js", "debug.log"]) {
    put(name, large("m"));
  }
  put("models/small.txt", "held");
  Deno.symlinkSync("models", join(path, "link"));
  await asks(/models\/big\.bin \(1\.2 MB\)/, [
    "rm models/big.bin",
    "rm -f models/*.bin",
    "rm models/{big,other}.bin",
    "unlink link/big.bin",
    "rm -r link/",
    "cd src && rm -rf ../mod*",
    'for f in models/*; do rm "$f"; done',
    'rm "models/$name"',
    "git clean -fdX",
    "git clean -xdfq -- 'mod*'",
    "git -C models clean --force -xd",
    "git clean -fdx -e '*.txt'",
    "git stash -a && git stash drop",
    "git stash -u && git clean -fdx",
    "find models -delete",
    "sudo find models -delete",
    "find . -type f -size +1M -path './mod*' -delete",
    "find . \\( -name '*.tmp' -o -iname '*.BIN' \\) -delete",
    "find . -name models -prune -exec rm -rf {} +",
    "find models -newer README.md -print0 | xargs -0 rm",
  ]);
  await passes([
    "rm -rf node_modules dist debug.log assets models/small.txt link nonesuch",
    "rm models",
    'rm -rf "$tmp"',
    "echo rm models/big.bin",
    "git clean -fd",
    "git clean -ndx",
    "git clean -fdx --dry-run",
    "git clean -fdx -e models",
    "git clean -fdx --exclude='*.bin'",
    "git clean -fdx dist",
    "cd src && git clean -fdx",
    "git reset --hard",
    "git stash -a",
    "find models -name '*.bin'",
    "find . -name '*.pyc' -delete",
    "find . -type d -empty -delete",
    "find . -maxdepth 1 -type f -delete",
    "find models ! -name '*.bin' -delete",
    "find models -mtime +30 -delete",
    "find . -path ./models -prune -o -name '*.bin' -exec rm {} +",
  ]);
  await asks(/big\.bin/, [
    "Remove-Item -Recurse -Force models",
    "Remove-Item -Path .\\models\\big.bin",
    "del README.md,models/big.bin",
  ], "PowerShell");
  await passes([
    "Remove-Item -Recurse models -WhatIf",
    "Remove-Item models/* -Exclude *.bin",
    "Remove-Item models/* -Include *.txt",
  ], "PowerShell");
  put('odd "name"\t.bin', large("o"));
  await asks(/odd "name"/, ["git clean -f"]);
});

test("an edit too large to copy is asked about only where git would not keep it", async () => {
  using world = new World();
  const { path, put, asks, passes } = setUp(world);
  const lost = /assets\/video\.bin \(1\.2 MB\)/;
  const fromIndex = ["git checkout -- .", "git checkout assets", "git restore '*.bin'"];
  const fromCommit = [
    "git reset --hard",
    "git checkout HEAD -- assets",
    "git checkout -f main",
    "git switch --discard-changes main",
    "git restore -SW :/",
    "git rm -rf assets",
    "git stash && git stash drop",
    "git stash push src && git reset --hard",
  ];
  await passes([...fromIndex, ...fromCommit, "git stash drop", "git stash clear"]);
  put("assets/video.bin", large("w"));
  await asks(lost, [...fromIndex, ...fromCommit, "rm assets/*"]);
  await passes([
    "git reset HEAD",
    "git checkout main",
    "git checkout -b assets",
    "git checkout -- src",
    "git checkout -- ../elsewhere",
    "cd src && git restore .",
    "git restore --staged .",
    "git rm -f --cached assets/video.bin",
    "git stash push -m assets && git reset --hard && git stash pop",
  ]);
  world.git(path, "add", "-A");
  await passes([...fromIndex, "rm assets/*"]);
  await asks(lost, fromCommit);

  world.git(path, "stash");
  put("README.md", "small");
  world.git(path, "stash");
  await asks(lost, ["git stash drop 'stash@{1}'", "git stash clear"]);
  await passes(["git stash drop", "git stash pop"]);
  world.git(path, "stash", "apply", "1");
  await passes(["git stash clear"]);

  world.git(path, "reset", "--hard");
  world.git(path, "mv", "assets/video.bin", "film.bin");
  await passes(["git reset --hard"]);
});

test("a large file that git-lfs holds passes until it is edited", async () => {
  using world = new World();
  const { path, put, asks, passes } = setUp(world);
  const oid = createHash("sha256").update(large("l")).digest("hex");
  world.commit(path, {
    ".gitattributes": "*.psd filter=lfs\n",
    "art.psd": `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 1200000\n`,
  });
  world.git(path, "config", "filter.lfs.clean", "git-lfs clean -- %f");
  for (const name of ["art.psd", `.git/lfs/objects/${lfsPath(oid)}`]) put(name, large("l"));
  await passes(["git reset --hard", "rm art.psd"]);
  put("art.psd", large("e"));
  await asks(/art\.psd/, ["git reset --hard", "rm art.psd"]);
});

test("unsaved files in a submodule below a removed folder are asked about", async () => {
  using world = new World();
  const { path, put, asks, passes } = setUp(world);
  world.git(path, "submodule", "add", "-q", world.repo("lib").bare, "libs/a/lib");
  await passes(["rm -rf libs"]);
  put("libs/a/lib/draft.md", "unsaved");
  await asks(/draft\.md.*in a submodule/, ["rm -rf libs"]);
});

test("files past the limits on count and on total size are asked about", async () => {
  using world = new World();
  const { path, put, asks, passes, configure } = setUp(world, { snapshotFiles: 10 });
  for (let n = 10; n < 40; n++) put(`models/${n}.txt`, "x".repeat(100_000));
  put("feature.py", "held");
  for (const hasSnapshot of [false, true]) {
    if (hasSnapshot) await world.steward(["snapshot"], { cwd: path });
    await asks(/21 files, 2\.1 MB in all\): more files than/, ["rm -r models", "rm models/*"]);
    await asks(/models\/39\.txt/, ["rm models/39.txt"]);
    await passes(["rm feature.py", "git clean -fd"]);
  }
  configure({ snapshotMegabytes: 1 });
  await asks(/more bytes than/, ["git clean -fdx"]);
  for (const off of [{ snapshots: false }, { snapshotsExclude: [path] }]) {
    configure({ snapshotFiles: 10, ...off });
    await passes(["rm feature.py", "git clean -fdx"]);
  }
});

test("after a snapshot, deleting a small file starts no git", async () => {
  using world = new World();
  const { path, put } = setUp(world);
  put("small.txt", "held");
  await world.steward(["snapshot"], { cwd: path });
  world.shadow("git", "exit 128");
  const ask = async () =>
    (await askGuard(world, "Bash", { command: "rm small.txt" }, { cwd: path })).decision;
  assert.equal(await ask(), "pass");
  put("small.txt", large("s"));
  assert.equal(await ask(), "ask");
});

test("git clean is asked about where it would take a repository or a worktree with work", async () => {
  using world = new World();
  const { path, put, asks, passes } = setUp(world);
  const inner = world.repo("inner", { folder: "app/models/deep/inner" }).path;
  const worktree = world.worktree({ path }, "one");
  await passes(["git clean -ffdx"]);
  put("models/deep/inner/draft.md", "unsaved");
  write(join(worktree, "note.md"), "unsaved");
  await asks(new RegExp(`${inner}[^]*draft\\.md[^]*note\\.md`), ["git clean -ffdx"]);
  await passes(["git clean -fdx", "git clean -nffdx"]);
});

test("a repository with unsaved work is found at any depth, but not in a cache", async () => {
  using world = new World();
  const { asks, passes } = setUp(world);
  const unsaved = (folder) => {
    const { path } = world.repo(folder.replace(/\W/g, ""), { folder });
    write(join(path, "draft.md"), "unsaved");
  };
  for (const folder of ["two/a/r", "five/a/b/c/d/r", "../tmp/a/r"]) unsaved(folder);
  for (const folder of ["deps/node_modules/a/r", "deps/.cache/a/r"]) unsaved(folder);
  world.repo("saved", { folder: "saved/a/r" });
  await asks(/draft\.md/, ["rm -rf ../two", "rm -rf ../five", "rm -rf ../fi*/*", "rm -r ~/tmp"]);
  await passes(["rm -rf ../saved", "rm -rf ../deps", "rm -rf ../deps/.cache/a"]);
});

test("a search that reaches its bound is incomplete, unless the rest is disposable", () => {
  using world = new World();
  const isComplete = (folder, most) => {
    Deno.mkdirSync(join(folder, "a", "b", "c"), { recursive: true });
    return searchCheckouts(folder, world.home, most).isComplete;
  };
  assert.equal(isComplete(join(world.home, "old"), 4), true);
  assert.equal(isComplete(join(world.home, "old"), 3), false);
  assert.equal(isComplete(join(world.home, ".cache", "tool"), 3), true);
  assert.equal(isComplete(join(world.root, "trial"), 3), true);
});
