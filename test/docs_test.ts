// The manual, checked against the product.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { COMMANDS } from "../lib/base/grants/table.ts";
import { parseCommandLine } from "./support/programs.ts";
import { FIXTURES, PROJECT, walk } from "./support/world.ts";

const PAGES = new Map(
  [join(PROJECT, "README.md"), join(PROJECT, "CHANGELOG.md"), ...walk(join(PROJECT, "docs"))].map((
    path,
  ) => [path, Deno.readTextFileSync(path)]),
);
const page = (...parts) => PAGES.get(join(PROJECT, ...parts));
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const withoutBlocks = (text) => text.replace(/^```.*?^```/gms, "");

/** What the pages tell the reader to type: lines of shell blocks, and code spans. */
function commandsOn(text) {
  const lines = captures(text, /^```sh\n(.*?)^```/gms).flatMap((block) => block.split("\n"));
  return [...lines, ...captures(withoutBlocks(text), /`([^`]+)`/g)]
    .map((line) => line.replace(/\s+#.*| \\?\|.*/, "").replace(/\s+/g, " "));
}

Deno.test("every steward command in the manual parses", async () => {
  const lines = [...PAGES.values()].flatMap(commandsOn)
    .filter((line) => /^steward [a-z]+ \S/.test(line) && !line.includes("--help"));
  assert.ok(lines.length > 40);
  for (const line of lines) {
    const words = captures(line, /("[^"]*"|'[^']*'|\S+)/g).map((word) =>
      word.replace(/^["']|["']$/g, "")
    );
    await assert.doesNotReject(parseCommandLine(words.slice(1)), line);
  }
});

Deno.test("every flag that the manual names is some command's, or another program's", async () => {
  const flags = new Set();
  for (const name of Object.keys(COMMANDS)) {
    const command = (await import(`../scripts/${name}.ts`)).program();
    for (const { options } of [command, ...command.commands]) {
      for (const { long } of options) flags.add(long);
    }
  }
  const ofTools = ["--help", "--root", "--writers", "--grant"];
  const named = [...PAGES.values()].flatMap((text) =>
    captures(withoutBlocks(text), /`(--[a-z-]+)/g)
  );
  assert.deepEqual(named.filter((flag) => !flags.has(flag) && !ofTools.includes(flag)), []);
});

Deno.test("every task in the manual exists, and Deno is pinned to one version", () => {
  const { tasks } = JSON.parse(Deno.readTextFileSync(join(PROJECT, "deno.json")));
  const texts = [...PAGES.values(), Deno.readTextFileSync(join(PROJECT, ".ci", "run"))];
  const named = texts.flatMap((text) => captures(text, /deno(?:@[\d.]+)? task ([a-z][a-z:-]*)/g));
  assert.deepEqual(named.filter((name) => !(name in tasks)), []);
  assert.equal(new Set(texts.flatMap((text) => captures(text, /deno@([\d.]+)/g))).size, 1);
});

Deno.test("every link leads to a file, and to a heading if it names one", () => {
  for (const [path, text] of PAGES) {
    for (const link of captures(withoutBlocks(text), /\]\((?!https:)([^)]+)\)/g)) {
      const [file, heading] = link.split("#");
      const target = Deno.readTextFileSync(file ? join(dirname(path), file) : path);
      const headings = captures(target, /^#+ (.+)/gm).map((title) =>
        title.toLowerCase().replaceAll(" ", "-")
      );
      assert.ok(!heading || headings.includes(heading), `${path}: ${link}`);
    }
  }
});

Deno.test("no command, page or stored format is left out of its list", () => {
  const missing = (names, text) => names.filter((name) => !text.includes(name));
  const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name);
  // The generated reference has every command, so only the other pages count.
  const typed = [...PAGES.values()].filter((text) => text !== page("docs", "reference.md")).join();
  assert.deepEqual(missing(Object.keys(COMMANDS).map((name) => `steward ${name}`), typed), []);
  assert.deepEqual(
    missing(namesIn(join(PROJECT, "docs")).map((name) => `(docs/${name})`), page("README.md")),
    [],
  );
  const fixtures = namesIn(join(FIXTURES, "formats")).map((name) => `\`${name}\``);
  assert.deepEqual(missing(fixtures, page("docs", "storage.md")), []);
});

Deno.test("every page that the source, a skill or a hook names exists", () => {
  const named = ["lib", "scripts", "hooks", "skills", "tools"]
    .flatMap((folder) => [...walk(join(PROJECT, folder))])
    .filter((path) => Deno.statSync(path).isFile)
    .flatMap((path) => captures(Deno.readTextFileSync(path), /\bdocs\/([a-z_]+\.md)/g));
  assert.ok(named.length > 0);
  assert.deepEqual(named.filter((name) => !page("docs", name)), []);
});
