/** Which paths a call of `find` acts on. A test that is not understood may go either way. */

import { basename, join, matchesGlob, relative, sep } from "node:path";
import { listNames, lstat } from "../../base/files/read.ts";
import { HOLE, literal, type Value } from "./values.ts";

/** A path that `find` comes to, and what the expression has done with it. */
interface Visit {
  path: string;
  /** As `find` prints it. */
  printed: string;
  isActedOn?: boolean;
  isPruned?: boolean;
}

/** Undefined stands for "maybe". */
type Test = (visit: Visit) => boolean | undefined;

const ACTION = /^-(delete|print0?|exec(dir)?)$/;
const ALWAYS_TRUE = /^-(depth|xdev|mount|a|and)$/;
const SIZE_UNITS: Record<string, number> = { c: 1, "": 512, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

/** The folders that `find` starts from, and its expression. */
export function splitFind(args: readonly Value[]): { starts: Value[]; expression: Value[] } {
  const rest = args.filter(({ text }) => !/^-[HLPE]$/.test(text));
  const end = rest.findIndex(({ text }) => /^(-[a-z]{2,}|[(!])$/.test(text));
  const starts = end < 0 ? rest : rest.slice(0, end);
  return {
    starts: starts.length > 0 ? starts : [literal(".")],
    expression: rest.slice(starts.length),
  };
}

/**
 * Whether `find` may act on a path at or below its starting point. With `orAbove`, acting on a
 * folder along the way counts too.
 */
export function mayActOn(
  expression: readonly Value[],
  start: Pick<Visit, "path" | "printed">,
  target: string,
  orAbove: boolean,
): boolean {
  const names = relative(start.path, target).split(sep).filter(Boolean);
  const words = expression.map(({ shape }) => shape);
  const depthOf = (option: string): number =>
    words.includes(option) ? Number(words[words.indexOf(option) + 1]) : NaN;
  const hasAction = words.some((word) => ACTION.test(word));
  const test = parseAlternatives(hasAction ? [...words] : ["(", ...words, ")", "-print"]);
  for (let depth = 0; depth <= names.length && !(depth > depthOf("-maxdepth")); depth++) {
    if (depth < depthOf("-mindepth")) continue;
    const way = names.slice(0, depth);
    const printed = [start.printed.replace(/\/$/, ""), ...way].join("/");
    const visit: Visit = { path: join(start.path, ...way), printed };
    test(visit);
    if (visit.isActedOn && (orAbove || depth === names.length)) return true;
    if (visit.isPruned) break;
  }
  return false;
}

/** Each parser takes the words that it has read off the list. */
function parseAlternatives(words: string[]): Test {
  const all: Test[] = [];
  while (words.length > 0 && !/^(-or?|\))$/.test(words[0] ?? "")) all.push(parseTest(words));
  const other = /^-or?$/.test(words.shift() ?? "") ? parseAlternatives(words) : () => false;
  return (visit) => {
    let result: boolean | undefined = true;
    for (const test of all) {
      const one = test(visit);
      if (one === false) return other(visit);
      result &&= one;
    }
    return result ?? (other(visit) || undefined);
  };
}

function parseTest(words: string[]): Test {
  const word = words.shift() ?? "";
  if (word === "(") return parseAlternatives(words);
  if (word === "!" || word === "-not") {
    const test = parseTest(words);
    return (visit) => {
      const result = test(visit);
      return result === undefined ? undefined : !result;
    };
  }
  if (ALWAYS_TRUE.test(word)) return () => true;
  if (word === "-prune") return (visit) => visit.isPruned = true;
  if (ACTION.test(word)) return (visit) => visit.isActedOn = true;
  if (word === "-empty") {
    return ({ path }) => (lstat(path)?.isFile ? lstat(path)?.size : listNames(path).length) === 0;
  }
  const takesValue = /^-(size|[acm](time|min))$/.test(word) || !/^[-()!]/.test(words[0] ?? "-");
  const value = takesValue ? words.shift() ?? "" : "";
  return value.includes(HOLE) ? () => undefined : testWith(word, value);
}

function testWith(word: string, value: string): Test {
  const fold = (text: string): string => word.startsWith("-i") ? text.toLowerCase() : text;
  // To `find`, neither a slash nor a leading dot is special.
  const flatten = (text: string): string => `_${fold(text).replaceAll("/", "\u0001")}`;
  const fits = (text: string): boolean => matchesGlob(flatten(text), flatten(value));
  const [, sign, digits, unit = ""] = /^([-+]?)(\d+)([ckMG]?)$/.exec(value) ?? [];
  const compare = (amount: number): boolean | undefined => {
    if (digits === undefined) return undefined;
    const bound = Number(digits);
    return sign === "+" ? amount > bound : sign === "-" ? amount < bound : amount === bound;
  };
  const minutesOld = (path: string): number =>
    (Date.now() - (lstat(path)?.mtime?.getTime() ?? 0)) / 60_000;
  switch (word) {
    case "-name":
    case "-iname":
      return ({ printed }) => fits(basename(printed));
    case "-path":
    case "-ipath":
      return ({ printed }) => fits(printed);
    case "-type":
      return ({ path }) =>
        value.includes(lstat(path)?.isDirectory ? "d" : lstat(path)?.isSymlink ? "l" : "f");
    case "-size":
      return ({ path }) => compare(Math.ceil((lstat(path)?.size ?? 0) / (SIZE_UNITS[unit] ?? 1)));
    case "-mmin":
      return ({ path }) => compare(Math.ceil(minutesOld(path)));
    case "-mtime":
      return ({ path }) => compare(Math.floor(minutesOld(path) / (24 * 60)));
    case "-maxdepth":
    case "-mindepth":
      return () => true;
    default:
      return () => undefined;
  }
}
