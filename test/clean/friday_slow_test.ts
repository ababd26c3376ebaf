// One clean-up of 20 worktrees over three stacks, from the plan to its undoing.

import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { Github, NO_GH } from "../support/github.ts";
import { Desk } from "../support/sessions.ts";
import { snapshot, write } from "../support/world.ts";
import {
  age,
  assertNothingDone,
  branchesOf,
  CLEAN,
  collectGarbage,
  everything,
  namesOf,
  UNDO,
} from "./support.ts";

const IGNORED = ".claude/worktrees/\n.env\nnode_modules/\n.venv/\ntarget/\n";
const STACKS = {
  shop: { manifest: "package.json", installed: "node_modules/pad/index.js" },
  api: { manifest: "pyproject.toml", installed: ".venv/lib/site-packages/pad.py" },
  core: { manifest: "Cargo.toml", installed: "target/debug/incremental/pad.bin" },
};

function friday(desk) {
  const github = new Github(desk);
  const [shop, api, core] = Object.entries(STACKS).map(([name, { manifest }]) =>
    desk.repo(name, { files: { ".gitignore": IGNORED, [manifest]: "\n" } })
  );
  const all = {};
  const pushed = (repo, name, fields) => all[name] = desk.pushed(repo, { name, ...fields });
  const pullRequest = (session, state) =>
    github.addPullRequest(session.repo, {
      state,
      headRefName: session.branch,
      headRefOid: session.head,
    });
  const merged = (repo, name, style, fields) => {
    desk.land(pushed(repo, name, { idle: 2 * HOUR, ...fields }), style);
    pullRequest(all[name], "MERGED");
    return all[name];
  };
  const withoutRecord = (repo, name, path) => {
    const branch = `worktree-${name}`;
    desk.git(repo.path, "worktree", "add", "-q", "-b", branch, path, "origin/main");
    return all[name] = { repo, path, branch };
  };
  const managed = (repo, name) => join(repo.path, ".claude", "worktrees", name);

  merged(shop, "squashed", "squash");
  merged(api, "rebased", "rebase");
  write(join(merged(core, "secret", "merge").path, ".env"), "KEY=1\n");
  write(join(merged(shop, "draft", "squash").path, "draft.md"), "half an idea\n");
  pushed(api, "stale");
  pushed(core, "orphan", { workspace: "old" });
  desk.commit(pushed(shop, "unpushed", { workspace: "old" }).path, { "late.js": "late();\n" });
  write(join(pushed(api, "staged").path, "README.md"), "staged\n");
  desk.git(all.staged.path, "add", "README.md");
  write(join(pushed(core, "stashed").path, "README.md"), "stashed\n");
  desk.git(all.stashed.path, "stash", "-q");
  desk.git(pushed(shop, "bisecting").path, "bisect", "start");
  desk.transcript({ cwd: withoutRecord(api, "terminal", managed(api, "terminal")).path });
  withoutRecord(core, "unclaimed", managed(core, "unclaimed"));
  const finished = Object.keys(all);

  pushed(shop, "today", { idle: HOUR });
  write(join(pushed(api, "yesterday", { idle: DAY }).path, "wip.py"), "pass\n");
  pullRequest(pushed(core, "review"), "OPEN");
  pushed(shop, "starred", { isStarred: true });
  desk.git(api.path, "worktree", "lock", pushed(api, "locked").path);
  const { transcriptId: sessionId, path: cwd } = pushed(core, "running");
  desk.liveClient({ sessionId, cwd });
  withoutRecord(shop, "by-hand", join(desk.home, "by-hand"));
  merged(api, "just-merged", "squash", { idle: 0 });

  for (const { repo, path } of Object.values(all)) {
    write(join(path, STACKS[basename(repo.path)].installed), "x".repeat(50_000));
  }
  for (const name of ["unclaimed", "by-hand"]) age(desk, all[name].path);
  for (const name of ["claude/left-over", "mine"]) desk.git(shop.path, "branch", name);
  for (const repo of [shop, api, core]) desk.fetch(repo);
  return { repos: [shop, api, core], all, finished };
}

