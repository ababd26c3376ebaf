// The rules of docs/architecture.md, checked against the source.

import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { COMMANDS } from "../lib/system/grants.ts";
import { PROJECT, walk } from "./support/world.ts";

const nameOf = (path) => relative(PROJECT, path).replaceAll("\\", "/");

function readSources(...folders) {
  const paths = folders.flatMap((folder) => [...walk(join(PROJECT, folder))]);
  return new Map(
    paths.filter((path) => path.endsWith(".ts")).map((
      path,
    ) => [nameOf(path), Deno.readTextFileSync(path)]),
  );
}

const SOURCES = readSources("lib", "scripts", "hooks", "tools")
  .set("mod.ts", Deno.readTextFileSync(join(PROJECT, "mod.ts")));

/** A file's imports. One of types alone loads nothing, and a lazy one loads only when reached. */
function importsOf(name) {
  const found = SOURCES.get(name).matchAll(
    /^(?:import|export)( type)?[^;"]* from "(.+)";|\bimport\("(.+?)"\)/gm,
  );
  return [...found].map(([, typesOnly, eager, lazy]) => {
    const specifier = eager ?? lazy;
    const target = specifier.startsWith(".")
      ? nameOf(join(PROJECT, dirname(name), specifier))
      : specifier;
    return { target, how: typesOnly ? "types" : lazy ? "lazy" : "eager" };
  });
}

function reachedFrom(name, ways) {
  const reached = new Set();
  const pending = [name];
  for (const current of pending) {
    for (const { target, how } of SOURCES.has(current) ? importsOf(current) : []) {
      if (ways.includes(how) && reached.size < reached.add(target).size) pending.push(target);
    }
  }
  return reached;
}

const isPackage = (target) => !SOURCES.has(target) && !target.startsWith("node:");
const filesWith = (pattern) =>
  [...SOURCES].filter(([, text]) => pattern.test(text)).map(([name]) => name);

const LAYERS = [
  /^lib\/system\//,
  /^lib\/(git|github|claude|ui)\//,
  /^lib\//,
  /./,
];
const layerOf = (name) => LAYERS.findIndex((layer) => layer.test(name));

Deno.test("imports point one way: scripts and hooks, features, foreign things, system", () => {
  const upward = [...SOURCES.keys()].flatMap((name) =>
    importsOf(name).filter(({ target }) => SOURCES.has(target) && layerOf(target) > layerOf(name))
      .map(({ target }) => `${name} imports ${target}`)
  );
  assert.deepEqual(upward, []);
});

Deno.test("no module loads itself through others", () => {
  assert.deepEqual(
    [...SOURCES.keys()].filter((name) => reachedFrom(name, ["eager"]).has(name)),
    [],
  );
});

Deno.test("features return data and never print", () => {
  const features = [...SOURCES.keys()].filter((name) => layerOf(name) === 2);
  assert.deepEqual(
    features.filter((name) => reachedFrom(name, ["eager", "lazy"]).has("lib/ui/output.ts")),
    [],
  );
  assert.deepEqual(
    filesWith(/^[^*\n]*\bconsole\./m).filter((name) => !name.startsWith("tools/")),
    [],
  );
});

Deno.test("each npm package is imported in one module", () => {
  const uses = [...SOURCES.keys()].flatMap((name) =>
    importsOf(name).map(({ target }) => target).filter(isPackage)
  );
  assert.ok(uses.includes("commander"));
  assert.deepEqual(uses, [...new Set(uses)]);
});

Deno.test("the launcher and the hooks of every prompt and turn load no package, not even one of Node's", () => {
  for (
    const name of [
      "scripts/steward.ts",
      "hooks/budget.ts",
      "hooks/observe.ts",
      "hooks/session_start.ts",
    ]
  ) {
    assert.deepEqual(
      [...reachedFrom(name, ["eager"])].filter((target) => !SOURCES.has(target)),
      [],
      name,
    );
  }
});

Deno.test("one module starts processes, and only the listed ones start git or gh", () => {
  assert.deepEqual(filesWith(/Deno\.Command\(|Deno\.spawn|node:child_process/), [
    "lib/system/process.ts",
  ]);
  assert.deepEqual(filesWith(/\b(run|start)\(\s*"(git|gh)"/).sort(), [
    "lib/git/read.ts",
    "lib/git/write.ts",
    "lib/github/gh.ts",
    "lib/github/write.ts",
  ]);
});

Deno.test("only park, restore and sds can reach the git and gh calls that write", () => {
  const entries = [...SOURCES.keys()].filter((name) => /^(scripts\/|hooks\/|mod\.ts)/.test(name));
  const writers = entries.filter((name) => {
    const reached = reachedFrom(name, ["eager", "lazy"]);
    return reached.has("lib/git/write.ts") || reached.has("lib/github/write.ts");
  });
  // Completions load every command to read its flags, and may run no program.
  assert.deepEqual(COMMANDS.completions.default.run, []);
  const expected = ["completions", "park", "restore", "sds"].map((name) => `scripts/${name}.ts`);
  assert.deepEqual(writers.sort(), expected);
});

Deno.test("every module of the library is used", () => {
  const imported = new Set(
    [...SOURCES.keys()].flatMap((name) => importsOf(name).map(({ target }) => target)),
  );
  assert.deepEqual(
    [...SOURCES.keys()].filter((name) => name.startsWith("lib/") && !imported.has(name)),
    [],
  );
});

Deno.test("every function and constant that the library exports is used outside its module", () => {
  const everything = [...SOURCES, ...readSources("test")];
  const unused = [...SOURCES].filter(([name]) => name.startsWith("lib/")).flatMap(([name, text]) =>
    [...text.matchAll(/^export (?:async )?(?:function\*?|const|class) (\w+)/gm)]
      .filter(([, word]) =>
        !everything.some(([other, source]) =>
          other !== name && new RegExp(`\\b${word}\\b`).test(source)
        )
      )
      .map(([, word]) => `${name}: ${word}`)
  );
  assert.deepEqual(unused, []);
});
