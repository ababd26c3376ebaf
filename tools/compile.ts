/**
 * Builds one standalone program per command, with its grants baked in.
 *
 * @module
 */

import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf, UsageError } from "../lib/base/errors.ts";
import {
  type CommandName,
  COMMANDS,
  type Grants,
  isCommandName,
} from "../lib/base/grants/table.ts";
import { scriptPath } from "../lib/base/grants/launch.ts";
import { permissionFlags } from "../lib/base/grants/permissions.ts";
import { findPlaces } from "../lib/base/places.ts";
import { fail, inform } from "../lib/base/terminal/output.ts";
import { pathOf, runDeno } from "./project.ts";

const USAGE = "Usage: deno task compile [COMMAND...] [--writers [--grant PATH]...] " +
  "[--target TRIPLE] [--out DIR]";

function readOptions() {
  try {
    const { values, positionals } = parseArgs({
      args: Deno.args,
      allowPositionals: true,
      options: {
        writers: { type: "boolean", default: false },
        grant: { type: "string", multiple: true, default: [] },
        target: { type: "string", default: Deno.build.target },
        out: { type: "string", default: pathOf("dist") },
      },
    });
    return { ...values, names: positionals };
  } catch (error) {
    throw new UsageError(`Cannot compile: ${messageOf(error)}`, USAGE);
  }
}

/** Whether the command's usual mode is the same for every user, and so can be released. */
function isReader(name: CommandName): boolean {
  const { write, planned } = COMMANDS[name].default;
  return write.length === 0 && !planned;
}

/** No launcher picks a mode for a standalone program, so a writer has all its modes' grants. */
function allGrants(name: CommandName): Grants {
  const modes = [COMMANDS[name].default, ...COMMANDS[name].modes ?? []];
  return {
    write: [...new Set(modes.flatMap(({ write }) => write))],
    run: [...new Set(modes.flatMap(({ run }) => run))],
    statfs: modes.some(({ statfs }) => statfs),
    planned: modes.find(({ planned }) => planned)?.planned,
  };
}

function chooseCommands(names: readonly string[], writers: boolean): CommandName[] {
  // Completions are for the launcher, which cannot be compiled: it runs Deno on the source.
  const possible = Object.keys(COMMANDS).filter(isCommandName)
    .filter((name) => name !== "completions" && (writers || isReader(name)));
  const refused = names.find((name) => !possible.some((each) => each === name));
  if (refused === undefined) {
    return possible.filter((name) => names.length === 0 || names.includes(name));
  }
  throw new UsageError(
    `Cannot compile "${refused}": it is not one of ${possible.join(", ")}`,
    writers ? USAGE : "Add --writers for a command that writes.",
  );
}

try {
  const { names, writers, grant, target, out } = readOptions();
  if (grant.length > 0 && !writers) {
    throw new UsageError("Cannot compile: --grant is only for --writers", USAGE);
  }
  const places = findPlaces();
  const granted = grant.map((path) => resolve(path));
  const split = writers && [places.config, ...granted].find((path) => path.includes(","));
  if (split) {
    throw new UsageError(
      `Cannot bake in a grant for "${split}": Deno would split it at the comma`,
      "Use deno task install, whose launcher has a way round that.",
    );
  }
  const os = target.includes("windows") ? "windows" : "linux";
  for (const name of chooseCommands(names, writers)) {
    const grants = writers ? allGrants(name) : COMMANDS[name].default;
    const output = join(out, `steward-${name}`);
    inform(`Compiling ${output}`);
    await runDeno([
      ...["compile", "--quiet", "--config", pathOf("deno.json"), "--exclude-unused-npm"],
      ...["--target", target, "--output", output],
      ...permissionFlags(grants, places, { planned: grants.planned ? granted : [], os }),
      scriptPath(name),
    ]);
  }
} catch (error) {
  fail(error);
}
