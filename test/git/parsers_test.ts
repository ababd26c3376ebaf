import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { parseConfig } from "../../lib/git/config.ts";
import { isLocalUrl, parseRemoteUrl } from "../../lib/git/remote/url.ts";
import { parseStatus } from "../../lib/git/status.ts";
import { plainIndexPaths } from "../../lib/git/index_file.ts";
import { readIndex } from "../../lib/git/index.ts";
import { listDifferences } from "../../lib/model/worktree/differences.ts";
import { githubName } from "../../lib/adapters/forges/github/gh.ts";
import { WINDOWS, World, write } from "../support/world.ts";

const SEEDED = { seed: 1, numRuns: 300 };
const awkward = fc.array(fc.constantFrom(..."ab -?!#*\"'\\\t\n\r:세"), {
  minLength: 1,
  maxLength: 8,
})
  .map((characters) => characters.join(""));

Deno.test(
  "any file name comes back from real git as it is, in any state",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    const names = [...new Set(await fc.sample(awkward, { seed: 1, numRuns: 80 }))];
    const inFolder = (folder) => names.map((name) => `${folder}/${name}`).sort();
    const tracked = [...inFolder("edited"), ...inFolder("hidden"), ...inFolder("intact")];
    const files = Object.fromEntries(tracked.map((path) => [path, "old\n"]));
    const { path } = world.repo("app", { files: { ...files, ".gitignore": "ignored/*\n" } });
    world.git(
      path,
      "update-index",
      "--skip-worktree",
      "--",
      ...inFolder("hidden"),
      ...inFolder("intact"),
    );
    for (const name of ["edited", "hidden", "new", "ignored"].flatMap(inFolder)) {
      write(
        join(path, name),
        "new\n",
      );
    }

    const tree = await listDifferences(path, { hidden: "compare" });
    assert.deepEqual(tree.changed.map((one) => one.path).sort(), [
      ...inFolder("edited"),
      ...inFolder("hidden"),
    ]);
    const pathsOf = (list) => Array.from(list, (one) => one.path).sort();
    assert.deepEqual([pathsOf(tree.untracked), pathsOf(tree.ignored())], [
      inFolder("new"),
      inFolder("ignored"),
    ]);
  },
);

Deno.test("an index is read directly only if it is plain, and then as git reads it", {
  ignore: WINDOWS,
}, async () => {
  using world = new World({ git3: false });
  const names = await fc.sample(awkward, { seed: 2, numRuns: 80 });
  const { path } = world.repo("app", {
    files: Object.fromEntries(names.map((name) => [`a/${name}`, ""])),
  });
  const file = join(path, ".git", "index");
  const plain = Deno.readFileSync(file);
  assert.deepEqual(plainIndexPaths(plain), (await readIndex(path)).map((entry) => entry.path));

  const head = world.git(path, "rev-parse", "HEAD");
  for (
    const flags of [
      ["--assume-unchanged", "README.md"],
      ["--skip-worktree", "README.md"],
      ["--split-index"],
      ["--index-version", "4"],
      ["--add", "--cacheinfo", `160000,${head},lib`],
    ]
  ) {
    write(file, plain);
    world.git(path, "update-index", ...flags);
    assert.equal(plainIndexPaths(Deno.readFileSync(file)), undefined, flags[0]);
  }
  const whole = plainIndexPaths(plain);
  for (let length = 0; length < plain.length; length += 7) {
    assert.deepEqual(plainIndexPaths(plain.subarray(0, length)) ?? whole, whole);
  }
});

Deno.test("a status keeps an unmerged path whole, and refuses a line that it does not know", async () => {
  await fc.assert(
    fc.property(awkward, (path) => {
      const { changed } = parseStatus(`u UU N... 100644 100644 100644 100644 a b c ${path}\0`);
      assert.deepEqual(changed, [{ path, code: "UU" }]);
    }),
    SEEDED,
  );
  assert.throws(() => parseStatus("3 new kind\0"), /unknown/);
});

Deno.test("a setting's value comes back as it is", async () => {
  await fc.assert(
    fc.property(fc.array(awkward), (values) => {
      const config = parseConfig(`a.flag\0${values.map((value) => `a.b.c\n${value}\0`).join("")}`);
      assert.deepEqual([config.get("a.flag"), config.get("a.b.c") ?? []], [["true"], values]);
    }),
    SEEDED,
  );
});

Deno.test("every spelling of a remote gives its host, owner and name, and never its token", async () => {
  const word = fc.stringMatching(/^[A-Za-z0-9][\w-]{1,10}$/);
  const spelling = fc.constantFrom(
    (host) => `git@${host}:`,
    (host) => `${host}:/`,
    (host) => `ssh://git@${host}:2222/`,
    (host) => `https://${host}/`,
    (host, token) => `https://me:${token}@${host}/`,
    (host, token) => `HTTP://${token}@x@${host}:8080/`,
  );
  const ending = fc.constantFrom("", "/", ".git", ".git/");
  await fc.assert(
    fc.property(
      spelling,
      fc.domain(),
      word,
      word,
      word,
      ending,
      (spell, host, owner, name, token, end) => {
        assert.deepEqual(parseRemoteUrl(`${spell(host, token)}${owner}/${name}${end}`), {
          host,
          owner,
          name,
        });
      },
    ),
    SEEDED,
  );
});

Deno.test("a local path has no owner", () => {
  for (
    const url of [
      "/srv/me/app.git",
      "../me/app",
      "C:\\me\\app",
      "C:/me/app",
      "file:///me/app",
      "./a:b/c",
    ]
  ) {
    assert.deepEqual([isLocalUrl(url), parseRemoteUrl(url)], [true, undefined], url);
  }
});

Deno.test("gh is asked about GitHub's hosts and their ssh aliases, and no other", () => {
  const named = (url) => githubName(parseRemoteUrl(url));
  for (
    const host of [
      "github.com",
      "ssh.github.com",
      "github.com-work",
      "github-work",
      "github.com.work",
    ]
  ) {
    assert.equal(named(`git@${host}:Me/App.git`), "github.com/me/app");
  }
  assert.equal(named("https://github.corp.example/me/app"), "github.corp.example/me/app");
  assert.equal(named("https://gitlab.com/me/app"), undefined);
  assert.equal(named("https://github.com/--flag/app"), undefined);
});
