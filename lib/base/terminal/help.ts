/** The launcher's help, and its answer to a word that is no command. Loads no package. */

import { type CommandName, COMMANDS, isCommandName } from "../grants/table.ts";
import { nearestName } from "../text/spelling.ts";

/** The commands that are in neither group are the lower-level ones. */
const GROUPS: Readonly<Record<string, readonly string[]>> = {
  "Every day": ["status", "find", "show", "resume", "rewind", "clean", "recover"],
  "Between machines": ["send", "receive"],
  "Inside a session": ["startup", "pickup", "budget", "health", "mailbox", "learn", "end", "sds"],
};

export function renderHelp(): string {
  const grouped = Object.values(GROUPS).flat();
  const others = Object.keys(COMMANDS).filter((name) => !grouped.includes(name));
  const sections = Object.entries({ ...GROUPS, "Lower-level": others }).map(([title, names]) =>
    [
      `${title}:`,
      ...names.filter(isCommandName).map((name) => `  ${name.padEnd(13)}${COMMANDS[name].summary}`),
    ].join("\n")
  );
  return [
    "Usage: steward COMMAND [options]",
    "Looks after your coding agents' sessions, and never loses work.",
    ...sections,
    "Examples:\n  steward status\n  steward resume --help\n  steward --version",
  ].join("\n\n");
}

/** What people call a command before they know its name. */
const OTHER_WORDS: Readonly<Record<string, string>> = {
  list: "status",
  ls: "status",
  search: "find",
  grep: "find",
  continue: "resume",
  cleanup: "clean",
  prune: "clean",
  undo: "recover",
  shutdown: "sds",
  handoff: "mailbox",
  install: "setup",
  init: "setup",
};

/** The command that a mistyped word was most likely meant to be. */
export function suggestCommand(typed: string): CommandName | undefined {
  const word = typed.toLowerCase().replace(/^-+/, "");
  const names = Object.keys(COMMANDS);
  const begun = word.length >= 3 ? names.find((name) => name.startsWith(word)) : undefined;
  return [
    Object.hasOwn(OTHER_WORDS, word) ? OTHER_WORDS[word] : undefined,
    begun,
    nearestName(word, names),
  ]
    .flatMap((name) => name ?? []).find(isCommandName);
}
