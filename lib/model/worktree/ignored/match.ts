/** Finding the built-in rule that fits a path, with the evidence that the rule asks for. */

import { memoize } from "../../../base/concurrency.ts";
import { listNames, readText } from "../../../base/files/read.ts";
import { probeSync } from "../../../base/probe.ts";
import { type IgnoredRule, MANIFESTS } from "./rules.ts";

/** Patterns are compiled when first needed, since most checkouts need few. */
const compile = memoize((patterns: string): RegExp => {
  const sources = patterns.split(/\s+/).map((pattern) =>
    pattern.replaceAll(".", "\\.").replaceAll("#", "\\d").replace(
      /\*+/g,
      (stars) => stars === "*" ? "[^/]*" : ".*",
    )
  );
  return new RegExp(`/(?:${sources.join("|")})$`);
});

/** Gives the first of some rules that fits a path, which is from the root and has `/`. */
export type RuleFinder<Rule> = (path: string) => Rule | undefined;

/** A {@linkcode RuleFinder} for one checkout. It reads each folder and manifest at most once. */
export function createRuleFinder<Rule extends IgnoredRule<unknown>>(
  root: string,
  rules: readonly Rule[],
): RuleFinder<Rule> {
  const anyName = compile(rules.map(({ names }) => names).join(" "));
  const namesIn = memoize((folder: string) => listNames(root + folder));
  const find = memoize((patterns: string) =>
    memoize((folder: string) =>
      namesIn(folder).filter((name) => compile(patterns).test(`/${name}`))
    )
  );
  // A manifest that cannot be read is no evidence.
  const manifestsIn = memoize((folder: string) =>
    find(MANIFESTS)(folder).map((name) => probeSync(() => readText(`${root}${folder}/${name}`)))
      .map((text) => text.ok && text.value || "").join("\n")
  );
  const valuesIn = memoize((keys: string) =>
    memoize((folder: string) => listValues(manifestsIn(folder), keys))
  );
  const isValueOf = (keys: string, path: string): boolean =>
    [...path.matchAll(/\//g)].some(({ index }) =>
      valuesIn(keys)(path.slice(0, index)).includes(path.slice(index + 1))
    );

  return (relative) => {
    const path = `/${relative}`;
    if (!anyName.test(path)) return undefined;
    return rules.find(({ names, beside, holds, tool, setting, begins }) => {
      const match = compile(names).exec(path);
      return match !== null &&
        (!beside || find(beside)(path.slice(0, path.lastIndexOf("/"))).length > 0) &&
        (!holds || find(holds)(path).length > 0) &&
        (!tool || mentions(manifestsIn(path.slice(0, match.index)), tool)) &&
        (!setting || isValueOf(setting, path)) &&
        (!begins || begins.test(readBeginning(root + path)));
    });
  };
}

function anyOf(words: string): string {
  return words.split(/\s+/).map(RegExp.escape).join("|");
}

function mentions(text: string, words: string): boolean {
  return new RegExp(`(?<![\\w-])(?:${anyOf(words)})(?![\\w-])`).test(text);
}

/** The paths that follow any of the keys, as in `"outDir": "./lib/"` or `--out-dir=lib`. */
function listValues(text: string, keys: string): string[] {
  const assignment = new RegExp(`(?<!\\w)(?:${anyOf(keys)})["']?[ :=]+["']?([\\w./-]+)`, "g");
  const code = text.replace(/^\s*(\/\/|\/\*|#).*$/gm, "");
  return [...code.matchAll(assignment)].map(([, path = ""]) => path.replace(/^\.\/|\/$/g, ""));
}

/** The first bytes of a file, each as one character. Empty if it cannot be read. */
export function readBeginning(path: string): string {
  const bytes = new Uint8Array(512);
  const length = probeSync(() => {
    using file = Deno.openSync(path);
    return file.readSync(bytes);
  });
  return String.fromCharCode(...bytes.subarray(0, length.ok ? length.value ?? 0 : 0));
}
