import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { repositoryPath } from "../../lib/store/objects/repository.ts";
import { readPark } from "../../lib/store/parks/records.ts";
import { listSnapshots, recordPath } from "../../lib/store/snapshots/records.ts";
import { park } from "../park/support.ts";
import { assertSound, read, recover, take, tidy } from "../snapshot/support.ts";
import { Desk } from "../support/sessions.ts";
import { World, write } from "../support/world.ts";
import { damageBlob, doWork, stateOf } from "./support.ts";

Deno.test("a damaged file is named, the others come back, and new snapshots are whole", async () => {
  using world = new World();
  const { path } = world.repo();
  for (const name of ["a.md", "b.md", "c.md"]) write(join(path, name), `${name} `.repeat(30));
  const { id, copy } = await take(world, path);
  damageBlob(world, copy, world.git(path, "hash-object", "b.md"));
  const { restored, skipped, isComplete } = await recover(world, id, {
    to: join(world.root, "old"),
  });
  assert.deepEqual([restored, isComplete], [["a.md", "c.md"], false]);
  assert.match(skipped[0].reason, /"b\.md" is missing or damaged/);

  write(join(path, "d.md"), "");
  await take(world, path);
  assert.equal((await world.steward(["snapshot", "--tidy"])).code, 1);
  assert.equal((await recover(world, id, { to: join(world.root, "still") })).restored.length, 2);
  const fresh = await take(world, path);
  assert.deepEqual((await recover(world, fresh.id, { to: join(world.root, "new") })).skipped, []);
});

Deno.test("a lost record is rebuilt from its commit, and a lost ref costs nothing", async () => {
  using desk = new Desk();
  const { path } = desk.session(desk.repo());
  const snapshots = [];
  for (const text of ["one\n", "one\ntwo\n", "one\ntwo\nthree\n"]) {
    write(join(path, "draft.md"), text);
    snapshots.unshift(await take(desk, path));
  }
  const id = await park(desk, path, "--keep");
  const [noRef, missing, damaged] = snapshots;
  write(recordPath(damaged, "json"), "{ rot");
  Deno.removeSync(recordPath(missing, "json"));
  write(join(noRef.series.folder, "checkout.json"), "");
  write(join(desk.places.store, "parks", id, "park.json"), "");
  const repository = repositoryPath(desk.places, noRef.copy.repository);
  const ref = desk.git(
    repository,
    "for-each-ref",
    "--format=%(refname)",
    `--points-at=${noRef.copy.commit}`,
  );
  desk.git(repository, "update-ref", "-d", ref);

  await tidy(desk);
  assert.deepEqual((await assertSound(desk)).map(({ id }) => id), snapshots.map(({ id }) => id));
  assert.equal(readPark(desk.places, id).root, path);
  assert.equal((await take(desk, path)).id, noRef.id);
  assert.equal(listSnapshots(desk.places, path).length, 3);
});

Deno.test("a damaged park comes back from its second copy or, with none, as far as it can", async () => {
  for (const hasBackup of [true, false]) {
    using desk = new Desk();
    const { path, repo } = desk.session(desk.repo());
    doWork(desk, path);
    const [before, blob] = [stateOf(desk, path), desk.git(path, "hash-object", "draft.md")];
    const id = await park(desk, path);
    damageBlob(desk, readPark(desk.places, id).copy, blob);
    if (!hasBackup) Deno.removeSync(join(repo.path, ".git", "steward"), { recursive: true });
    const { notes } = await desk.json(["restore", id]);
    if (hasBackup) assert.deepEqual([notes, stateOf(desk, path)], [[], before]);
    else {
      assert.match(notes[0], /damaged copy of 1 file: draft\.md/);
      assert.deepEqual([existsSync(join(path, "draft.md")), read(join(path, ".env"))], [
        false,
        "KEY=1\n",
      ]);
    }
  }
});

Deno.test("a park that meets a damaged object leaves its worktree, and the next try works", async () => {
  using desk = new Desk();
  const { path } = desk.session(desk.repo());
  doWork(desk, path);
  const before = stateOf(desk, path);
  damageBlob(desk, (await take(desk, path)).copy, desk.git(path, "hash-object", "draft.md"));
  assert.match((await desk.steward(["park", path])).stdout, /"draft\.md" is missing or damaged/);
  await desk.json(["restore", await park(desk, path)]);
  assert.deepEqual(stateOf(desk, path), before);
});
