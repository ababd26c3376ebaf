// The rules of docs/architecture.md, checked against the source.

import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { AGENTS } from "../lib/adapters/agents/list.ts";
import { memoize } from "../lib/base/concurrency.ts";
import { AGENT_PROGRAMS, COMMANDS } from "../lib/base/grants/table.ts";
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
const importsOf = memoize((name) => {
  const found = SOURCES.get(name).matchAll(
    /^(?:import|export)( type)?[^;"]* from "(.+)";|\bimport\(\s*"(.+?)"/gm,
  );
  return [...found].map(([, typesOnly, eager, lazy]) => {
    const specifier = eager ?? lazy;
    const target = specifier.startsWith(".")
      ? nameOf(join(PROJECT, dirname(name), specifier))
      : specifier;
    return { target, how: typesOnly ? "types" : lazy ? "lazy" : "eager" };
  });
});

function reachedFrom(name, ways) {
  const reached = new Set();
  const pending = [name];
  for (const current of pending) {
    for (const { target, how } of SOURCES.has(current) ? importsOf(current) : []) {
      if (!ways.includes(how) || reached.has(target)) continue;
      reached.add(target);
      pending.push(target);
    }
  }
  return reached;
}

/** Whether running a module can load another. That one must exist, or the answer would always be no. */
function canLoad(name, target) {
  assert.ok(SOURCES.has(target), `there is no ${target}`);
  return reachedFrom(name, ["eager", "lazy"]).has(target);
}

const isPackage = (target) => !SOURCES.has(target) && !target.startsWith("node:");
const filesWith = (pattern) =>
  [...SOURCES].filter(([, text]) => pattern.test(text)).map(([name]) => name);

/**
 * The layers, lowest first, and the folders within those that have an order of their own. Folders
 * on one line do not know of each other.
 */
const ORDER = [
  ["base"],
  ["git"],
  ["interfaces"],
  ["adapters"],
  ["model/transcript"],
  ["model/worktree"],
  ["model/session"],
  ["model/handoff"],
  ["model/context", "model/learnings"],
  ["store"],
  ["safety"],
  ["commands"],
];

/** The commands that are built on another. No other command imports one. */
const BUILT_ON = {
  archive: ["sweep"],
  clean: ["archive", "park"],
  recover: ["park"],
  resume: ["recover"],
  rewind: ["recover", "show"],
  setup: ["doctor"],
  transfer: ["park", "recover", "resume", "rewind"],
  show: ["recover", "resume"],
  status: ["show"],
};

const LIBRARY = [...SOURCES.keys()].filter((name) => name.startsWith("lib/"));
const isIn = (name, folder) => name.startsWith(`lib/${folder}/`);
const placeOf = (name) => ORDER.flat().find((folder) => isIn(name, folder));
const lineOf = (name) => ORDER.findIndex((folders) => folders.includes(placeOf(name)));
const commandOf = (name) => name.split("/")[2];

function mayImport(name, target) {
  if (!target.startsWith("lib/")) return false;
  if (placeOf(name) !== placeOf(target)) return lineOf(target) < lineOf(name);
  return placeOf(name) !== "commands" ||
    [commandOf(name), ...BUILT_ON[commandOf(name)] ?? []].includes(commandOf(target));
}

Deno.test("every module of the library is in a layer", () => {
  assert.deepEqual(LIBRARY.filter((name) => !placeOf(name)), []);
});

Deno.test("a layer imports only from lower ones, and a command from those that it is built on", () => {
  const forbidden = LIBRARY.flatMap((name) =>
    importsOf(name).filter(({ target }) => SOURCES.has(target) && !mayImport(name, target))
      .map(({ target }) => `${name} imports ${target}`)
  );
  assert.deepEqual(forbidden, []);
});

Deno.test("no module imports itself through others, not even for a type or lazily", () => {
  assert.deepEqual(
    [...SOURCES.keys()].filter((name) => reachedFrom(name, ["eager", "lazy", "types"]).has(name)),
    [],
  );
});

Deno.test("no folder of the library has more than 20 files", () => {
  const heaps = [...Map.groupBy(LIBRARY, dirname)].filter(([, files]) => files.length > 20);
  assert.deepEqual(heaps.map(([folder]) => folder), []);
});

Deno.test("no two exported types share a name", () => {
  const names = LIBRARY.flatMap((name) =>
    [...SOURCES.get(name).matchAll(/^export (?:interface|type|class) (\w+)/gm)].map(([, one]) =>
      one
    )
  );
  assert.deepEqual(names.filter((name, index) => names.indexOf(name) !== index), []);
});

Deno.test("the library has no barrel files", () => {
  assert.deepEqual(filesWith(/^export (type )?(\*|\{[^}]*\}) from "\./m), ["mod.ts"]);
});

Deno.test("the library returns data, and only base/terminal/ prints", () => {
  assert.deepEqual(
    LIBRARY.filter((name) =>
      !isIn(name, "base/terminal") &&
      canLoad(name, "lib/base/terminal/output.ts")
    ),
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
      "hooks/snapshot.ts",
      "hooks/status_line.ts",
    ]
  ) {
    assert.ok(SOURCES.has(name), `there is no ${name}`);
    assert.deepEqual(
      [...reachedFrom(name, ["eager"])].filter((target) => !SOURCES.has(target)),
      [],
      name,
    );
  }
});

Deno.test("no hook can load secretlint", () => {
  const loads = (name) => canLoad(name, "lib/base/text/secret_scan.ts");
  assert.ok(loads("scripts/sds.ts"));
  assert.deepEqual(
    [...SOURCES.keys()].filter((name) => name.startsWith("hooks/") && loads(name)),
    [],
  );
});

Deno.test("one module starts processes, and only the listed ones start git or gh", () => {
  assert.deepEqual(filesWith(/Deno\.Command\(|Deno\.spawn|node:child_process/), [
    "lib/base/process/run.ts",
  ]);
  assert.deepEqual(filesWith(/\b(run|start)\(\s*"(git|gh)"/).sort(), [
    "lib/adapters/forges/github/gh.ts",
    "lib/adapters/forges/github/write.ts",
    "lib/git/pager.ts",
    "lib/git/read.ts",
    "lib/git/write.ts",
    "lib/store/objects/repository.ts",
  ]);
});

Deno.test("only the commands that change a repository can reach the git and gh calls that write", () => {
  const entries = [...SOURCES.keys()].filter((name) => /^(scripts\/|hooks\/|mod\.ts)/.test(name));
  const writers = entries.filter((name) => {
    const reached = reachedFrom(name, ["eager", "lazy"]);
    return reached.has("lib/git/write.ts") || reached.has("lib/adapters/forges/github/write.ts");
  });
  // Completions load every command to read its flags, and may run no program.
  assert.deepEqual(COMMANDS.completions.default.run, []);
  const expected = [
    "clean",
    "completions",
    "park",
    "receive",
    "recover",
    "restore",
    "resume",
    "rewind",
    "sds",
    "send",
  ]
    .map((
      name,
    ) => `scripts/${name}.ts`);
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
  const wordsByFile = [...SOURCES, ...readSources("test")]
    .map(([name, text]) => [name, new Set(text.match(/\w+/g))]);
  const unused = [...SOURCES].filter(([name]) => name.startsWith("lib/")).flatMap(([name, text]) =>
    [...text.matchAll(/^export (?:async )?(?:function\*?|const|class) (\w+)/gm)]
      .filter(([, word]) =>
        !wordsByFile.some(([other, words]) => other !== name && words.has(word))
      )
      .map(([, word]) => `${name}: ${word}`)
  );
  assert.deepEqual(unused, []);
});

const importersOf = (pattern) =>
  [...SOURCES.keys()].filter((name) =>
    !pattern.test(name) && importsOf(name).some(({ target }) => pattern.test(target))
  ).sort();

Deno.test("a particular forge is known only to the modules that choose it", () => {
  assert.deepEqual(importersOf(/^lib\/adapters\/forges\/\w+\//), [
    "lib/adapters/forges/forge.ts",
    "lib/adapters/forges/write.ts",
  ]);
});

Deno.test("a particular agent is imported only by the list of agents", () => {
  // The demo writes Claude Code's files, as the tests do.
  assert.deepEqual(importersOf(/^lib\/adapters\/agents\/\w+\//), [
    "lib/adapters/agents/list.ts",
    "tools/demo_world.ts",
  ]);
});

Deno.test("no agent imports another", () => {
  for (const { name } of AGENTS) {
    const importers = importersOf(new RegExp(`^lib/adapters/agents/${name}/`));
    assert.deepEqual(importers.filter((one) => one.startsWith("lib/")), [
      "lib/adapters/agents/list.ts",
    ]);
  }
});

Deno.test("outside its folder, an agent's name is a value only in the table of grants", () => {
  const names = AGENTS.map(({ name }) => name);
  const naming = filesWith(new RegExp(`^[^*\\n]*("(${names.join("|")})"|places\\.codex)`, "m"));
  assert.deepEqual(naming.filter((name) => !/^(lib\/adapters\/agents\/\w+|tools)\//.test(name)), [
    "lib/base/grants/table.ts",
  ]);
  assert.deepEqual(AGENT_PROGRAMS, names);
});
