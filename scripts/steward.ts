#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_* --ignore-env --allow-run=deno
/**
 * The launcher: starts `scripts/COMMAND.ts` with the grants that the table gives it. It may run
 * Deno, and so could grant anything, which is why it holds no feature and loads no package.
 *
 * @module
 */

import { UsageError } from "../lib/system/errors.ts";
import { type CommandName, COMMANDS, isCommandName } from "../lib/system/grants.ts";
import { launch } from "../lib/system/launch.ts";
import { VERSION } from "../lib/system/version.ts";
import { emit, fail, print } from "../lib/ui/output.ts";

const HELP = `Usage: steward COMMAND [options]

Looks after the life of Claude Code sessions, and never loses work.

Commands:
${
  Object.entries(COMMANDS).map(([name, { summary }]) => `  ${name.padEnd(13)}${summary}`).join("\n")
}

Examples:
  steward sweep
  steward park --help
  steward --version`;

async function run(command: CommandName, args: readonly string[]): Promise<never> {
  const { code, output } = await launch(command, args);
  emit(Deno.stdout, output);
  Deno.exit(code);
}

try {
  const [name = Deno.stdout.isTerminal() ? "status" : "--help", ...args] = Deno.args;
  const topic = args[0] ?? "";
  if (isCommandName(name)) await run(name, args);
  else if (name === "help" && isCommandName(topic)) await run(topic, ["--help"]);
  else if (["--help", "-h", "help"].includes(name)) print(HELP);
  else if (["--version", "-V"].includes(name)) print(VERSION);
  else throw new UsageError(`There is no command "${name}"`, "Run steward --help for the list.");
} catch (error) {
  fail(error);
}
