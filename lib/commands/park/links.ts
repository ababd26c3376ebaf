/** Creating symbolic links, which Deno refuses under a scoped grant. It does rename them. */

import { join } from "node:path";
import { writeGit } from "../../git/write.ts";
import { StewardError } from "../../base/errors.ts";
import { randomToken } from "../../base/files/hash.ts";
import { eraseAll } from "./erase.ts";
import { type FileEntry, readEntry } from "../../store/files/manifest.ts";

/**
 * Creates the links among `entries` in a scratch folder within `folder`, and offers each to `take`.
 * `git apply` makes them: it needs no repository, so no target gets into any objects.
 */
export async function makeLinks(
  folder: string,
  entries: readonly FileEntry[],
  take?: (made: string, link: FileEntry) => void,
): Promise<void> {
  const links = entries.filter(({ kind }) => kind === "link");
  if (links.length === 0) return;
  const scratch = join(folder, `links-${randomToken()}`);
  Deno.mkdirSync(scratch);
  try {
    await writeGit(scratch, "apply", {
      flags: ["--whitespace=nowarn"],
      input: links.map(({ target = "" }, index) => patchFor(`${index}`, target)).join(""),
      config: { "core.symlinks": "true" },
      // Not even a repository around the scratch folder is to be found.
      env: { GIT_DIR: join(scratch, "none") },
    });
    for (const [index, link] of links.entries()) {
      if (readEntry(scratch, `${index}`).target !== link.target) {
        throw new StewardError(`the link "${link.path}" cannot be made again on this system`);
      }
      take?.(join(scratch, `${index}`), link);
    }
  } finally {
    eraseAll(scratch);
  }
}

function patchFor(name: string, target: string): string {
  const lines = target.split(/(?<=\n)/);
  return `diff --git a/${name} b/${name}\nnew file mode 120000\n--- /dev/null\n+++ b/${name}\n` +
    `@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}`).join("")}` +
    (target.endsWith("\n") ? "" : "\n\\ No newline at end of file\n");
}
