/** Making a repository again that has gone. It is built in transit, so it appears whole or not at all. */

import { basename, dirname, join } from "node:path";
import { HOUR } from "../../base/clock.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { quickHash } from "../../base/files/hash.ts";
import { NO_HOOKS, writeGit } from "../../git/write.ts";
import type { Project } from "../../store/checkouts/project.ts";
import { TRANSIT } from "../../store/parks/park.ts";
import { eraseAll } from "./erase.ts";
import { closeTransit, moveFolder, openTransit } from "./transit.ts";

/** What {@linkcode buildInTransit} may write. */
export function grantsForClone(root: string): string[] {
  return [root, join(dirname(root), TRANSIT)];
}

/** Where a checkout waits while it is built. It has its own name, since git names things after it. */
export function transitOf(root: string): string {
  return join(dirname(root), TRANSIT, `new-${quickHash(root)}`, basename(root));
}

/** Has `build` make a folder that does not yet exist, and moves that to `root`, which must be vacant. */
export async function buildInTransit<T>(
  root: string,
  build: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = transitOf(root);
  const transit = dirname(folder);
  openTransit(transit);
  try {
    // What a killed run left.
    eraseAll(transit);
    Deno.mkdirSync(transit);
    const result = await build(folder);
    moveFolder(folder, root);
    return result;
  } finally {
    eraseAll(transit);
    closeTransit([{ transit }]);
  }
}

/** Clones the project from its main remote or, if it has none, begins an empty repository. */
export async function cloneProject(
  { remotes: [main, ...others], format }: Project,
  folder: string,
): Promise<void> {
  if (!main) {
    const flags = ["--quiet", `--object-format=${format}`];
    return void await writeGit(dirname(folder), "init", { flags, names: [folder] });
  }
  const [name, url] = main;
  const options = {
    flags: ["--quiet", `--origin=${name}`],
    names: [url, folder],
    config: NO_HOOKS,
  };
  await writeGit(dirname(folder), "clone", { ...options, network: true, timeout: HOUR }).catch(
    (cause) => {
      throw new StewardError(`Cannot clone ${url}: ${messageOf(cause)}`, {
        fix: "Clone it yourself, anywhere, and run this again in that clone.",
      });
    },
  );
  for (const names of others) await writeGit(folder, "remote add", { names });
}

/** How a project's repository would be made again, for a screen. */
export function describeCloning({ remotes: [main] }: Project): string {
  return main ? `cloned again from ${main[1]}` : "rebuilt from the saved commits";
}
