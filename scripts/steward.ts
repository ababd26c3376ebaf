#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=deno,git,gh,ps,lsof,lslocks
/**
 * The launcher: starts `scripts/COMMAND.ts` with the grants that the table gives it. It may run
 * Deno, and so could grant anything, which is why it loads no feature and no package while it can.
 *
 * @module
 */

import { UsageError } from "../lib/base/errors.ts";
import { type CommandName, isCommandName, selectMode } from "../lib/base/grants/table.ts";
import { launch } from "../lib/base/grants/launch.ts";
import { exitWithChildren } from "../lib/base/process/children.ts";
import { VERSION } from "../lib/base/version.ts";
import { emit, fail, isInteractive, print } from "../lib/base/terminal/output.ts";

async function run(command: CommandName, args: readonly string[]): Promise<never> {
  const mode = selectMode(command, args);
  if (mode.starts && isInteractive()) {
    const { launchView } = await import("../lib/base/terminal/view_loop.ts");
    exitWithChildren(await launchView(command, args, mode));
  }
  const { code, output } = await launch(command, args);
  emit(Deno.stdout, output);
  exitWithChildren(code);
}

try {
  const [name = Deno.stdout.isTerminal() ? "status" : "--help", ...args] = Deno.args;
  const topic = args[0] ?? "";
  if (isCommandName(name)) await run(name, args);
  else if (name === "help" && isCommandName(topic)) await run(topic, ["--help"]);
  else if (["--help", "-h", "help"].includes(name)) {
    print((await import("../lib/base/terminal/help.ts")).renderHelp());
  } else if (["--version", "-V"].includes(name)) print(VERSION);
  else {
    const meant = (await import("../lib/base/terminal/help.ts")).suggestCommand(name);
    const also = name === "undo" ? ", or steward clean --undo" : "";
    const hint = meant ? `Did you mean steward ${meant}${also}? ` : "";
    throw new UsageError(
      `There is no command "${name}"`,
      `${hint}Run steward --help for the list.`,
    );
  }
} catch (error) {
  fail(error);
}
