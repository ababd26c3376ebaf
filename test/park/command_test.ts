import assert from "node:assert/strict";
import { join } from "node:path";
import { matchingPark, parkedCommits } from "../../lib/store/parks/lookup.ts";
import { readDestination, readPark, readParkContents } from "../../lib/store/parks/records.ts";
import { damageBlob } from "../store/support.ts";
import { exists } from "../../lib/base/files/read.ts";
import { findCheckout } from "../../lib/model/worktree/find_checkout.ts";
import { Desk } from "../support/sessions.ts";
import { FIXTURES, snapshot, walk, write } from "../support/world.ts";
import { assertTidy, park, sessionWith } from "./support.ts";

Deno.test("--safe parks what is SAFE, after one consent, but nothing made by hand", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const safe = desk.pushed(repo);
  write(join(safe.path, "node_modules", "big.js"), "x".repeat(1_000_000));
  const dirty = sessionWith(desk, ["edit"], repo);
  const active = desk.session(repo, { idle: 0 });
  const handMade = join(desk.home, "mine");
  desk.git(repo.path, "worktree", "add", "-q", "--detach", handMade);
  desk.record({ cwd: handMade, originCwd: repo.path });

  const before = snapshot(desk.root);
  const dry = await desk.json(["park", "--safe", "--dry-run"]);
  assert.deepEqual(dry.parked.map(({ path }) => path), [safe.path]);
  assert.match((await desk.steward(["park", "--safe"])).stderr, /Add --yes/);
  assert.deepEqual(snapshot(desk.root), before);

  const { skipped, bytesWon } = await desk.json(["park", "--safe", "--yes"]);
  assert.deepEqual([safe.path, dirty.path, active.path, handMade].map(exists), [
    false,
    true,
    true,
    true,
  ]);
  assert.deepEqual(skipped.map(({ path, refused }) => [path, refused]), [[handMade, false]]);
  assert.ok(bytesWon > 980_000 && bytesWon < 1_020_000, `${bytesWon}`);
  await desk.json(["park", "--safe", "--yes", handMade]);
  assert.equal(exists(handMade), false);
});

Deno.test("--drop says what exists only there, asks, and takes the second copy too", async () => {
  using desk = new Desk();
  const session = sessionWith(desk, ["commit", "stage"]);
  write(join(session.path, ".env"), "TOKEN=1\n");
  const id = await park(desk, session.path);
  const [listed] = await desk.json(["park", "--list"]);
  assert.deepEqual([listed.id, listed.state, listed.sessionIds], [id, "parked", [session.id]]);
  assert.ok(listed.sizeBytes > 0 && listed.ageDays < 1);

  assert.deepEqual((await desk.json(["park", "--drop", id, "--dry-run"])).commits, []);
  desk.git(session.repo.path, "branch", "-D", session.branch);
  const asked = await desk.steward(["park", "--drop", id]);
  assert.equal(asked.code, 1);
  assert.match(asked.stderr, /1 file:\n +\.env\n +1 commit:\n.+\n +what was staged[^]*--yes/);
  assert.equal((await desk.steward(["park", "--drop", "..", "--yes"])).code, 1);
  assert.equal((await desk.json(["park", "--drop", id, "--yes"])).dropped, true);
  assert.deepEqual(await desk.json(["park", "--list"]), []);
  assertTidy(desk, session);
});

Deno.test("a park counts as a copy only while it is intact and nothing has changed", async () => {
  using desk = new Desk();
  const { path, repo, ...session } = sessionWith(desk, ["commit", "submodule", "edit", "ignored"]);
  const matching = () => matchingPark(desk.places, findCheckout(path));
  assert.equal(await matching(), undefined);
  const id = await park(desk, path);
  await desk.json(["restore", id]);
  desk.git(path, "status");
  assert.equal(await matching(), id);
  assert.deepEqual((await desk.row(session)).risks, []);
  const head = desk.git(path, "rev-parse", "HEAD");
  const parked = () => parkedCommits(desk.places, join(repo.path, ".git"), new Map());
  assert.ok((await parked()).includes(head));

  const lapses = async (change, undo) => {
    change();
    assert.equal(await matching(), undefined, `${change}`);
    undo();
    assert.equal(await matching(), id, `${undo}`);
  };
  const rewrite = (file) => {
    const bytes = Deno.readFileSync(file);
    return lapses(() => write(file, bytes.toReversed()), () => write(file, bytes));
  };
  await lapses(() => write(join(path, "new"), "work"), () => Deno.removeSync(join(path, "new")));
  const chmod = (sign) => () => desk.git(path, "update-index", `--chmod=${sign}x`, "package.json");
  await lapses(chmod("+"), chmod("-"));
  await rewrite(join(path, "README.md"));
  const { copy, packs } = readPark(desk.places, id);
  damageBlob(desk, copy, packs[0].blob);
  assert.deepEqual([await matching(), await parked()], [undefined, []]);
});

