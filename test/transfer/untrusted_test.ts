import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { openParcelFile, writeParcelFile } from "../../lib/commands/transfer/encrypted_file.ts";
import { parseContents, parseLabel } from "../../lib/commands/transfer/parcel.ts";
import { findUnfitPaths, isSafePath, toFolderName } from "../../lib/commands/transfer/paths.ts";
import { snapshot, write } from "../support/world.ts";
import { ID, KEY, Machines, refusal } from "./support.ts";

/** Opens the file that was sent, so that a test can write it again as Steward never would. */
async function openForEditing({ laptop, file }) {
  const folder = join(laptop.root, "edited");
  laptop.git(laptop.root, "init", "-q", folder);
  const git = async (input, ...args) =>
    (await laptop.spawn("git", args, { cwd: folder, input }).finished).stdout.trim();
  const { label, pack } = await openParcelFile(file, { keys: [KEY.secret] });
  await git(new Blob(await Array.fromAsync(pack)), "index-pack", "--stdin");
  const contents = JSON.parse(await git("", "show", `${label.commit}:contents.json`));
  const packOf = async (ids, ...flags) =>
    Deno.readFileSync(join(folder, `p-${await git(ids, "pack-objects", ...flags, "p")}.pack`));
  const add = (bytes, type = "blob") =>
    git(bytes, "hash-object", "-w", "--literally", "-t", type, "--stdin");
  const rewrite = async ({ label: fields, ...changes }, blobs = []) => {
    const listing = await add(JSON.stringify({ ...contents, ...changes }));
    const entries = (await git("", "ls-tree", label.commit)).replace(/\w+(?=\tcontents)/, listing) +
      blobs.map((blob) => `\n100644 blob ${blob}\t${blob}`).join("");
    const commit = await git("", "commit-tree", await git(`${entries}\n`, "mktree"));
    const bytes = await packOf(`${commit}\n`, "--revs");
    await writeParcelFile(file, { keys: [KEY.public] }, { ...label, commit, ...fields }, [bytes]);
  };
  return { label, contents, rewrite, add, packOf };
}

Deno.test("no spelling of a way out or into .git is a safe path", () => {
  const unsafe = "../x a/../../x /etc/x a//b ./a .git/config a/.GIT/x .git./x GIT~1/x a\\..\\x " +
    ".g\u200cit/x .git::$INDEX_ALLOCATION/x a\\.git\\x a\0b .steward-partial/0";
  assert.deepEqual([...unsafe.split(" "), ""].filter(isSafePath), []);
  const safe = [".gitignore", ".github/x", "a..b", "x.git", "-rf", "a\\b", "né\n.txt"];
  assert.deepEqual(safe.filter(isSafePath), safe);
  assert.deepEqual(
    ["../../x", ".git", "-f", "fix/login", "nul", "", "süß"].map(toFolderName),
    ["x", "git", "f", "fix-login", "received", "received", "süß"],
  );
});

Deno.test("names that collide or cannot exist depend on the system", () => {
  const long = "é".repeat(128);
  const paths = ["a", "A", "a/x", "e\u0301", "\u00e9", "d/x", "D", "aux.c", "b:c", "end.", long];
  const unfit = (os) => findUnfitPaths(paths, os).map(({ path }) => path);
  assert.deepEqual(unfit("linux"), ["a/x", long]);
  assert.deepEqual(unfit("darwin"), ["A", "a/x", "\u00e9", "D", long]);
  assert.deepEqual(unfit("windows"), ["A", "a/x", "\u00e9", "D", "aux.c", "b:c", "end.", long]);
});

