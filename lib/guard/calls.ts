/** Follows a shell command far enough to know each program's folder and arguments. Pure. */

import { isAbsolute, resolve } from "node:path";
import { parseShell, spell, type Statement, type Word } from "./shell.ts";

/** An argument. One that only a run can tell keeps the text that it came from. */
export interface Value {
  text: string;
  known: boolean;
}

/** A program that the command runs. A loop's variable gives an argument for each of its values. */
export interface Call {
  /** In lower case, with no folder or `.exe`. */
  program: string;
  args: Value[];
  /** Undefined after a `cd` to somewhere unknown. */
  cwd: string | undefined;
}

/** Where a command starts. */
export interface Shell {
  cwd: string | undefined;
  home: string;
  escape?: "\\" | "`";
}

interface Scope extends Shell {
  variables: Map<string, Value[]>;
}

const KEYWORDS = /^(if|then|elif|else|while|until|do|!|\{|export|local|readonly|declare)$/;
const WRAPPERS = /^(sudo|env|command|builtin|exec|time|timeout|nohup|nice|xargs|find|function)$/;
const WRAPPED = /^(git|rm|cd|(ba|da|z)?sh)$/;
const MAX_VALUES = 1000;

/** Every call in a command line, in order. */
export function listCalls(source: string, shell: Shell): Call[] {
  const variables = new Map([["HOME", [{ text: shell.home, known: true }]]]);
  return follow(parseShell(source, shell.escape), { ...shell, variables });
}

/** The absolute path that an argument names, if that can be told. */
export function pathFrom(cwd: string | undefined, { text, known }: Value): string | undefined {
  if (!known) return undefined;
  // Git Bash writes C:\Users as /c/Users.
  const path = Deno.build.os === "windows" ? text.replace(/^\/([a-z])\//i, "$1:/") : text;
  return isAbsolute(path) ? resolve(path) : cwd && resolve(cwd, path);
}

function follow(statements: readonly Statement[], scope: Scope): Call[] {
  return statements.flatMap((statement) =>
    "subshell" in statement
      ? follow(statement.subshell, copyOf(scope))
      : followWords(statement.words, scope)
  );
}

function copyOf(scope: Scope): Scope {
  return { ...scope, variables: new Map(scope.variables) };
}

function followWords(words: readonly Word[], scope: Scope): Call[] {
  const start = words.findIndex((word) => !KEYWORDS.test(spell(word)) && !assign(word, scope));
  if (start < 0) return [];
  const { program, args } = unwrap(words.slice(start).flatMap((word) => expand(word, scope, true)));
  const operands = args.filter(({ text }) => !/^-./.test(text));
  if (program === "for") scope.variables.set(args[0]?.text ?? "", args.slice(2));
  else if (program === "read") operands.forEach(({ text }) => scope.variables.delete(text));
  else if (/^(cd|pushd|popd|set-location)$/.test(program)) {
    const [to, ...more] = operands;
    scope.cwd = to && to.text !== "-" && more.length === 0 ? pathFrom(scope.cwd, to) : undefined;
  } else if (program === "eval" || /^(ba|da|z)?sh$/.test(program)) {
    const script = program === "eval"
      ? args
      : args.filter((_, index) => /^-[a-z]*c[a-z]*$/.test(args[index - 1]?.text ?? ""));
    // Starting with no variables, a command that evaluates itself comes to an end.
    return listCalls(script.map(({ text }) => text).join(" "), scope);
  }
  return [{ program, args, cwd: scope.cwd }];
}

/** Records `NAME=value`, and tells whether the word was that. */
function assign([first, ...rest]: Word, scope: Scope): boolean {
  const [, name, text] = first?.kind === "text" && /^(\w+)=(.*)$/s.exec(first.text) || [];
  if (name === undefined || text === undefined) return false;
  scope.variables.set(name, expand([{ kind: "text", text }, ...rest], scope, false));
  return true;
}

function programName(value: Value | undefined): string {
  return value?.text.replace(/^.*[\\/]|\.exe$/gi, "").toLowerCase() ?? "";
}

/** Looks through `sudo`, `xargs` and the like to the program that they run. */
function unwrap(values: readonly Value[]): Omit<Call, "cwd"> {
  const names = values.map(programName);
  const wrapped = WRAPPERS.test(names[0] ?? "") ? names.findIndex((n) => WRAPPED.test(n)) : 0;
  const at = Math.max(0, wrapped);
  const args = values.slice(at + 1);
  const fed = names.slice(0, at).some((name) => name === "xargs" || name === "find");
  if (fed) {
    args.push({
      text: `$(${values.slice(0, at).map(({ text }) => text).join(" ")})`,
      known: false,
    });
  }
  return { program: names[at] ?? "", args };
}

function expand(word: Word, scope: Scope, splits: boolean): Value[] {
  return word.reduce<Value[]>((sofar, part) => {
    const unknown = [{ text: spell([part]), known: false }];
    const values = part.kind === "text"
      ? [{ text: part.text, known: true }]
      : part.kind === "unknown"
      ? unknown
      : valuesOf(part.name, scope, splits && !part.quoted) ?? unknown;
    return sofar.flatMap((head) =>
      (sofar.length * values.length > MAX_VALUES ? unknown : values).map((tail) => ({
        text: head.text + tail.text,
        known: head.known && tail.known,
      }))
    );
  }, [{ text: "", known: true }]);
}

function valuesOf(name: string, scope: Scope, splits: boolean): Value[] | undefined {
  if (name === "PWD") return scope.cwd ? [{ text: scope.cwd, known: true }] : undefined;
  // bash splits an unquoted value at spaces and zsh does not, so it could be either.
  return scope.variables.get(name)?.map(({ text, known }) => ({
    text,
    known: known && !(splits && /\s/.test(text)),
  }));
}
