/**
 * Builds the npm package in `dist/`, with the command and the plugin, and prints its path.
 *
 * @module
 */

import { join } from "node:path";
import manifest from "../deno.json" with { type: "json" };
import { MINUTE } from "../lib/base/clock.ts";
import { StewardError } from "../lib/base/errors.ts";
import { listNames } from "../lib/base/files/read.ts";
import { HOOKS } from "../lib/base/grants/table.ts";
import { run } from "../lib/base/process/run.ts";
import { copyTree, removeTree } from "../lib/base/files/write.ts";
import { fail, inform, print } from "../lib/base/terminal/output.ts";
import { launcherFlags, pathOf } from "./project.ts";

const readJson = (path: string) => JSON.parse(Deno.readTextFileSync(path));
const writeJson = (path: string, value: unknown): void =>
  Deno.writeTextFileSync(path, `${JSON.stringify(value, null, 2)}\n`);

/** Turns the source into JavaScript, in `package/` below `work`. */
async function transpile(work: string): Promise<void> {
  // Only what is exported gets packed, and the hooks are no part of the public manifest.
  const hooks = Object.keys(HOOKS).map((name) => [`./hooks/${name}`, `./hooks/${name}.ts`]);
  const include = [...manifest.publish.include, "hooks"];
  const source = join(work, "source");
  for (const name of include) copyTree(pathOf(name), join(source, name));
  writeJson(join(source, "deno.json"), {
    ...manifest,
    exports: { ...manifest.exports, ...Object.fromEntries(hooks) },
    publish: { include },
  });
  // Without type declarations, which a command has no use for, no TypeScript compiler is needed.
  const flags = ["--allow-slow-types", "--allow-dirty", "--no-source-maps"];
  const { code, stderr } = await run("deno", ["pack", ...flags, "--output", "../packed.tgz"], {
    cwd: source,
    env: { NO_COLOR: "1" },
    accept: "any",
    timeout: 10 * MINUTE,
  });
  if (code !== 0) {
    throw new StewardError(`deno pack failed, with Deno ${Deno.version.deno}:\n${stderr.trim()}`, {
      fix: "Mend that, or build with the version of Deno that the README names.",
    });
  }
  await run("tar", ["-xzf", "packed.tgz"], { cwd: work });
}

/** Adds the plugin, the command and Deno to what was transpiled. */
function complete(folder: string): void {
  const shell = listNames(pathOf("hooks")).filter((name) => !name.endsWith(".ts"));
  for (const name of [".claude-plugin", "skills", ...shell.map((name) => `hooks/${name}`)]) {
    copyTree(pathOf(name), join(folder, name));
  }
  copyTree(pathOf("tools/package_bin.cjs"), join(folder, "bin", "steward.cjs"));
  writeJson(join(folder, "bin", "windows_grants.json"), launcherFlags("windows"));

  const packed = readJson(join(folder, "package.json"));
  const { specifiers } = readJson(pathOf("deno.lock"));
  // The versions that were tested, as a checkout has them.
  const locked = Object.keys(packed.dependencies).map((name) => [
    name,
    specifiers[Object.keys(specifiers).find((key) => key.startsWith(`npm:${name}@`)) ?? ""],
  ]);
  writeJson(join(folder, "package.json"), {
    ...packed,
    description: readJson(pathOf(".claude-plugin/plugin.json")).description
      .replace(" Needs Deno.", ""),
    bin: { steward: "bin/steward.cjs" },
    dependencies: { ...Object.fromEntries(locked), deno: Deno.version.deno },
  });
}

const work = pathOf("dist/.packing");
try {
  inform("Building the package");
  removeTree(work);
  await transpile(work);
  complete(join(work, "package"));
  const name = `steward-${manifest.version}.tgz`;
  // Without the variable, the tar of macOS adds a hidden file beside each one.
  await run("tar", ["-czf", name, "package"], { cwd: work, env: { COPYFILE_DISABLE: "1" } });
  // An earlier version would also answer to dist/*.tgz.
  for (const old of listNames(pathOf("dist"))) {
    if (/^steward-\d.*\.tgz$/.test(old)) Deno.removeSync(pathOf(`dist/${old}`));
  }
  Deno.renameSync(join(work, name), pathOf(`dist/${name}`));
  removeTree(work);
  print(pathOf(`dist/${name}`));
} catch (error) {
  fail(error);
}