Deno.test("a parcel that Steward would not have written is refused, and writes nothing", async () => {
  await using machines = new Machines();
  const { devbox, here, clone } = machines;
  write(join(here, "a.txt"), "a\n");
  await machines.pack();
  const { label, contents, rewrite, add, packOf } = await openForEditing(machines);
  const [[file], [piece]] = [contents.files, contents.session];
  const remotes = (url) => ({ project: { ...label.project, remotes: [["origin", url]] } });
  for (
    const fields of [
      { sessionId: "../x" },
      { workId: "../projects" },
      { branch: "--force" },
      { projectPath: "../x" },
      { head: "HEAD" },
      remotes("ext::sh -c false"),
      remotes("--upload-pack=false"),
      { size: 6e9 },
      { version: 2 },
    ]
  ) assert.throws(() => parseLabel({ ...label, ...fields }), /what was sent|limit|newer/);
  for (
    const changes of [
      { removals: [{ path: "../x", inFolder: true, inIndex: false }] },
      { handoffs: [{ name: "a/b.md", text: "" }] },
      { files: [{ ...file, blob: `${file.blob}\nx` }] },
    ]
  ) assert.throws(() => parseContents(JSON.stringify({ ...contents, ...changes })), /was sent/);

  const state = () =>
    snapshot(devbox.home, { times: false, skip: (name) => /^\.local|\/objects\//.test(name) });
  const before = state();
  const refuses = async (changes, pattern, blobs) => {
    await rewrite(changes, blobs);
    assert.match(await refusal(devbox, [...machines.receiveArgs(), "--yes"]), pattern);
    assert.deepEqual(state(), before);
  };
  await refuses({ files: [{ ...file, path: "../../../.git/hooks/x" }] }, /files\.0\.path/);
  await refuses({ files: [{ ...file, size: 1 }] }, /another size/);
  await refuses({ session: [piece, { ...piece, path: "settings.json/0" }] }, /no file of the/);
  await refuses({ session: [{ ...piece, path: `tasks/${ID}/1.json/0` }] }, /no file of the/);
  await refuses({ label: { branch: "a/../../x" } }, /git allows no branch/);

  const entry = new Blob(["100644 .git\0", Uint8Array.fromHex(file.blob)]);
  const tree = await add(entry, "tree");
  const who = "Dev <dev@example.invalid> 1 +0000";
  const head = await add(`tree ${tree}\nauthor ${who}\ncommitter ${who}\n\nx\n`, "commit");
  const bytes = await packOf(`${head}\n${tree}\n${file.blob}\n`);
  const pack = { blob: await add(bytes), size: bytes.length, tips: [head], bases: [] };
  await refuses({ label: { head }, packs: [pack] }, /hasDotgit/, [pack.blob]);
  assert.notEqual(devbox.tryGit(clone, "cat-file", "-e", head).code, 0);
});

Deno.test("nothing is written through a link, whether it is committed or sent", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here, there } = machines;
  const outside = join(devbox.root, "outside");
  write(join(outside, "kept"), "kept\n");
  Deno.symlinkSync(outside, join(here, "committed"));
  laptop.commit(here, {}, "Add a link");
  Deno.symlinkSync(outside, join(here, "sent"));
  write(join(here, "a.txt"), "a\n");
  await machines.pack();
  const { contents: { files }, rewrite } = await openForEditing(machines);
  const below = ["committed/x", "sent/x"].map((path) => ({ ...files[0], path }));
  const changes = {
    files: [...files, ...below, { ...files[0], path: "root", mode: 0o4777 }],
    removals: [{ path: "committed/kept", inFolder: true, inIndex: false }],
  };
  await rewrite(changes);
  const { skipped } = await devbox.json(machines.receiveArgs());
  assert.deepEqual(skipped.map(({ path }) => path).sort(), ["committed/x", "sent/x"]);
  assert.equal(Deno.statSync(join(there, "root")).mode & 0o7002, 0);
  await rewrite(changes);
  assert.match(await refusal(devbox, machines.receiveArgs()), /could not write committed\/x/);
  assert.deepEqual(Object.keys(snapshot(outside)), ["kept"]);
  assert.ok(existsSync(join(there, "a.txt")));
});

Deno.test("an update writes nothing into a repository within the worktree", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here, there } = machines;
  await machines.carry(laptop, devbox);
  devbox.git(there, "init", "-q", "inner");
  write(join(here, "inner", "a.txt"), "a\n");
  await machines.pack();
  assert.match(await refusal(devbox, machines.receiveArgs()), /inner.a\.txt.* another checkout/);
  assert.ok(!existsSync(join(there, "inner", "a.txt")));
});
