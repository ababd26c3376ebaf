import { nulFields, readGit } from "./read.ts";

/** A repository's settings. Section and variable names are in lower case; the last value wins. */
export type GitConfig = ReadonlyMap<string, readonly string[]>;

/** Reads every setting that applies in `root`. */
export async function readConfig(root: string): Promise<GitConfig> {
  return parseConfig((await readGit(root, "config --list", { flags: ["-z"] })).stdout);
}

/** Parses `git config --list -z`. */
export function parseConfig(output: string): GitConfig {
  const config = new Map<string, string[]>();
  for (const field of nulFields(output)) {
    const end = field.indexOf("\n");
    const key = end < 0 ? field : field.slice(0, end);
    config.set(key, [...config.get(key) ?? [], end < 0 ? "true" : field.slice(end + 1)]);
  }
  return config;
}

/** The value in force for a key. */
export function setting(config: GitConfig, key: string): string | undefined {
  return config.get(key)?.at(-1);
}

/** The names between a section and a variable: `origin` for `remote.origin.url`. */
export function subsections(config: GitConfig, section: string): string[] {
  const names = [...config.keys()]
    .filter((key) => key.startsWith(`${section}.`))
    .map((key) => key.slice(section.length + 1, key.lastIndexOf(".")));
  return [...new Set(names)].filter(Boolean);
}

/** Whether the repository may lack objects that it would fetch when they are needed. */
export function isPartialClone(config: GitConfig): boolean {
  return config.keys().some((key) => /^extensions\.partialclone$|^remote\..+\.promisor$/.test(key));
}

/**
 * Settings that switch off every content filter. Git runs these to compare a file with the index,
 * and they can do anything: git-lfs, for one, writes into the repository.
 */
export function withoutFilters(config: GitConfig): Record<string, string> {
  return Object.fromEntries(
    subsections(config, "filter").flatMap((name) => [
      [`filter.${name}.clean`, ""],
      [`filter.${name}.process`, ""],
      [`filter.${name}.required`, "false"],
    ]),
  );
}
