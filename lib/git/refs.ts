import { readText } from "../base/files/read.ts";
import { join } from "../base/files/quick_path.ts";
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

/** The newest commits that two commits share: none, if their histories are unrelated. */
export async function findMergeBases(root: string, a: string, b: string): Promise<string[]> {
  const options = { flags: ["--all"], names: [a, b], accept: [1] };
  return outputLines((await readGit(root, "merge-base", options)).stdout);
}

/** What the file HEAD holds when the refs are kept in some other way, as in a reftable. */
const HEAD_PLACEHOLDER = "ref: refs/heads/.invalid";

function readHeadFile(gitDir: string): string {
  return readText(join(gitDir, "HEAD"))?.trim() ?? "";
}

/** Whether each ref is a file, so that a look at the file can spare a process. */
export function keepsRefsInFiles(gitDir: string): boolean {
  return readHeadFile(gitDir) !== HEAD_PLACEHOLDER;
}

/** Where HEAD is: on a branch, which may be unborn, or detached. With neither, it is damaged. */
export interface Head {
  branch?: string;
  detachedAt?: string;
}

/** Reads a checkout's HEAD. Starts no process where refs are files, since every hook asks. */
export async function readHead(gitDir: string): Promise<Head> {
  const text = readHeadFile(gitDir);
  if (text !== HEAD_PLACEHOLDER) {
    if (/^[0-9a-f]{40,64}$/.test(text)) return { detachedAt: text };
    return { branch: /^ref:\s*refs\/heads\/(.+)$/.exec(text)?.[1] };
  }
  const branch = (await readGit(gitDir, "branch --show-current")).stdout.trim();
  return branch ? { branch } : { detachedAt: await resolveCommit(gitDir, "HEAD") };
}

/** The branch that is checked out, or undefined on a detached HEAD. */
export async function currentBranch({ gitDir }: Checkout): Promise<string | undefined> {
  return (await readHead(gitDir)).branch;
}
