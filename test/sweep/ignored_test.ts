import assert from "node:assert/strict";
import { join } from "node:path";
import { readConfig } from "../../lib/git/config.ts";
import { exists } from "../../lib/base/files/read.ts";
import { classifyIgnored } from "../../lib/model/worktree/ignored/classify.ts";
import { readRebuildable } from "../../lib/model/worktree/ignored/user_list.ts";
import { readLocalFiles } from "../../lib/model/worktree/local_files.ts";
import { assertBlocked, assertSafe, Desk } from "../support/sessions.ts";
import { World, write } from "../support/world.ts";
import { EVIDENCE, STACKS } from "./stacks.ts";

const words = (text) => text.trim().split(/\s+/);

/** A SAFE session that tracks these files, and ignores each new one by the highest path it can. */
function sessionTracking(desk, paths, ignore) {
  const files = Object.fromEntries(paths.map((path) => [path, `tracked ${path}\n`]));
  const session = desk.pushed(desk.repo("app", { files }));
  const folders = paths.flatMap((path) =>
    [...path.matchAll(/\//g)].map(({ index }) => `!/${path.slice(0, index)}/`)
  );
  const rules = ignore ?? ["*", "!/src/", ...folders].join("\n");
  write(join(session.repo.path, ".git", "info", "exclude"), rules);
  const add = (names) => names.forEach((name) => write(join(session.path, name), `new ${name}\n`));
  return { ...session, add };
}

async function filesOf(desk, { path }) {
  return (await readLocalFiles(path, await readConfig(path), await readRebuildable(desk.places)))
    .contents;
}

Deno.test("in each stack, ordinary use blocks nothing, and park saves all but dependencies and caches", async () => {
  using desk = new Desk();
  const all = (column) =>
    Object.entries(STACKS).flatMap(([stack, row]) =>
      words(row[column]).map((path) => `${stack}/${path}`)
    ).sort();
  const session = sessionTracking(desk, all("tracked"));
  session.add([...all("rebuildable"), ...all("litter")]);
  assertSafe(await desk.row(session));

  session.add(all("blocks"));
  const { localOnly, litter } = await filesOf(desk, session);
  assert.deepEqual(localOnly.sort(), all("blocks"));
  assert.deepEqual(litter.sort(), all("litter"));

  await desk.json(["park", session.path]);
  await desk.json(["restore", session.path]);
  const isBack = (path) => exists(join(session.path, path));
  assert.deepEqual([...all("litter"), ...all("blocks")].filter((path) => !isBack(path)), []);
  const OUTPUT =
    /\/(_?build|cmake-build-debug|bin|obj|dist|out|target|packs|staticfiles|_|app\.egg-info|\.(open-)?next|\.react-router)\//;
  assert.deepEqual(all("rebuildable").filter((path) => isBack(path) && !OUTPUT.test(path)), []);
});

Deno.test("a name that people also use is let go only with evidence of its tool", () => {
  using world = new World();
  const blocking = (root, { path }) =>
    [...classifyIgnored(root, [path.split("/")[0]], {})].filter(({ kind }) => kind === "file")
      .map((one) => one.path);
  for (const [index, one] of EVIDENCE.entries()) {
    const root = join(world.home, `${index}`);
    write(join(root, one.path), "mine");
    const others = '{"next-auth": "", "outDir": "other"}\n// "outDir": "lib"';
    for (const name of Object.keys(one.tracked ?? {})) write(join(root, name), others);
    assert.deepEqual(blocking(root, one), [one.path]);

    for (const [name, text] of Object.entries(one.tracked ?? {})) write(join(root, name), text);
    if (one.beside) write(join(root, one.beside), "");
    if (one.text) write(join(root, one.path), one.text);
    assert.deepEqual(blocking(root, one), []);

    const key = `${one.path.replace(/[^/]*$/, "")}deploy.pem`;
    write(join(root, key), "key");
    assert.deepEqual(blocking(root, { path: key }), [key]);
  }
});

Deno.test("a file that may hold either is judged by its content", async () => {
  using desk = new Desk();
  const session = sessionTracking(desk, ["go.mod"]);
  const cases = {
    ".claude/settings.local.json": [
      '\ufeff{"permissions":{"allow":["Bash(npm test)"]}}',
      '{"permissions":{},"env":{"TOKEN":"1"}}',
    ],
    "local.properties": ["# Made by the IDE\r\nsdk.dir=/sdk\r\n", "sdk.dir=/sdk\nMAPS_KEY=1\n"],
    ".terraform/terraform.tfstate": [
      '{"backend":{"type":"s3"},"modules":[{"resources":{}}]}',
      '{"backend":{},"resources": [{"type":"db"}]}',
    ],
    "bin/server": ["\x7fELF", "#!/bin/sh\n"],
  };
  for (const [index, wanted] of ["litter", "localOnly"].entries()) {
    for (const [path, texts] of Object.entries(cases)) {
      write(join(session.path, path), texts[index]);
    }
    assert.deepEqual((await filesOf(desk, session))[wanted].sort(), Object.keys(cases).sort());
  }
});

Deno.test("untracked local settings block unless the primary checkout has the same", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  const settings = (root) => write(join(root, ".claude", "settings.local.json"), "{}");
  settings(session.path);
  assertBlocked(await desk.row(session), "dirty(1)");
  settings(session.repo.path);
  assertSafe(await desk.row(session));
});

Deno.test("a build's copy of a tracked key blocks only once it differs", async () => {
  using desk = new Desk();
  const session = sessionTracking(desk, ["pom.xml", "src/test.jks"], "target/");
  const copy = join(session.path, "target", "test-classes", "test.jks");
  write(copy, "tracked src/test.jks\n");
  assertSafe(await desk.row(session));
  write(copy, "changed src/test.jks\n");
  assertBlocked(await desk.row(session), "local-only(1)");
});

Deno.test("a repository deep in build output is looked into", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  write(join(session.path, "dist", "a", "b", "work.txt"), "mine\n");
  desk.git(join(session.path, "dist", "a", "b"), "init", "-q");
  assertBlocked(await desk.row(session), "nested");
});

Deno.test("the user's list follows gitignore's rules, and takes lines as people type them", async () => {
  using desk = new Desk();
  const session = sessionTracking(desk, ["package.json"]);
  const cases = [
    // The lines, what they make rebuildable, and what blocks all the same.
    ["/out/", "out/a.md", "notes/interviews/out/a.md out/deep/app.db"],
    ["docs/api", "docs/api/a.html", "other/docs/api/a.html"],
    ["gen/*\n!gen/keep.txt", "gen/a.txt gen/b/c.txt", "gen/keep.txt gen/.env"],
    ["**/snap/*.png", "a/snap/b.png", "a/snap/c/d.png"],
    ["index/\nindex/*.db", "index/words.db", "index/id_rsa"],
    ["!/build/\n!dist/kept.js\n!audit.log", "dist/a.js", "build/a.log dist/kept.js audit.log"],
    ["Win\\  # a folder\r\n.\\x\\y", "sub/win/a x/y/a", "win"],
    ["[id]\n*.ca[bc]\n\\#*", "[id]/a a.cab #a", "a.cad"],
  ];
  const column = (index) => cases.flatMap((row) => words(row[index]));
  const list = join(desk.places.config, "session-sweep-rebuildable.txt");
  write(list, cases.map(([lines]) => lines).join("\n"));
  session.add([...column(1), ...column(2)]);
  assert.deepEqual((await filesOf(desk, session)).localOnly.sort(), column(2).sort());
});
