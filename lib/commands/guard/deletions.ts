/** What a call of `rm`, `Remove-Item` or their like is told to delete. Pure. */

import { basename, matchesGlob } from "node:path";
import { type Call, splitArguments, type Value } from "./values.ts";

/** The arguments of a call that deletes. */
export interface Deletion {
  operands: Value[];
  isRecursive: boolean;
  /** Whether PowerShell's `-Filter`, `-Include` and `-Exclude` let a file be deleted. */
  selects(path: string): boolean;
}

const REMOVE_ITEM = /^(remove-item|ri|del|erase|rd|rmdir)$/;

/** Undefined for any other call, and for a dry run. */
export function readDeletion({ program, args }: Call): Deletion | undefined {
  const isRemoveItem = REMOVE_ITEM.test(program);
  if (!isRemoveItem && program !== "rm" && program !== "unlink") return undefined;
  const words = isRemoveItem ? args.map(withForwardSlashes) : args;
  const valuesOf = (option: RegExp): Value[] =>
    words.filter((_, at) => option.test(words[at - 1]?.text ?? ""));
  const included = valuesOf(/^-(filter|include)$/i);
  const excluded = valuesOf(/^-exclude$/i);
  const { flags, operands } = splitArguments(words);
  if (/(^| )-whatif( |$)/i.test(flags)) return undefined;
  return {
    operands: operands.filter((one) => !included.includes(one) && !excluded.includes(one)),
    isRecursive: /(^| )(-[a-z]*r|--r)/i.test(flags),
    selects(path) {
      const fits = ({ text }: Value): boolean =>
        matchesGlob(basename(path).toLowerCase(), text.toLowerCase());
      return (included.length === 0 || included.some(fits)) && !excluded.some(fits);
    },
  };
}

/** PowerShell takes either separator on every system. */
function withForwardSlashes({ text, shape, sources }: Value): Value {
  return { text: text.replaceAll("\\", "/"), shape: shape.replaceAll("\\", "/"), sources };
}
