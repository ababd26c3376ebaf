/** Mending the paths by which checkouts and git folders find each other, after they have moved. */

import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { writeGit } from "../../../git/write.ts";
import { exists, readText } from "../../../base/files/read.ts";
import { isWithin, realPath } from "../../../base/files/paths.ts";
import type { Folders, Moves } from "../transit.ts";

/** Rewrites the pointers in folders that were saved at `from`, and wait to be moved elsewhere. */
export async function relocate(moves: Moves, from: Folders): Promise<void> {
  const origins = [from.root, ...from.gitDirs];
  const shifts = moves.map((move, index) => ({ ...move, origin: origins[index] ?? move.place }));
  if (shifts.every(({ origin, place }) => origin === place)) return;

  const shifted = (path: string): string => {
    for (const spelling of [path, realPath(path)]) {
      const shift = shifts.find(({ origin }) => isWithin(origin, spelling));
      if (shift) return join(shift.place, relative(shift.origin, spelling));
    }
    return path;
  };
  for (const { origin, place, transit, tree } of shifts) {
    for (const { kind, path } of tree.entries) {
      if (kind !== "file") continue;
      const target = (pointer: string): string => {
        const now = shifted(resolve(origin, path, "..", pointer));
        const spelt = isAbsolute(pointer) ? now : relative(join(place, path, ".."), now);
        return spelt.replaceAll(sep, "/");
      };
      await mendPointer(join(transit, path), posix.basename(path), target);
    }
  }
}

async function mendPointer(
  file: string,
  name: string,
  target: (pointer: string) => string,
): Promise<void> {
  const hasBeside = (other: string): boolean => exists(join(dirname(file), other));
  if (name === ".git" || (name === "gitdir" && hasBeside("commondir"))) {
    const prefix = name === ".git" ? "gitdir: " : "";
    const text = readText(file)?.trimEnd();
    if (!text?.startsWith(prefix)) return;
    Deno.writeTextFileSync(file, `${prefix}${target(text.slice(prefix.length))}\n`);
  } else if (/^config(\.worktree)?$/.test(name) && hasBeside("HEAD")) {
    const config = (...names: string[]) =>
      writeGit(dirname(file), "config", {
        flags: [`--file=${file}`],
        names: ["core.worktree", ...names],
        accept: names.length === 0 ? "any" : [],
        // The git folder that it is in does not work yet, and must not be found.
        env: { GIT_DIR: join(file, "none") },
      });
    const pointer = (await config()).stdout.replace(/\n$/, "");
    if (pointer && target(pointer) !== pointer) await config(target(pointer));
  }
}
