/** The tables of docs/reference.md, built from the product's own declarations. */

import { COMMANDS, HOOKS, type Mode } from "../lib/base/grants/table.ts";
import { SETTINGS } from "../lib/base/settings.ts";
import type { Command } from "../lib/base/terminal/command.ts";
import { codeSpan } from "../lib/base/text/escape.ts";

/** The page describes these once, above the table. */
const SHARED_FLAGS = ["--json", "--dry-run", "--yes"];

function table(headings: readonly string[], rows: readonly string[][]): string[] {
  const lines = [headings, headings.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`);
  return ["", "<!-- deno-fmt-ignore -->", ...lines, ""];
}

const spans = (words: readonly string[]): string => words.map((word) => codeSpan(word)).join(", ");

/** Each command with its subcommands, and the flags of them all. */
export async function commandsTable(): Promise<string[]> {
  const rows = Object.keys(COMMANDS).map(async (name) => {
    const command: Command = (await import(`../scripts/${name}.ts`)).program();
    const subcommands = command.createHelp().visibleCommands(command);
    const flags = [command, ...subcommands]
      .flatMap(({ options }) => options.flatMap(({ long, hidden }) => hidden ? [] : long ?? []))
      .filter((flag) => !SHARED_FLAGS.includes(flag));
    const names = spans(subcommands.map((subcommand) => subcommand.name()));
    return [
      names ? `${codeSpan(name)} (${names})` : codeSpan(name),
      command.description(),
      spans([...new Set(flags)]),
    ];
  });
  return table(["Command", "Does", "Flags"], await Promise.all(rows));
}

/** Each setting, with the variable that overrides it. */
export function settingsTable(): string[] {
  const rows = Object.entries(SETTINGS).map(([key, { variable, description, default: value }]) => [
    spans(variable ? [key, variable] : [key]),
    codeSpan(JSON.stringify(value)),
    description,
  ]);
  return table(["Key, variable", "Default", "Sets"], rows);
}

/** What each command, mode and hook may do. Those with the same grants share a row. */
export function grantsTable(): string[] {
  const row = (what: string, { read, write, planned, run, starts = [] }: Mode): string[] => {
    const folders = write.map((folder) =>
      codeSpan(folder === "store" ? "<store>" : `<config>/${folder}`)
    );
    const writes = [...folders, ...planned ? [`*planned:* ${planned}`] : []];
    const name = read ? `${what} (reads only ${codeSpan("<config>")})` : what;
    const asked = starts.length > 0 ? `; *through the launcher:* ${spans(starts)}` : "";
    return [name, writes.join(", ") || "nothing", (run.join(", ") || "nothing") + asked];
  };
  const commands = Object.entries(COMMANDS).flatMap(([name, command]) => [
    row(codeSpan(name), command.default),
    ...(command.modes ?? []).map((mode) =>
      row(spans((mode.when ?? []).map((word) => `${name} ${word}`)), mode)
    ),
  ]);
  const hooks = Object.entries(HOOKS).map(([name, grants]) =>
    row(`hook ${codeSpan(name)}`, grants)
  );
  const alike = Map.groupBy([...commands, ...hooks], ([, ...grants]) => grants.join(" | "));
  return table(
    ["Command", "May write", "May run"],
    [...alike].map(([grants, rows]) => [rows.map(([name]) => name).join(", "), grants]),
  );
}