Deno.test("a clean-up of 20 worktrees", { ignore: NO_GH }, async (t) => {
  await using desk = new Desk();
  const { repos, all, finished } = friday(desk);
  assert.equal(Object.keys(all).length, 20);
  const present = () => Object.keys(all).filter((name) => exists(all[name].path));
  const paths = Object.values(all).map(({ path }) => path);
  const folders = (things, key = "path") => things.map((one) => basename(one[key])).sort();
  const state = () => {
    const found = everything(desk, repos, paths);
    for (const { files } of found.worktrees) {
      for (const name in files) if (/^(\.venv|target)\b/.test(name)) delete files[name];
    }
    return { ...found, store: snapshot(desk.store, { times: false }) };
  };
  const before = state();

  await t.step("status calls finished what clean then takes", async () => {
    const rows = await desk.json(["status"]);
    const called = rows.filter((row) => row.finished);
    assert.deepEqual(folders(called, "worktreePath"), [...finished, "by-hand"].sort());
    assert.deepEqual(rows.filter(({ group, finished }) => group === "done" && !finished), []);
    assert.equal(called.find(({ name }) => name === "shop/by-hand").next, "steward clean by-hand");
  });

  await t.step("with no terminal and no --yes, it shows the plan and changes nothing", async () => {
    const { code, stderr } = await desk.steward(["clean"]);
    assert.equal(code, 1);
    assert.match(stderr, /To park: 12 finished worktrees, \d+ kB[^]*Add --yes/);
    assert.deepEqual([desk.places.steward, desk.places.store].filter(exists), []);
  });

  await t.step("one command leaves only what is unfinished, in use or the user's own", async () => {
    const outcome = await desk.json(CLEAN);
    assert.deepEqual(folders(outcome.parked), finished.toSorted());
    assert.deepEqual(present(), Object.keys(all).filter((name) => !finished.includes(name)));
    const saved = outcome.parked.filter(({ saved }) => saved.length > 0);
    assert.deepEqual(Object.fromEntries(saved.map(({ name, saved }) => [name, saved.join()])), {
      "api/staged": "1 uncommitted file",
      "core/secret": "1 ignored file",
      "shop/bisecting": "a paused bisect",
      "shop/draft": "1 uncommitted file",
      "shop/unpushed": "1 unpushed commit",
    });
    assert.ok(outcome.bytesWon > 12 * 40_000);

    const stay = [...present(), "unpushed", "stashed"].map((name) => all[name].branch);
    assert.deepEqual(
      repos.flatMap((repo) => branchesOf(desk, repo)).sort(),
      [...stay, "main", "main", "main", "mine"].sort(),
    );
    assert.doesNotMatch(desk.git(repos[0].path, "config", "--list"), /squashed/);
    assert.deepEqual(everything(desk, repos, []).remotes, before.remotes);
    assert.deepEqual(namesOf(outcome.skipped), [
      "api/locked",
      "claude/stashed",
      "claude/unpushed",
      "core/running",
      "shop/by-hand",
    ]);
    assert.deepEqual(outcome.staying, { unfinished: 4, excluded: 1 });
    const ids = (sessions) => sessions.map(({ sessionId }) => sessionId).sort();
    assert.deepEqual(ids(outcome.archived), [all.orphan.id, all.unpushed.id]);
    const inApp = ["squashed", "rebased", "secret", "draft", "stale", "staged", "bisecting"];
    assert.deepEqual(ids(outcome.archiveInApp), inApp.map((name) => all[name].id).sort());
  });

  await t.step("a second run finds nothing", async () => {
    assertNothingDone(await desk.json(["clean"]));
  });

  await t.step("what was parked shows as parked, and not as something to do", async () => {
    const rows = (await desk.json(["status"])).filter(({ group }) => group === "parked");
    assert.deepEqual(folders(rows, "worktreePath"), finished.toSorted());
    const { stdout } = await desk.steward(["sweep"]);
    assert.match(stdout, /^ 9 PARKED +api\/rebased, api\/staged, api\/stale and 6 more$/m);
    assert.doesNotMatch(stdout, /stashed|squashed|steward clean/);
  });

  await t.step("undo gives back the same bytes and refs, also after gc", async () => {
    for (const repo of repos) collectGarbage(desk, repo);
    const { restored, branches, skipped } = await desk.json(UNDO);
    assert.deepEqual([restored.length, branches.length, skipped], [12, 11, []]);
    assert.deepEqual(state(), before);
    const again = await desk.steward(UNDO);
    assert.deepEqual([again.code, /no clean-up left/.test(again.stderr)], [1, true]);
  });
});