Deno.test("a park of version 1 opens, and one of a later version is left alone", async () => {
  using desk = new Desk();
  const fixture = join(FIXTURES, "formats", "park-1");
  const { id } = JSON.parse(Deno.readTextFileSync(join(fixture, "park.json")));
  const folder = join(desk.places.steward, "parks", id);
  for (const file of walk(fixture)) {
    write(folder + file.slice(fixture.length), Deno.readFileSync(file));
  }
  const record = readPark(desk.places, id);
  assert.equal(record.worktrees[0].branch, "claude/fix-login");
  assert.ok(
    (await readParkContents(desk.places, record)).files.some(({ path }) => path === ".env"),
  );
  assert.equal(readDestination(desk.places, id, "restored").root, record.root);

  write(join(folder, "park.json"), JSON.stringify({ ...record, version: 9 }));
  for (const args of [["restore", id], ["park", "--drop", id, "--yes"]]) {
    assert.match((await desk.steward(args)).stderr, /from a newer Steward\nUpdate Steward/);
  }
  assert.equal((await desk.json(["park", "--list"]))[0].state, "unreadable");
});

Deno.test("park with nothing or too much to do is wrong usage", async () => {
  using desk = new Desk();
  for (const args of [[], [""], ["--list", "x"], ["--drop", "x", "--safe"]]) {
    assert.equal((await desk.steward(["park", ...args])).code, 2, args.join(" "));
  }
});

Deno.test("keys and data deep in build output are saved, and what is not saved is named", async () => {
  using desk = new Desk();
  const { path } = desk.pushed();
  const mine = ["dist/upload.jks", "dist/data/.env", "dist/data/app.sqlite", "dist/app.js"];
  const built = ["dist/app.pyc", "node_modules/tls/test/key.pem"];
  for (const name of [...mine, ...built]) write(join(path, name), name);
  for (const flags of [["--dry-run"], []]) {
    const { stdout } = await desk.steward(["park", path, ...flags]);
    assert.match(stdout, /Not saved, since it can be rebuilt: dist\/app\.pyc, node_modules\n/);
  }
  await desk.json(["restore", path]);
  assert.deepEqual([...mine, ...built].filter((name) => exists(join(path, name))), mine);
});

Deno.test("a park of each version is restored from its fixture, and then counts as a copy", async () => {
  for (const name of ["park-1-whole", "park-2"]) {
    // The fixtures' commits have SHA-1 ids.
    using desk = new Desk({ git3: false });
    const fixture = join(FIXTURES, "formats", name);
    const [repo, path] = [join(desk.home, "app"), join(desk.home, "fix-login")];
    desk.git(desk.home, "init", "-q", "-b", "unborn", repo);
    desk.git(repo, "fetch", "-q", join(fixture, "repository.bundle"), "refs/*:refs/*");
    const moveHome = (_key, value) =>
      typeof value === "string" && value.startsWith("/mnt/")
        ? join(desk.home, value.slice(5))
        : value;
    const record = JSON.parse(Deno.readTextFileSync(join(fixture, "park.json")), moveHome);
    const folder = join(desk.places.steward, "parks", record.id);
    for (const file of walk(fixture)) {
      if (Deno.statSync(file).isFile) {
        write(folder + file.slice(fixture.length), Deno.readFileSync(file));
      }
    }
    write(join(folder, "park.json"), JSON.stringify(record));

    await desk.json(["restore", record.id]);
    // Git's own pointers still name the place where the fixture was made.
    desk.git(repo, "worktree", "repair", path);
    assert.match(desk.git(path, "status", "-s", "--ignored"), /M a\.txt\nA +b\.txt\n!! \.env/);
    assert.equal(Deno.readTextFileSync(join(path, ".env")), "KEY=1\n");
    assert.equal(await matchingPark(desk.places, findCheckout(path)), record.id);

    // An edit that keeps the size and the time shows all the same.
    const { mtime } = Deno.statSync(join(path, ".env"));
    Deno.utimeSync(write(join(path, ".env"), "KEY=2\n"), mtime, mtime);
    assert.equal(await matchingPark(desk.places, findCheckout(path)), undefined);
  }
});
