/** Setting up and running the command that a script declares. */

import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../clock.ts";
import { readEnv } from "../env.ts";
import { type CommandName, COMMANDS, isCommandName, selectMode } from "../grants/table.ts";
import { findPlaces } from "../places.ts";
import { harmlessLines } from "../text/escape.ts";
import { requireWriteGrant } from "./plan.ts";
import { emit, fail, print, printJson, screenOf } from "./output.ts";
import { explainSandbox } from "./sandbox.ts";
import type { Screen } from "./screen.ts";

export { type Command, InvalidArgumentError, Option };

/** The flag that every command has. */
export interface JsonFlag {
  json?: boolean;
}

/** The flags of a command that changes things in bulk: see {@linkcode withBulkFlags}. */
export interface BulkFlags {
  dryRun?: boolean;
  yes?: boolean;
}

/** Declares `steward NAME`, with `--json` and a help that ends in examples. */
export function defineCommand(name: CommandName, examples: readonly string[]): Command {
  const command = new Command(`steward ${name}`)
    .exitOverride()
    .enablePositionalOptions()
    .helpCommand(false)
    .showHelpAfterError(`Run steward ${name} --help for usage.`)
    .configureOutput({
      writeOut: (text) => void emit(Deno.stdout, text),
      writeErr: (text) => void emit(Deno.stderr, harmlessLines(text)),
    });
  return describe(command, COMMANDS[name].summary, examples);
}

/** Declares a subcommand in the same way. `usage` is its name and arguments: `show <token>`. */
export function defineSubcommand(
  parent: Command,
  usage: string,
  summary: string,
  examples: readonly string[],
): Command {
  return describe(parent.command(usage), summary, examples).hook("preAction", (own) => {
    // `--json` means the same before the subcommand as after it.
    if (parent.getOptionValue("json")) own.setOptionValue("json", true);
  });
}

function describe(command: Command, summary: string, examples: readonly string[]): Command {
  return command
    .description(summary)
    .option("--json", "print JSON")
    .addHelpText("after", `\nExamples:\n${examples.map((line) => `  ${line}`).join("\n")}`);
}

/** Adds `--dry-run` and `--yes`. */
export function withBulkFlags(command: Command): Command {
  return command
    .option("--dry-run", "show what would change, and change nothing")
    .option("-y, --yes", "agree in advance, as needed where there is no terminal");
}

/** Parses a flag's value as a number that is not negative. */
export function parseAmount(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError("Give a number, zero or more.");
}

/** Parses a flag's value as a whole number from 1. */
export function parseCount(text: string): number {
  if (/^0*[1-9]\d*$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError("Give a whole number, 1 or more.");
}

/** Parses a flag's value as a length of time, in milliseconds. */
export function parseAge(text: string): number {
  const age = parseDuration(text);
  if (age !== undefined) return age;
  throw new InvalidArgumentError("Give hours, days or weeks, such as 36h, 7d or 2w.");
}

/** Gathers the values of a flag that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** Prints a result as JSON or, rendered for the screen, as text. */
export function show<T>(
  flags: JsonFlag,
  result: T,
  render: (result: T, screen: Screen) => string,
): void {
  if (flags.json) printJson(result);
  else print(render(result, screenOf()));
}

/** Runs a script's command. The one place that turns a failure into a message and an exit code. */
export async function main(command: Command): Promise<void> {
  try {
    const cwd = readEnv("STEWARD_CWD");
    if (cwd) Deno.chdir(cwd);
    const name = command.name().replace("steward ", "");
    if (isCommandName(name) && readEnv("STEWARD_STAGE") !== "plan") {
      requireWriteGrant(name, selectMode(name, Deno.args).write.map((own) => findPlaces()[own]));
    }
    await command.parseAsync(Deno.args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) Deno.exit(error.exitCode === 0 ? 0 : 2);
    fail(explainSandbox(error) ?? error);
  }
  // Some commands report what failed themselves, file by file.
  const refused = Deno.exitCode === 1 && explainSandbox();
  if (refused) fail(refused);
}
