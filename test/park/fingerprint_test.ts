import assert from "node:assert/strict";
import { join } from "node:path";
import { takeFingerprint } from "../../lib/commands/park/restore/fingerprint.ts";
import { matchesFingerprint } from "../../lib/store/parks/fingerprint.ts";
import { matchingPark } from "../../lib/store/parks/lookup.ts";
import { parkPath, readPark, readParkContents } from "../../lib/store/parks/records.ts";
import { listNames } from "../../lib/base/files/read.ts";
import { findCheckout } from "../../lib/model/worktree/find_checkout.ts";
import { Desk } from "../support/sessions.ts";
import { WINDOWS, write } from "../support/world.ts";
import { park } from "./support.ts";

Deno.test("a fingerprint matches only while the worktree and its park are unchanged", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  const { path, repo } = desk.pushed();
  const secret = write(join(path, "notes", "deep", "secret.txt"), "one\n");
  const blob = desk.git(path, "rev-parse", "HEAD:README.md");
  const id = await park(desk, path);
  await desk.json(["restore", id]);
  // Each of these would have git overlook an edit.
  for (const setting of ["trustctime false", "checkStat minimal", "ignoreStat true"]) {
    desk.git(path, "config", ...`core.${setting}`.split(" "));
  }
  const { places } = desk;
  const [saved, checkout] = [readPark(places, id), findCheckout(path)];
  const take = async () =>
    takeFingerprint(places, saved, await readParkContents(places, saved), path);
  const matches = () => matchesFingerprint(places, saved, checkout).catch(() => false);
  await take();
  desk.git(path, "status");
  assert.equal(await matches(), true);

  const lapses = async (change, undo) => {
    change();
    assert.equal(await matches(), false, `${change}`);
    undo();
    assert.equal(await matches(), true, `${undo}`);
  };
  const damage = (file) => {
    const bytes = Deno.readFileSync(file);
    Deno.chmodSync(file, 0o600);
    return lapses(() => write(file, bytes.toReversed()), () => write(file, bytes));
  };
  await damage(parkPath(places, id, "files", listNames(parkPath(places, id, "files"))[0]));
  await damage(parkPath(places, id, "contents.json"));
  await damage(parkPath(places, id, "fingerprint.index"));
  await damage(join(repo.path, ".git", "objects", blob.slice(0, 2), blob.slice(2)));
  const git = (...args) => () => desk.git(path, ...args);
  const pin = `refs/steward/${id}/0/head`;
  await lapses(git("update-ref", "-d", pin), git("update-ref", pin, "HEAD"));
  const chmod = (sign) =>
    git("-c", "core.ignoreStat=false", "update-index", `--chmod=${sign}x`, "package.json");
  await lapses(chmod("+"), chmod("-"));
  const message = join(checkout.gitDir, "MERGE_MSG");
  await lapses(() => write(message, "a draft"), () => Deno.removeSync(message));

  const { mtime } = Deno.statSync(secret);
  Deno.utimeSync(write(secret, "two\n"), mtime, mtime);
  assert.equal(await matchingPark(places, checkout), undefined);
  await take();
  assert.equal(await matches(), false);

  write(secret, "one\n");
  await take();
  assert.equal(await matches(), true);
  write(join(path, "notes", "deep", "new.txt"), "");
  assert.equal(await matchingPark(places, checkout), undefined);
});
