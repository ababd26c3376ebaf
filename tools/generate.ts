/**
 * Rewrites what derives from the table of grants. With `--check` it only says what is out of date.
 *
 * @module
 */

import { fileURLToPath } from "node:url";
import { readText } from "../lib/system/files.ts";
import { COMMANDS, type Mode } from "../lib/system/grants.ts";
import { permissionFlags } from "../lib/system/permissions.ts";

const IN_HOME = {
  config: "${HOME}/.claude",
  steward: "${HOME}/.claude/steward",
  handoffs: "${HOME}/.claude/handoffs",
};

const LAUNCHER = { write: [], run: ["deno"] } as const;

function pathOf(name: string): string {
  return fileURLToPath(new URL(`../${name}`, import.meta.url));
}

function withShebang(text: string, grants: Mode | typeof LAUNCHER): string {
  // A plan is applied by the launcher, so run directly, such a script may only look.
  const own = "planned" in grants ? { ...grants, write: [] } : grants;
  const flags = permissionFlags(own, IN_HOME, { os: "linux" }).join(" ");
  return `#!/usr/bin/env -S deno run -q ${flags}\n${text.replace(/^#!.*\n/, "")}`;
}

const rewrites: [string, (text: string) => string][] = [
  ["scripts/steward.ts", (text) => withShebang(text, LAUNCHER)],
  ...Object.entries(COMMANDS).map(([name, command]): [string, (text: string) => string] => [
    `scripts/${name}.ts`,
    (text) => withShebang(text, command.default),
  ]),
];

for (const [name, rewrite] of rewrites) {
  const text = readText(pathOf(name));
  if (text === undefined || rewrite(text) === text) continue;
  if (Deno.args.includes("--check")) {
    console.error(`${name} is out of date: run deno task generate`);
    Deno.exitCode = 1;
  } else Deno.writeTextFileSync(pathOf(name), rewrite(text));
}
