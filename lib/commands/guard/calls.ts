/** Follows a shell command far enough to know each program's folder and arguments. Pure. */

import { StewardError } from "../../base/errors.ts";
import { parseShell, type Part, type ShellStatement, spell, type Word } from "./shell.ts";
import { type Call, concat, from, HOLE, literal, pathOf, unknown, type Value } from "./values.ts";

/** Where a command starts. */
export interface ShellContext {
  cwd: string | undefined;
  home: string;
  /** The top folder of the checkout that a folder is in. */
  topOf?(folder: string): string | undefined;
}

interface Scope {
  shell: ShellContext;
  cwd: Value;
  variables: Map<string, Value[]>;
  /** Every call so far. In the end it is the source of what cannot be traced more closely. */
  calls: Call[];
  substitutions: Map<ShellStatement, Call[]>;
  /** The calls that write to standard input, in a pipeline. */
  piped?: readonly Call[];
  /** How many shells and `eval`s this is inside. */
  depth: number;
}

const DECLARATIONS = /^(export|local|readonly|declare)$/;
const SHELLS = /^(ba|da|z)?sh$/;
const WRAPPERS = /^(sudo|env|command|builtin|exec|time|timeout|nohup|nice|xargs|find)$/;
const WRAPPED = /^(git|rm|cd|(ba|da|z)?sh)$/;
/** Git's own options that take the next word. */
const GIT_VALUE_OPTIONS = /^(-C|-c|--git-dir|--work-tree|--namespace|--config-env)$/;
const MAX_VALUES = 1000;
const MAX_DEPTH = 5;

/** Every call in a command line, in order. Git's come without git's own options. */
export function listCalls(source: string, shell: ShellContext): Call[] {
  const cwd = shell.cwd === undefined ? unknown("$PWD") : literal(shell.cwd);
  const calls: Call[] = [];
  const variables = new Map([["HOME", [literal(shell.home)]]]);
  follow(parseShell(source), { shell, cwd, variables, calls, substitutions: new Map(), depth: 0 });
  return calls;
}

function follow(statements: readonly ShellStatement[], scope: Scope): void {
  const { calls, piped } = scope;
  for (const statement of statements) {
    const start = calls.length;
    if ("subshell" in statement) {
      follow(statement.subshell, { ...scope, variables: new Map(scope.variables) });
      scope.substitutions.set(statement, calls.slice(start));
    } else if ("pipeline" in statement) {
      for (const stage of statement.pipeline) {
        follow(stage, scope);
        scope.piped = [...piped ?? [], ...calls.slice(start)];
      }
      scope.piped = piped;
    } else followCommand(statement.words, statement.stdin, scope);
  }
}

function followCommand(words: readonly Word[], stdin: Word | undefined, scope: Scope): void {
  const start = words.findIndex((word) => !DECLARATIONS.test(spell(word)) && !assign(word, scope));
  if (start < 0) return;
  const input = scope.piped ?? scope.calls;
  const values = words.slice(start).flatMap((word) => expand(word, scope, true));
  const call = { ...unwrap(values, scope, input), stdin: stdin && expand(stdin, scope, false) };
  const { program, args } = call;
  const operands = args.filter(({ text }) => !/^-./.test(text));
  if (program === "for") scope.variables.set(args[0]?.text ?? "", args.slice(1));
  else if (program === "read") {
    for (const { text } of operands) scope.variables.set(text, [unknown(`$${text}`, input)]);
  } else if (/^(cd|pushd|popd|set-location)$/.test(program)) {
    scope.cwd = destination(operands, scope);
  } else if (program === "eval" || program === "trap" || SHELLS.test(program)) {
    if (scope.depth === MAX_DEPTH) {
      throw new StewardError("Cannot read the command: it nests too many shells");
    }
    const inner = { ...scope, depth: scope.depth + 1 };
    const scripts = scriptsOf(call, scope.piped ?? []);
    return follow(scripts.map((script) => ({ subshell: parseShell(script) })), inner);
  }
  scope.calls.push(program === "git" ? enter(call) : call);
}

/** The scripts that `eval`, `trap` or a shell is given, as arguments or on standard input. */
function scriptsOf({ program, args, stdin }: Call, piped: readonly Call[]): string[] {
  const words = args.map(({ text }) => text);
  const operands = args.filter(({ text }, at) =>
    !/^[-+]/.test(text) && !/^[-+][a-z]*o$/i.test(words[at - 1] ?? "")
  );
  const hasFlag = (letter: string): boolean =>
    words.some((word) => /^-[a-z]+$/.test(word) && word.includes(letter));
  if (program === "eval" || program === "trap" || hasFlag("c")) {
    const script = program === "eval" ? args : operands.slice(0, 1);
    const substituted = script.filter(({ shape }) => shape === HOLE)
      .flatMap(({ sources }) => sources.flatMap((calls) => calls.length === 1 ? calls : []));
    return [script.map(({ text }) => text).join(" "), ...substituted.flatMap(textPrinted)];
  }
  if (operands.length > 0 && !hasFlag("s")) return [];
  return stdin?.map(({ text }) => text) ?? piped.flatMap(textPrinted);
}

