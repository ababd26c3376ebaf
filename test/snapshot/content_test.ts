import assert from "node:assert/strict";
import { join } from "node:path";
import { capture, extract, verify } from "../../lib/store/capture.ts";
import { hasContent, openStore } from "../../lib/store/content/store.ts";
import { pruneStore, writeToStore } from "../../lib/store/content/writer.ts";
import { isStored, listEntries } from "../../lib/store/files/manifest.ts";
import { exists, listNames } from "../../lib/base/files/read.ts";
import { walk, WINDOWS, World, write } from "../support/world.ts";

const FILES = { empty: "", a: "same", "b/c": "same", d: "other", large: "x".repeat(1_200_000) };

function folderWith(world, name, files) {
  for (const [path, text] of Object.entries(files)) write(join(world.root, name, path), text);
  return join(world.root, name);
}

const captureInto = (folder, root, options) =>
  writeToStore(folder, (writer) => capture(root, writer, options));
const entryAt = ({ entries }, wanted) => entries.find(({ path }) => path === wanted);
const packsIn = (folder) => listNames(folder).filter((name) => name.endsWith(".pack"));

Deno.test("each content is stored once, privately, and comes back the same", async () => {
  using world = new World();
  const [root, folder] = [folderWith(world, "work", FILES), join(world.root, "store")];
  const added = () => writeToStore(folder, (writer) => (capture(root, writer), writer.addedBytes));
  assert.deepEqual([await added(), await added()], [1_200_009, 0]);
  const manifest = await captureInto(folder, root);
  assert.equal(packsIn(folder).length, 1);
  for (const entry of manifest.entries.filter(isStored)) {
    const path = join(world.root, `out-${entry.path.replace("/", "-")}`);
    extract(entry, openStore(folder), path);
    assert.equal(Deno.readTextFileSync(path), FILES[entry.path]);
  }
  for (const path of WINDOWS ? [] : [folder, ...walk(folder)]) {
    assert.equal(Deno.lstatSync(path).mode & 0o077, 0, path);
  }
});

Deno.test("contents that fill several packs, or come in pieces, all read back", async () => {
  using world = new World();
  const folder = join(world.root, "store");
  const entries = await writeToStore(folder, (writer) => {
    const sums = Array.from({ length: 50 }, (_, n) => writer.add(new Uint8Array(200_000).fill(n)));
    const pieced = () => writer.addPieces([Uint8Array.of(1), Uint8Array.of(2, 3)]).sha256;
    assert.deepEqual([pieced(), pieced()], Array(2).fill(writer.add(Uint8Array.of(1, 2, 3))));
    writer.flush();
    return [...sums, pieced()].map((sha256) => ({ kind: "file", sha256 }));
  });
  assert.deepEqual([packsIn(folder).length, listNames(folder).length], [3, 5]);
  verify({ entries }, openStore(folder));
});

Deno.test("damage is named, is never extracted, and is mended by the next capture", async () => {
  using world = new World();
  const root = folderWith(world, "work", { a: "precious" });
  const damages = [
    (text) => text.replace("precious", "previous"),
    (text) => text.slice(0, -1),
    (text) => text.slice(0, 30),
    (text) => text.replace(" 8\n", " x\n"),
    () => "",
  ];
  for (const [index, damage] of damages.entries()) {
    const folder = join(world.root, `store${index}`);
    const manifest = await captureInto(folder, root);
    const pack = join(folder, packsIn(folder)[0]);
    write(pack, damage(Deno.readTextFileSync(pack)));
    assert.throws(() => verify(manifest, openStore(folder)), /copy of "a" is missing or damaged/);
    const out = join(world.root, "out");
    assert.throws(() => extract(entryAt(manifest, "a"), openStore(folder), out), /damaged/);
    assert.equal(exists(out), false);
    await captureInto(folder, root);
    verify(manifest, openStore(folder));
  }
});

Deno.test("a file that has gone is an obstacle, and one with a stored checksum is not read", async () => {
  using world = new World();
  const [root, folder] = [folderWith(world, "work", FILES), join(world.root, "store")];
  const known = await captureInto(folder, root);
  const listed = { entries: listEntries(root), rebuildable: [] };
  Deno.removeSync(join(root, "d"));
  assert.equal(entryAt(await captureInto(folder, root, { manifest: known }), "d").kind, "file");
  await captureInto(folder, root, { manifest: listed });
  assert.match(entryAt(listed, "d").reason, /cannot be read/);
  verify(listed, openStore(folder));
});

Deno.test("writers work side by side, and pruning waits for them and keeps what is wanted", async () => {
  using world = new World();
  const folder = join(world.root, "store");
  const [first, second] = [
    folderWith(world, "one", FILES),
    folderWith(world, "two", { d: "other" }),
  ];
  let [dropped, kept, pruning] = [];
  await writeToStore(folder, async (writer) => {
    pruning = pruneStore(folder, () => new Set(kept.entries.map(({ sha256 }) => sha256)));
    dropped = await captureInto(folder, first);
    kept = capture(second, writer);
    write(join(folder, ".steward-killed.partial"), "half");
  });
  await pruning;
  verify(kept, openStore(folder));
  const isLeft = (path) => hasContent(openStore(folder), entryAt(dropped, path).sha256);
  assert.deepEqual(Object.keys(FILES).filter(isLeft), ["d"]);
  assert.deepEqual(listNames(folder), [packsIn(folder)[0], "lock"]);
  for (const path of walk(folder)) assert.doesNotMatch(Deno.readTextFileSync(path), /same/);
});

Deno.test("a pack from a newer Steward is refused, and not pruned", async () => {
  using world = new World();
  const folder = join(world.root, "store");
  const pack = write(join(folder, "a.pack"), "steward-pack 2 0\n");
  await assert.rejects(pruneStore(folder, () => new Set()), /newer Steward/);
  assert.ok(exists(pack));
});
