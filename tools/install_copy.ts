/**
 * The part of `install.ts` that writes: copies Steward to `steward/` in the folder that is named.
 *
 * @module
 */

import { basename, join } from "node:path";
import { exists, listNames } from "../lib/base/files/read.ts";
import { copyTree, removeTree } from "../lib/base/files/write.ts";
import { pathOf } from "./project.ts";

const PARTS = [
  ...["LICENSE", "deno.json", "deno.lock", "mod.ts", "lib", "scripts"],
  ...[".claude-plugin", "hooks", "skills"],
];
/** Tells a copy, which may be replaced, from a folder of the user's that has the same name. */
const MARKER = ".installed";

const [root = ""] = Deno.args;
const copy = join(root, "steward");
if (listNames(copy).length > 0 && !exists(join(copy, MARKER))) {
  console.error(`error: Cannot install in "${copy}": it holds something else`);
  console.error("Move that folder, or name another place with --root DIR.");
  Deno.exit(1);
}

// Made beside the old copy, which hooks may be using, and then put in its place.
const fresh = join(root, ".steward.partial");
removeTree(fresh);
for (const name of PARTS) copyTree(pathOf(name), join(fresh, name));
Deno.writeTextFileSync(join(fresh, MARKER), "deno task install replaces this folder whole.\n");
removeTree(copy);
Deno.renameSync(fresh, copy);

// A Deno that npx fetched is on PATH for this run alone, and the command needs one for good.
const deno = join(root, "bin", basename(Deno.execPath()));
if (Deno.execPath().split(/[\\/]/).includes("_npx") && !exists(deno)) {
  copyTree(Deno.execPath(), deno);
  console.error(`Copied Deno to ${deno}, since steward runs on it.`);
}