/** What a call prints, where that stands in the command itself. */
function textPrinted({ program, args, stdin = [] }: Call): string[] {
  if (program === "cat") return stdin.map(({ text }) => text);
  const words = args.map(({ text }) => text.replaceAll("\\n", "\n"));
  if (program === "echo") return [words.join(" ").replace(/^-[neE]+ /, "")];
  return program === "printf" ? words : [];
}

/** Where `cd` leads. With a pattern or a loop's variable, that is any of several folders. */
function destination(operands: Value[], { cwd, calls }: Scope): Value {
  const [to, ...more] = operands;
  if (!to || to.text === "-") return unknown("$PWD", calls);
  if (more.length === 0 && !/[*?]/.test(to.shape)) return from(cwd, to);
  return unknown("$PWD", [{ program: "echo", args: operands, cwd }]);
}

/** A git call less git's own options, in the folder that they name. */
function enter(call: Call): Call {
  const args = [...call.args];
  let { cwd } = call;
  while (args[0]?.text.startsWith("-")) {
    const option = args.shift()?.text ?? "";
    const value = GIT_VALUE_OPTIONS.test(option) ? args.shift() : undefined;
    if (option === "-C" && value) cwd = from(cwd, value);
    else if (option.startsWith("--git-dir")) cwd = unknown(option);
  }
  return { ...call, args, cwd };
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
function unwrap(values: readonly Value[], { cwd, calls }: Scope, input: readonly Call[]): Call {
  const names = values.map(programName);
  const wrapped = !WRAPPERS.test(names[0] ?? "")
    ? 0
    : names.includes("-delete")
    ? names.indexOf("find")
    : names.findIndex((name) => WRAPPED.test(name));
  const at = Math.max(0, wrapped);
  const call = { program: names[at] ?? "", args: values.slice(at + 1), cwd };
  const feederAt = names.slice(0, at).findIndex((name) => name === "xargs" || name === "find");
  const program = names[feederAt];
  if (program === undefined) return call;
  const feeder = { program, args: values.slice(feederAt + 1, at), cwd };
  calls.push(feeder);
  return { ...call, args: feed(call.args, feeder, program === "find" ? [feeder] : input) };
}

/** The arguments with what `xargs` or `find` adds: in place of its mark, or else at the end. */
function feed(args: readonly Value[], feeder: Call, source: readonly Call[]): Value[] {
  const fed = unknown(`\${from_${feeder.program}}`, source);
  const mark = /(?:^| )-[IJ] ?(\S+)/.exec(feeder.args.map(({ text }) => text).join(" "))?.[1] ??
    "{}";
  if (!args.some(({ shape }) => shape.includes(mark))) return [...args, fed];
  return args.filter(({ text }) => text !== "+" && text !== ";").map((arg) =>
    arg.shape.includes(mark)
      ? {
        text: arg.text.replaceAll(mark, () => fed.text),
        shape: arg.shape.replaceAll(mark, HOLE),
        sources: [...arg.sources, source],
      }
      : arg
  );
}

function expand(word: Word, scope: Scope, splits: boolean): Value[] {
  return word.reduce((sofar, part) => {
    const all = valuesOf(part, scope, splits);
    const values = sofar.length * all.length > MAX_VALUES
      ? [unknown(spell([part]), scope.calls)]
      : all;
    return sofar.flatMap((head) => values.map((tail) => concat(head, tail)));
  }, [literal("")]);
}

function valuesOf(part: Part, scope: Scope, splits: boolean): Value[] {
  if (part.kind === "text") return [literal(part.text)];
  if (part.kind === "unknown") {
    const calls = part.runs && scope.substitutions.get(part.runs);
    return [
      calls && folderPrinted(calls, scope.shell) || unknown(part.source, calls ?? scope.calls),
    ];
  }
  if (part.name === "PWD") return [scope.cwd];
  // bash splits an unquoted value at spaces and zsh does not, so it could be either.
  return scope.variables.get(part.name)?.map((value) =>
    splits && !part.quoted && /\s/.test(value.shape) ? unknown(value.text, scope.calls) : value
  ) ?? [unknown(spell([part]))];
}

/** What `$(pwd)` or `$(git rev-parse --show-toplevel)` gives. */
function folderPrinted(
  [call, ...more]: readonly Call[],
  { topOf }: ShellContext,
): Value | undefined {
  if (!call || more.length > 0) return undefined;
  if (call.program === "pwd") return call.cwd;
  const line = [call.program, ...call.args.map(({ text }) => text)].join(" ");
  const folder = line === "git rev-parse --show-toplevel" && pathOf(call.cwd);
  const top = folder && topOf?.(folder);
  return top ? literal(top) : undefined;
}
