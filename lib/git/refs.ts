import { readText } from "../system/files.ts";
import { join } from "../system/quick_path.ts";
import type { Checkout } from "./checkout.ts";
import { type GitConfig, setting } from "./config.ts";
import { outputLines, readGit } from "./read.ts";

/** A ref: the object that it names and, if it is symbolic, the ref that it points to. */
export interface Ref {
  id: string;
  target: string | undefined;
}

/** Refs by full name. */
export type Refs = ReadonlyMap<string, Ref>;

/** Lists the refs under the prefixes, or all of them. */
export async function readRefs(root: string, prefixes: readonly string[] = []): Promise<Refs> {
  const { stdout } = await readGit(root, "for-each-ref", {
    flags: ["--format=%(objectname) %(refname) %(symref)"],
    names: prefixes,
  });
  return new Map(
    outputLines(stdout).map((line) => {
      const [id = "", name = "", target] = line.split(" ");
      return [name, { id, target: target || undefined }];
    }),
  );
}

/**
 * The default branch as git last heard it from `remote`, or the local one if there is no remote.
 * Where git was never told, it is the first usual name that exists.
 */
export function findDefaultBranch(
  refs: Refs,
  config: GitConfig,
  remote: string | undefined,
): string | undefined {
  const prefix = remote === undefined ? "refs/heads/" : `refs/remotes/${remote}/`;
  const told = refs.get(`${prefix}HEAD`)?.target;
  if (told?.startsWith(prefix)) return told.slice(prefix.length);
  return [setting(config, "init.defaultbranch"), "main", "master", "trunk"]
    .find((name) => name !== undefined && refs.has(prefix + name));
}

/** The commit that a revision names, or undefined if there is none, as on an unborn branch. */
export async function resolveCommit(root: string, revision: string): Promise<string | undefined> {
  const { stdout } = await readGit(root, "rev-parse", {
    flags: ["--verify", "--quiet"],
    names: [`${revision}^{commit}`],
    accept: [1],
  });
  return stdout.trim() || undefined;
}

/** Whether `ancestor` is `commit` or comes before it. Both must exist. */
export async function isAncestor(root: string, ancestor: string, commit: string): Promise<boolean> {
  const { code } = await readGit(root, "merge-base", {
    flags: ["--is-ancestor"],
    names: [ancestor, commit],
    accept: [1],
  });
  return code === 0;
}

/** The branch that is checked out, or undefined on a detached HEAD. Usually starts no process. */
export async function currentBranch(checkout: Checkout): Promise<string | undefined> {
  const head = readText(join(checkout.gitDir, "HEAD"))?.trim() ?? "";
  // A reftable repository keeps only a placeholder in the file.
  const name = head !== "ref: refs/heads/.invalid" ? head.replace(/^ref:\s*/, "") : (
    await readGit(checkout.root, "rev-parse", { flags: ["--symbolic-full-name"], names: ["HEAD"] })
  ).stdout.trim();
  return name.startsWith("refs/heads/") ? name.slice("refs/heads/".length) : undefined;
}
