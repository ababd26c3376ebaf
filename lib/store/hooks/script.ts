/**
 * A rough reading of a shell script as commands. A call waits for this and it must take PowerShell
 * too, so it loads no parser and refuses nothing.
 */

import { expandHome } from "../../base/files/paths.ts";
import { resolve } from "../../base/files/quick_path.ts";

/** A program that a script runs. What only a run can tell stays as it was written. */
export interface ScriptCommand {
  /** In lower case, with no folder. Empty if there are only redirections. */
  program: string;
  /** The program as it was written, and the values of the variables set just for it. */
  prefix: string[];
  args: string[];
  /** The files that its output is redirected to. */
  outputs: string[];
  cwd: string;
}

interface Reading {
  home: string;
  variables: Map<string, string[]>;
  commands: ScriptCommand[];
  /** How many shells this is inside. */
  depth: number;
}

const SUBSTITUTION = /\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`/g;
const WORD = String
  .raw`(?:${SUBSTITUTION.source}|"(?:[^"\\]|\\[^])*"|'[^']*'|\\[ ;()"']|[^\s;&|()<>])+`;
const TOKEN = new RegExp(String.raw`#.*|[\d&]?>[>|&]?|<+(?!\()|[;&|()\n]|${WORD}`, "g");
const HERE_DOCUMENT = /^(.*(?<!<)<<-? *["'\\]?(\w+).*\n)[^]*?^\t*\2$/gm;

const SHELL = /^((ba|da|z)?sh|pwsh|powershell|eval)$/;
const KEYWORD = /^([{!]|if|then|elif|else|while|until|do|export|local)$/;
const WRAPPER = /^(sudo|env|command|exec|time|timeout|nohup|nice|xargs)$/;
/** A wrapper's own flag, or a flag's value. */
const WRAPPER_ARGUMENT = /^(-|\d|\{\}$)/;
/** Programs that print the paths that they are given, or paths below them. */
const PRINTS_PATHS = /^(find|fd|ls|e?grep|rg|git|echo|printf|realpath|dirname|get-childitem|gci)$/;

/** The most values that one word is taken to have. */
const MOST_VALUES = 50;
const MOST_SHELLS = 3;

/** Every command of a script, on whichever branch, with those that it substitutes. */
export function readScript(script: string, cwd: string, home: string): ScriptCommand[] {
  const reading: Reading = { home, variables: new Map([["HOME", [home]]]), commands: [], depth: 0 };
  follow(script, cwd, reading);
  return reading.commands;
}

function follow(script: string, start: string, reading: Reading): void {
  const subshells: string[] = [];
  let [cwd, previous] = [start, start];
  let [words, outputs]: [string[], string[]] = [[], []];
  let redirection = "";
  let pipelineStart = reading.commands.length;
  for (const token of [...withoutText(script).replaceAll("\\\n", " ").match(TOKEN) ?? [], ";"]) {
    if (token.startsWith("#")) continue;
    if (/^([\d&]?>|<)/.test(token)) redirection = token;
    else if (!/^[;&|()\n]$/.test(token)) {
      const values = expand(token, cwd, reading);
      if (redirection === "" || redirection === "<<<") words.push(...values);
      else if (/>[>|]?$/.test(redirection)) outputs.push(...values);
      redirection = "";
    } else {
      const piped = pathsPrinted(reading.commands.slice(pipelineStart));
      const { program, args } = record(words, { outputs, cwd }, piped, reading);
      if (/^(cd|pushd|popd|set-location)$/.test(program)) {
        const to = args.find((arg) => !/^-./.test(arg)) ?? (program === "cd" ? reading.home : "-");
        [cwd, previous] = [to === "-" ? previous : resolve(cwd, to), cwd];
      }
      if (token === "(") subshells.push(cwd);
      if (token === ")") cwd = subshells.pop() ?? cwd;
      if (token !== "|" && words.length > 0) pipelineStart = reading.commands.length;
      [words, outputs, redirection] = [[], [], ""];
    }
  }
}

/** The script without the here-documents that are only text, as a file's content is. */
function withoutText(script: string): string {
  return script.replace(HERE_DOCUMENT, (whole, line: string) => {
    if (/(^|[\s|;&])(ba|z)?sh\s/.test(line)) return whole;
    // Another language's quotes must not hide the commands that follow.
    return /\b(cat|tee|git|gh)\b/.test(line) ? line : whole.replace(/["'`]/g, " ");
  });
}

/** Notes the command that the words make, or the variables that they set. */
function record(
  words: readonly string[],
  { outputs, cwd }: Pick<ScriptCommand, "outputs" | "cwd">,
  piped: string[],
  reading: Reading,
): ScriptCommand {
  const rest = [...words];
  const assigned: [string, string][] = [];
  const wrappers: string[] = [];
  for (let word; (word = rest[0]) !== undefined; rest.shift()) {
    const [, name, value = ""] = /^\$?(\w+)=(.*)$/s.exec(word) ?? [];
    if (name) assigned.push([name, expandHome(value, reading.home)]);
    else if (WRAPPER.test(word)) wrappers.push(word);
    else if (!KEYWORD.test(word) && !(wrappers.length > 0 && WRAPPER_ARGUMENT.test(word))) break;
  }
  const [written = "", ...given] = rest;
  const program = written.replace(/^.*[\\/]|\.exe$/gi, "").toLowerCase();
  const isFed = wrappers.includes("xargs") || /^(remove|move)-item$/.test(program);
  // A mark stands where they go. With none, they come last.
  const args = !isFed
    ? given
    : given.includes("{}")
    ? given.flatMap((arg) => arg === "{}" ? piped : arg)
    : [...given, ...piped];
  const prefix = [written, ...assigned.map(([, value]) => value)];
  const command = { program, prefix, args, outputs, cwd };
  reading.commands.push(command);

  if (program === "") {
    for (const [name, pairs] of Map.groupBy(assigned, ([name]) => name)) {
      reading.variables.set(name, pairs.map(([, value]) => value));
    }
  } else if (program === "for") reading.variables.set(args[0] ?? "", args.slice(2));
  else if (program === "read") reading.variables.set(args.at(-1) ?? "", piped);
  else if (SHELL.test(program) && reading.depth < MOST_SHELLS) {
    const inner = { ...reading, depth: reading.depth + 1 };
    for (const script of args.filter((arg) => /\s/.test(arg))) follow(script, cwd, inner);
  }
  return command;
}

/** The values that a word may have, without its quotes. */
function expand(word: string, cwd: string, reading: Reading): string[] {
  let values = [word];
  const fill = (mark: string, fillings: readonly string[]): void => {
    if (fillings.length === 0) return;
    values = values.flatMap((value) => fillings.map((one) => value.replace(mark, () => one)))
      .slice(0, MOST_VALUES);
  };
  const unquoted = word.startsWith("'") ? "" : word;
  for (const [mark] of unquoted.matchAll(SUBSTITUTION)) {
    const start = reading.commands.length;
    follow(mark.replace(/^\$?.|.$/g, ""), cwd, reading);
    fill(mark, pathsPrinted(reading.commands.slice(start)));
  }
  for (const [mark, bare, braced] of unquoted.matchAll(/\$(?:(\w+)|\{(\w+)\})/g)) {
    fill(mark, reading.variables.get(bare ?? braced ?? "") ?? []);
  }
  return values.map((value) =>
    expandHome(
      value.replace(/"([^"]*)"|'([^']*)'|\\([ ;()"'])/g, (_, a, b, c) => a ?? b ?? c),
      reading.home,
    )
  );
}

function pathsPrinted(commands: readonly ScriptCommand[]): string[] {
  return commands.filter(({ program }) => PRINTS_PATHS.test(program)).flatMap(({ args, cwd }) =>
    args.filter((arg) => !arg.startsWith("-")).slice(0, MOST_VALUES).map((arg) => resolve(cwd, arg))
  );
}
