/** What is known of a command's arguments before it runs. Pure. */

import { isAbsolute, resolve } from "node:path";
import { nativePath } from "../../base/files/paths.ts";

/** Stands for text that only a run can tell. No argument can hold it. */
export const HOLE = "\0";

/** An argument. */
export interface Value {
  /** With whatever is unknown left as it was written. */
  text: string;
  /** With a {@linkcode HOLE} for whatever is unknown. */
  shape: string;
  /** The groups of calls that may fill the holes. */
  sources: readonly (readonly Call[])[];
}

/** A program that the command runs. A loop's variable gives an argument for each of its values. */
export interface Call {
  /** In lower case, with no folder or `.exe`. */
  program: string;
  args: Value[];
  cwd: Value;
  /** Its here-document or here-string. */
  stdin?: Value[];
}

export function literal(text: string): Value {
  return { text, shape: text, sources: [] };
}

export function unknown(text: string, ...sources: (readonly Call[])[]): Value {
  return { text, shape: HOLE, sources };
}

export function concat(...values: Value[]): Value {
  return {
    text: values.map(({ text }) => text).join(""),
    shape: values.map(({ shape }) => shape).join(""),
    sources: [...new Set(values.flatMap(({ sources }) => sources))],
  };
}

/** The absolute path that a value is, if that can be told. */
export function pathOf({ shape }: Value): string | undefined {
  return shape.includes(HOLE) ? undefined : resolve(shape);
}

/** An argument as a path from a folder. One that begins with a hole is taken as relative. */
export function from(cwd: Value, value: Value): Value {
  const shape = nativePath(value.shape);
  return isAbsolute(shape) ? { ...value, shape } : concat(cwd, literal("/"), value);
}

/** A call's flags, joined by spaces, and its other arguments. */
export function splitArguments(args: readonly Value[]): { flags: string; operands: Value[] } {
  const end = args.findIndex(({ text }) => text === "--");
  const isFlag = ({ text }: Value, index: number): boolean =>
    text.startsWith("-") && (end < 0 || index <= end);
  return {
    flags: args.filter(isFlag).map(({ text }) => text).join(" "),
    operands: args.filter((value, index) => value.text !== "" && !isFlag(value, index)),
  };
}
