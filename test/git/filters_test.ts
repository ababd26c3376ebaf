import assert from "node:assert/strict";
import { join } from "node:path";
import { readConfig } from "../../lib/git/config.ts";
import { findFilteredFiles } from "../../lib/git/working_tree.ts";
import { WINDOWS, World, write } from "../support/world.ts";

const DROP = "sed s/hunter2/REDACTED/";
const ROT13 = "tr A-Za-z N-ZA-Mn-za-m";

/** Each filter's clean and smudge commands. */
const LOSING = {
  cat: [DROP, "/bin/cat"],
  dash: [DROP, "cat -"],
  sed: [DROP, "sed s/REDACTED/changeme/"],
  shell: ["echo gone", "sh -c 'cat'"],
  script: [DROP, "./fill-in-defaults"],
  lines: ["grep -v password", "python3 restore.py"],
};
const KEEPING = {
  rot13: [ROT13, ROT13],
  base64: ["base64", "base64 -d | cat"],
  gzip: ["gzip -n", "gzip -d"],
  crypt: ["printf '\\0GITCRYPT\\0'; cat", "./unlock"],
  same: ["cat", "cat"],
};

Deno.test("a filter that drops a value is told from one that encodes the file", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const { path } = world.repo();
  const filters = Object.entries({ ...LOSING, ...KEEPING });
  for (const [name, [clean, smudge]] of filters) {
    world.git(path, "config", `filter.${name}.clean`, clean);
    world.git(path, "config", `filter.${name}.smudge`, smudge);
    write(join(path, name), "host = example.invalid\npassword = hunter2\n");
  }
  const rules = filters.map(([name]) => `${name} filter=${name}\n`).join("");
  world.commit(path, { ".gitattributes": rules });
  assert.deepEqual(await findFilteredFiles(path, await readConfig(path)), Object.keys(LOSING));
});
