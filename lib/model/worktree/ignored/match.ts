/** Finding the built-in rule that fits a path. */

import { memoize } from "../../../base/concurrency.ts";
import { listNames } from "../../../base/files/read.ts";
import type { IgnoredRule } from "./rules.ts";

/** Patterns are compiled when first needed, since most checkouts need few. */
const compile = memoize((patterns: string): RegExp => {
  const sources = patterns.split(" ").map((pattern) =>
    pattern.replaceAll(".", "\\.").replaceAll("#", "\\d").replace(
      /\*+/g,
      (stars) => stars === "*" ? "[^/]*" : ".*",
    )
  );
  return new RegExp(`/(?:${sources.join("|")})$`);
});

/** Gives the first of some rules that fits a path, which is from the root and has `/`. */
export type RuleFinder<Rule> = (path: string) => Rule | undefined;

/** A {@linkcode RuleFinder} for one checkout. It lists each folder at most once for each pattern. */
export function createRuleFinder<Rule extends IgnoredRule<unknown>>(
  root: string,
  rules: readonly Rule[],
): RuleFinder<Rule> {
  const anyName = compile(rules.map(({ names }) => names).join(" "));
  const isIn = memoize((patterns: string) =>
    memoize((folder: string) =>
      listNames(root + folder).some((name) => compile(patterns).test(`/${name}`))
    )
  );
  return (relative) => {
    const path = `/${relative}`;
    if (!anyName.test(path)) return undefined;
    return rules.find(({ names, beside, holds }) =>
      compile(names).test(path) &&
      (!beside || isIn(beside)(path.slice(0, path.lastIndexOf("/")))) &&
      (!holds || isIn(holds)(path))
    );
  };
}
