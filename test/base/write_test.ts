import assert from "node:assert/strict";
import { join } from "node:path";
import { readText } from "../../lib/base/files/read.ts";
import {
  appendLine,
  createFile,
  refuseLinksBelow,
  replaceFile,
} from "../../lib/base/files/write.ts";
import { WINDOWS, World, write } from "../support/world.ts";

Deno.test("a refused replacement or creation leaves the old file, and nothing else", () => {
  using world = new World();
  const path = join(world.root, "folder", "file");
  assert.equal(createFile(path, "old"), true);
  assert.equal(createFile(path, "new"), false);
  const beforeReplace = () => assert.fail("changed meanwhile");
  assert.throws(() => replaceFile(path, "new", { beforeReplace }), /changed meanwhile/);
  assert.equal(readText(path), "old");
  assert.equal([...Deno.readDirSync(join(path, ".."))].length, 1);
  if (!WINDOWS) assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
});

Deno.test("a line added after a torn one is whole", () => {
  using world = new World();
  const path = write(join(world.root, "log"), '{"torn');
  appendLine(path, "{}");
  assert.equal(readText(path), '{"torn\n{}\n');
});

Deno.test("a path through a link below the base is refused", { ignore: WINDOWS }, () => {
  using world = new World();
  Deno.symlinkSync(world.root, join(world.home, "link"));
  assert.throws(() => refuseLinksBelow(world.home, join(world.home, "link", "a")), /symbolic link/);
  refuseLinksBelow(join(world.home, "link"), join(world.home, "link", "a"));
});

Deno.test("text reads the same from UTF-8 with a mark and from UTF-16, up to a limit", () => {
  using world = new World();
  const path = join(world.root, "text");
  for (
    const bytes of [[0xef, 0xbb, 0xbf, 0xc3, 0xa9], [0xff, 0xfe, 0xe9, 0], [0xfe, 0xff, 0, 0xe9]]
  ) {
    assert.equal(readText(write(path, Uint8Array.from(bytes))), "é");
  }
  assert.throws(() => readText(path, 3), /larger than the limit of 3 B/);
});
