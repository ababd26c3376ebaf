/** Shell completions, made from the commands' own declarations. Pure. */

import { shellWord } from "../text/escape.ts";
import type { Command, Option } from "./command.ts";

/** Something that can be typed next. */
interface Word {
  text: string;
  summary: string;
}

/** A command or subcommand, and what may follow it. */
interface Position {
  /** The words from `steward` on. */
  path: string;
  /** Subcommands, or the choices of an argument. */
  words: Word[];
  flags: readonly Option[];
  takesFiles: boolean;
}

function nameOf(command: Command): string {
  return command.name().replace(/^steward /, "");
}

function asWord(command: Command): Word {
  return { text: nameOf(command), summary: command.description() };
}

function positionsBelow(parent: string, command: Command): Position[] {
  const help = command.createHelp();
  const subcommands = help.visibleCommands(command);
  const path = `${parent} ${nameOf(command)}`;
  const choices = command.registeredArguments.flatMap(({ argChoices = [], description }) =>
    argChoices.map((text) => ({ text, summary: description }))
  );
  return [
    {
      path,
      words: [...subcommands.map(asWord), ...choices],
      flags: help.visibleOptions(command),
      takesFiles: command.registeredArguments.some(({ argChoices }) => !argChoices),
    },
    ...subcommands.flatMap((subcommand) => positionsBelow(path, subcommand)),
  ];
}

/** A POSIX word. The scripts are for these shells on every system. */
function quote(text: string): string {
  return shellWord(text, "linux");
}

function flagWords({ flags }: Position): Word[] {
  return flags.map(({ long = "", description }) => ({ text: long, summary: description }));
}

/** What bash and zsh share: finds the position, then sets `offers`, `flags` and `files`. */
function choose(positions: readonly Position[], spell: (word: Word) => string): string {
  const list = (words: Word[]): string => `(${words.map(spell).map(quote).join(" ")})`;
  const arms = positions.flatMap((position) => [
    ...position.flags.filter(({ required }) => required).map(({ long, argChoices }) => {
      const values = (argChoices ?? []).map((text) => ({ text, summary: "" }));
      const body = argChoices ? `offers=${list(values)}` : "files=1";
      return `${quote(`${position.path}:${long}`)}) ${body} ;;`;
    }),
    `${quote(`${position.path}:`)}*) offers=${list(position.words)} flags=${
      list(flagWords(position))
    } files=${position.takesFiles ? 1 : ""} ;;`,
  ]);
  return `local at=steward word previous files
  local -a offers flags
  for word in "\${typed[@]}"; do
    case "$at $word" in
      ${positions.map(({ path }) => quote(path)).join(" | ")}) at="$at $word" ;;
    esac
    previous=$word
  done
  case "$at:$previous" in
    ${arms.join("\n    ")}
  esac`;
}

function bash(positions: readonly Position[]): string {
  return `_steward() {
  local current=\${COMP_WORDS[COMP_CWORD]} typed=("\${COMP_WORDS[@]:1:COMP_CWORD-1}")
  ${choose(positions, ({ text }) => text)}
  [[ $current == -* || -z \${offers[*]}$files ]] && offers=("\${flags[@]}")
  COMPREPLY=($(compgen -W "\${offers[*]}" -- "$current"))
}
complete -o default -F _steward steward`;
}

function zsh(positions: readonly Position[]): string {
  return `#compdef steward
_steward() {
  local -a typed=("\${(@)words[2,CURRENT-1]}")
  ${choose(positions, ({ text, summary }) => summary ? `${text}:${summary}` : text)}
  [[ $PREFIX == -* || -z \${offers[*]}$files ]] && offers=("\${flags[@]}") files=
  _describe steward offers || { [[ -n $files ]] && _files }
}
if [[ $funcstack[1] == _steward ]]; then _steward "$@"; else compdef _steward steward; fi`;
}

function fish(positions: readonly Position[]): string {
  const word = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const rules = positions.flatMap(({ path, words, flags, takesFiles }) => {
    const rule = `complete -c steward -n ${word(`__steward_at ${path}`)}`;
    return [
      ...takesFiles ? [`${rule} -F`] : [],
      ...words.map(({ text, summary }) => `${rule} -a ${word(text)} -d ${word(summary)}`),
      ...flags.map(({ long = "", required, argChoices, description }) => {
        const value = argChoices ? ` -x -a ${word(argChoices.join(" "))}` : required ? " -rF" : "";
        return `${rule} -l ${long.slice(2)}${value} -d ${word(description)}`;
      }),
    ];
  });
  return `function __steward_at
  set -l at steward
  for word in (commandline -opc)[2..]
    contains -- "$at $word" ${positions.map(({ path }) => word(path)).join(" ")}
    and set at "$at $word"
  end
  test "$at" = "$argv"
end
complete -c steward -f
${rules.join("\n")}`;
}

const WRITERS = { bash, zsh, fish };

export type Shell = keyof typeof WRITERS;

export const SHELLS: readonly string[] = Object.keys(WRITERS);

/** The script that teaches a shell to complete `steward` and these commands. */
export function renderCompletions(shell: Shell, commands: readonly Command[]): string {
  const top = { path: "steward", words: commands.map(asWord), flags: [], takesFiles: false };
  const below = commands.flatMap((command) => positionsBelow(top.path, command));
  return WRITERS[shell]([top, ...below]);
}
