// Repositories whose index, files or history are not the usual ones.

import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { lacks, World } from "../support/world.ts";
import { Session } from "./session.ts";

async function assertWrappedUp(session, committed, status = "") {
  const { tree } = await session.run();
  assert.deepEqual(
    [session.committed(), session.pushed(), session.git("status", "--porcelain")],
    [committed, session.head(), status],
  );
  return tree;
}

for (const index of ["--sparse-index", "--no-sparse-index"]) {
  Deno.test(`a sparse checkout with ${index} keeps the files outside it`, async () => {
    using world = new World();
    const session = Session.on(world, "dates", { files: { "docs/guide.md": "guide" } });
    session.git("sparse-checkout", "set", "--cone", index, "src");

    await assertWrappedUp(session.write({ "src/new.js": "new" }), ["src/new.js"]);
    assert.ok(session.filesIn(session.repo.bare).includes("docs/guide.md"));
    assert.equal(session.read("docs/guide.md"), undefined);
  });
}

Deno.test("a split index stays whole, and keeps what is staged and left out", async () => {
  using world = new World();
  const session = Session.on(world).write({ ".env": "A=1", "README.md": "edit", "a.txt": "a" });
  session.git("config", "core.splitIndex", "true");
  session.git("add", "--force", ".env");
  assert.match(session.git("rev-parse", "--shared-index-path"), /sharedindex/);

  await assertWrappedUp(session, ["README.md", "a.txt"], "A  .env");
});

Deno.test("an LFS file is committed as a pointer and uploaded, and a touched one is no work", {
  ignore: lacks("git-lfs"),
}, async () => {
  // Under safe.bareRepository=explicit, git-lfs cannot upload to a folder.
  using world = new World({ git3: false });
  const session = Session.on(world);
  session.git("remote", "set-url", "origin", pathToFileURL(session.repo.bare).href);
  session.git("lfs", "install", "--local");
  world.commit(session.cwd, { ".gitattributes": "*.bin filter=lfs -text\n", "old.bin": "old" });
  Deno.utimeSync(join(session.cwd, "old.bin"), 1, 1);

  const tree = await assertWrappedUp(session.write({ "new.bin": "new" }), ["new.bin"]);
  assert.match(tree.summary, /^committed 1 file /);
  const [, id] = /^oid sha256:(\w+)$/m.exec(session.git("show", "HEAD:new.bin"));
  const uploaded = join(session.repo.bare, "lfs/objects", id.slice(0, 2), id.slice(2, 4), id);
  assert.equal(Deno.readTextFileSync(uploaded), "new");
});

Deno.test("a submodule's commits and edits are named and left as they are", async () => {
  using world = new World();
  const session = Session.on(world);
  session.git("submodule", "-q", "add", world.repo("lib").bare, "lib");
  session.git("commit", "-q", "-m", "Add lib");
  const inner = join(session.cwd, "lib");
  const head = world.commit(inner, { "b.txt": "b" });

  session.write({ "a.txt": "a", "lib/c.txt": "c" });
  const { details } = await assertWrappedUp(session, ["a.txt"], " M lib");
  assert.deepEqual(details, ["left out lib: a repository of its own, with uncommitted changes"]);
  assert.deepEqual([world.git(inner, "rev-parse", "HEAD"), session.read("lib/c.txt")], [head, "c"]);
});

Deno.test("a shallow clone of one branch pushes a new one, and then has nothing to push", async () => {
  using world = new World();
  const repo = world.repo();
  world.commit(repo.path, { "b.txt": "b" });
  world.git(repo.path, "push", "-q");
  const path = join(world.home, "shallow");
  world.git(world.home, "clone", "-q", "--depth=1", pathToFileURL(repo.bare).href, path);
  const session = new Session(world, { ...repo, path });
  session.git("switch", "-q", "-c", "dates");

  await assertWrappedUp(session.write({ "a.txt": "a" }), ["a.txt"]);
  assert.equal((await new Session(world, session.repo).run()).tree.status, "nothing");
});
