/** Follows a shell command far enough to know each program's folder and arguments. Pure. */

import { parseShell, type Part, type ShellStatement, spell, type Word } from "./shell.ts";
import { type Call, concat, from, HOLE, literal, pathOf, unknown, type Value } from "./values.ts";

/** Where a command starts. */
export interface ShellContext {
  cwd: string | undefined;
  home: string;
  escape?: "\\" | "`";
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
}

const KEYWORDS = /^(if|then|elif|else|while|until|do|!|\{|export|local|readonly|declare)$/;
const WRAPPERS = /^(sudo|env|command|builtin|exec|time|timeout|nohup|nice|xargs|find|function)$/;
const WRAPPED = /^(git|rm|cd|(ba|da|z)?sh)$/;
/** Git's own options that take the next word. */
const GIT_VALUE_OPTIONS = /^(-C|-c|--git-dir|--work-tree|--namespace|--config-env)$/;
const MAX_VALUES = 1000;

/** Every call in a command line, in order. Git's come without git's own options. */
export function listCalls(source: string, shell: ShellContext): Call[] {
  const cwd = shell.cwd === undefined ? unknown("$PWD") : literal(shell.cwd);
  const calls: Call[] = [];
  followScript(source, { shell, cwd, calls, substitutions: new Map() });
  return calls;
}

/** Starting with no variables, a command that evaluates itself comes to an end. */
function followScript(source: string, scope: Omit<Scope, "variables">): void {
  const variables = new Map([["HOME", [literal(scope.shell.home)]]]);
  follow(parseShell(source, scope.shell.escape), { ...scope, variables });
}

function follow(statements: readonly ShellStatement[], scope: Scope): void {
  const { calls } = scope;
  let pipelineStart = calls.length;
  for (const statement of statements) {
    const start = calls.length;
    if ("subshell" in statement) {
      follow(statement.subshell, { ...scope, variables: new Map(scope.variables) });
      scope.substitutions.set(statement, calls.slice(start));
      continue;
    }
    if (!statement.piped) pipelineStart = start;
    const upstream = calls.slice(pipelineStart);
    // What a loop or a group writes may come from any command in it.
    const traced = upstream.length > 0 && !/^(done|fi|esac|\})$/.test(upstream[0]?.program ?? "");
    followWords(statement.words, scope, traced ? upstream : calls);
  }
}

/** `input` are the calls that may write to the command's standard input. */
function followWords(words: readonly Word[], scope: Scope, input: readonly Call[]): void {
  const start = words.findIndex((word) => !KEYWORDS.test(spell(word)) && !assign(word, scope));
  if (start < 0) return;
  const values = words.slice(start).flatMap((word) => expand(word, scope, true));
  const call = unwrap(values, scope, input);
  const { program, args } = call;
  const operands = args.filter(({ text }) => !/^-./.test(text));
  if (program === "for") scope.variables.set(args[0]?.text ?? "", args.slice(2));
  else if (program === "read") {
    for (const { text } of operands) scope.variables.set(text, [unknown(`$${text}`, input)]);
  } else if (/^(cd|pushd|popd|set-location)$/.test(program)) {
    scope.cwd = destination(operands, scope);
  } else if (program === "eval" || /^(ba|da|z)?sh$/.test(program)) {
    const script = program === "eval"
      ? args
      : args.filter((_, index) => /^-[a-z]*c[a-z]*$/.test(args[index - 1]?.text ?? ""));
    return followScript(script.map(({ text }) => text).join(" "), scope);
  }
  scope.calls.push(program === "git" ? enter(call) : call);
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
  const wrapped = WRAPPERS.test(names[0] ?? "") ? names.findIndex((n) => WRAPPED.test(n)) : 0;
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
  const fed = unknown(`\${from ${feeder.program}}`, source);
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
