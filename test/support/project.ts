// Steward itself, as something to install: a copy of the project with nothing that git ignores.

import { dirname, join } from "node:path";
import { PROJECT, walk } from "./world.ts";

const LEFT_OUT = new Set([".git", ".cache", "dist", "test"]);

/** Copies the project to `path`, as it is on disk now. Gives the path. */
export function copyProject(path) {
  for (const { name, isDirectory } of Deno.readDirSync(PROJECT)) {
    if (LEFT_OUT.has(name)) continue;
    const top = join(PROJECT, name);
    for (const source of isDirectory ? walk(top) : [top]) {
      if (!Deno.lstatSync(source).isFile) continue;
      const copy = join(path, source.slice(PROJECT.length));
      Deno.mkdirSync(dirname(copy), { recursive: true });
      Deno.copyFileSync(source, copy);
    }
  }
  return path;
}

/** Makes a repository of a copy of the project. Gives its path. */
export function publishProject(world) {
  const path = copyProject(join(world.root, "published"));
  world.git(path, "init", "-q", "--template=");
  world.commit(path, {}, "Publish");
  return path;
}
