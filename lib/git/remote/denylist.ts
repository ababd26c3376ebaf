/** The lines of the list of third-party repositories: what each matches, and which cannot. */

import { exists } from "../../base/files/read.ts";
import { realPathOrSame } from "../../base/files/paths.ts";
import { probeSync } from "../../base/probe.ts";
import type { Remote } from "./remotes.ts";

/** One line of the denylist. */
export interface DenylistEntry {
  line: string;
  /** Tested against the results of {@linkcode listSpellings}. */
  pattern: RegExp;
  /** Why it can match nothing, and what to write instead. */
  flaw: string | undefined;
}

const HOME = /^(~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=[\\/]|$)/i;

const WILDCARDS = new Map([["**/", "(.*/)?"], ["**", ".*"], ["*", "[^/]*"], ["?", "[^/]"]]);

const FLAWS: [RegExp, string][] = [
  [/^\.\.?\//, "it is a relative path. Begin it with ~ or write it in full"],
  [/^!/, "the list has no exceptions. Remove it"],
  [/^["']|^[-*] /, "quotes and bullets count as part of the name. Remove them"],
  [/^\$|^%\w+%/, "variables are not expanded. Write the path in full"],
  [/^\^|\$$|[|[{]/, "the only wildcards are * and ?. Give each name a line"],
  [/^[\w./:@*-]+([,;] *[\w./:@*-]*)+$/, "it reads as one name. Give each name a line"],
  [/github\.com\/[^/]+\/[^/]+\/./, "it names a page. End it at the repository's name"],
];

function comparable(text: string): string {
  return text.normalize("NFC").toLowerCase().replaceAll("\\", "/");
}

/** A line matches as any part of a URL or path. With `~` or a wildcard, it matches whole names. */
export function parseDenylistLine(written: string, home: string): DenylistEntry {
  const line = comparable(written);
  const expanded = written.replace(HOME, () => home).replaceAll("\\", "/");
  const isBelowHome = HOME.test(written);
  const hasWildcard = /[*?]/.test(line);
  const isPath = /^([a-z]:)?\//i.test(expanded);
  const wholeNames = [
    ...isBelowHome || hasWildcard ? [expanded] : [],
    // Repositories are known by their real paths.
    ...isPath && /[^/]/.test(expanded) ? [realPathOrSame(expanded)] : [],
  ];
  const pattern = new RegExp([RegExp.escape(line), ...wholeNames.map(wholeNamesPattern)].join("|"));
  const found = isBelowHome && !hasWildcard ? probeSync(() => exists(expanded)) : undefined;
  const flaw = found?.ok && !found.value
    ? "there is no such folder. Mend it, or remove it"
    : FLAWS.find(([shape]) => !isPath && shape.test(line))?.[1];
  return { line, pattern, flaw };
}

function wholeNamesPattern(glob: string): string {
  const body = comparable(glob).replace(/^\/+|\/+$/g, "")
    .replace(/\*\*\/?|[*?]|[^*?]+/g, (piece) => WILDCARDS.get(piece) ?? RegExp.escape(piece));
  return `(^|[/:@])${body}/`;
}

/** Each way in which a line may name a repository. All end in a slash, which a line may have too. */
export function listSpellings(remotes: readonly Remote[], paths: readonly string[]): string[] {
  const urls = remotes.flatMap(({ url, hosted }) => {
    if (!hosted) return [url];
    const { host, owner, name } = hosted;
    return [url, `https://${host}/${owner}/${name}.git`, `git@${host}:${owner}/${name}.git`];
  });
  return [...urls, ...urls.map((url) => url.replace(/\.git\/?$/, "")), ...paths]
    .map((text) => `${comparable(text)}/`);
}
