/**
 * Committing a selection, and pushing.
 *
 * The commit is made from a copy of the index. So hooks see just what is committed, a left-out file
 * stays staged as it was, and a commit that fails has changed nothing. Only afterwards does the real
 * index catch up, which a rerun does as well if this process dies in between.
 *
 * A copy takes none of git's locks, and committing it on top of somebody's newer commit would
 * revert that. So HEAD is checked just before the commit, and the commit's parent just after. While
 * its hooks run, git itself refuses if HEAD moves.
 */

import { join } from "node:path";
import type { Checkout } from "../../../git/checkout.ts";
import { type GitConfig, setting } from "../../../git/config.ts";
import {
  parseRawDiff,
  RAW_DIFF,
  type RawChange,
  readCommitChanges,
} from "../../../git/history/commit_range.ts";
import { readGit } from "../../../git/read.ts";
import { currentBranch, resolveCommit } from "../../../git/refs.ts";
import { networkSettings } from "../../../git/remote/remotes.ts";
import type { PushDestination } from "../../../git/remote/upstream.ts";
import { readIndex } from "../../../git/index.ts";
import { writeGit, type WriteOptions } from "../../../git/write.ts";
import { MINUTE } from "../../../base/clock.ts";
import { StewardError } from "../../../base/errors.ts";
import { exists, lstat, unlessAbsent } from "../../../base/files/read.ts";
import { randomToken } from "../../../base/files/hash.ts";
import { splitLines } from "../../../base/text/format.ts";
import { redactSecrets } from "../../../base/text/secrets.ts";
import type { UnpushedWork } from "./unpushed_work.ts";

/** Hooks may run a whole test suite. */
const HOOK_TIMEOUT = 10 * MINUTE;
const LINES_QUOTED = 12;

/** What {@linkcode commitSelection} made. */
export interface Committed {
  /** Undefined if git found nothing to commit after all. */
  commit: string | undefined;
  /** The ref that keeps the staged versions that later edits have replaced, if there were any. */
  stagedRef: string | undefined;
}

/** An index: the checkout's own unless `env` names another. */
interface Index {
  root: string;
  env: Record<string, string>;
}

/** Commits the included changes. The copy of the index is made in the folder `scratch`. */
export async function commitSelection(
  checkout: Checkout,
  { head, branch, selection: { included, withheld } }: UnpushedWork,
  { message, scratch }: { message: string; scratch: string },
): Promise<Committed> {
  const { root, gitDir } = checkout;
  const lock = join(gitDir, "index.lock");
  if (exists(lock)) {
    throw new StewardError(`Cannot commit: another git process holds "${lock}"`, {
      fix: "Wait for it. If none is running, delete that file.",
    });
  }
  const chosen = new Set(included.map(({ path }) => path));
  const entriesBefore = await readEntries(root);
  using copy = copyIndex(root, gitDir, scratch);
  await unstage(copy, (path) => !chosen.has(path));
  const replacesStaged = included.some(({ code }) => /^[AMT][MTD]$/.test(code));
  const stagedRef = replacesStaged ? await saveIndex(copy) : undefined;

  const where = (pattern: RegExp): string[] =>
    included.filter(({ code }) => pattern.test(code)).map(({ path }) => path);
  await updateIndex(copy, ["--force-remove", "--stdin"], where(/D$/));
  await updateIndex(copy, ["--add", "--remove", "--replace", "--stdin"], where(/[^.D]$/));
  const differs = (await listStaged(copy)).length > 0;
  if (await currentBranch(checkout) !== branch || await resolveCommit(root, "HEAD") !== head) {
    throw headMoved();
  }
  if (differs) {
    const flags = ["--quiet", "--cleanup=whitespace", "--file=-"];
    await runWithHooks(root, "commit", { flags, input: message, env: copy.env }, {
      fix: "Nothing was committed. Mend what git or its hook objects to.",
    });
  }
  const tip = differs ? await readTip(root) : undefined;
  if (tip && tip.parent !== head) await undoIfOurs(copy, tip, message);

  const changedByCommit = tip
    ? await readCommitChanges(root, { tip: tip.id, beyond: head ? [head] : [] })
    : [];
  const committed = chosen.union(new Set(changedByCommit.map(({ path }) => path)))
    .difference(new Set(withheld));
  const entries = await readEntries(root);
  // What somebody has staged meanwhile stays staged.
  await unstage(
    { root, env: {} },
    (path) => committed.has(path) && entries.get(path) === entriesBefore.get(path),
  );
  await writeGit(root, "update-index", { flags: ["-q", "--refresh"], accept: [1] });
  if (tip && tip.parent !== head) {
    throw new StewardError("Cannot push: another commit was made right after this one", {
      fix: "Check with git log -p that it undoes nothing.",
    });
  }
  return { commit: tip?.id, stagedRef };
}

function headMoved(): StewardError {
  return new StewardError("Cannot commit: somebody committed or switched branch here meanwhile", {
    fix: "Their work stands, and nothing else was committed. Wait until they are done.",
  });
}

/** The commit at HEAD. */
interface Tip {
  id: string;
  tree: string;
  parent: string | undefined;
  message: string;
}

async function readTip(root: string): Promise<Tip> {
  const flags = ["--max-count=1", "--format=%H%x00%T%x00%P%x00%B", "--encoding=UTF-8"];
  const { stdout } = await readGit(root, "log", { flags });
  const [id = "", tree = "", parent, message = ""] = stdout.split("\0");
  return { id, tree, parent: parent || undefined, message };
}

/** If the tip is the commit just made, on top of somebody's, takes it off the branch and throws. */
async function undoIfOurs({ root, env }: Index, tip: Tip, message: string): Promise<void> {
  const tree = (await writeGit(root, "write-tree", { env })).stdout.trim();
  const subject = splitLines(message)[0]?.trim() ?? "";
  if (!tip.parent || tip.tree !== tree || !tip.message.includes(subject)) return;
  await writeGit(root, "update-ref", { names: ["HEAD", tip.parent, tip.id] });
  throw headMoved();
}

/** The mode and blob of each path in the checkout's own index. */
async function readEntries(root: string): Promise<Map<string, string>> {
  return new Map((await readIndex(root)).map(({ path, mode, id }) => [path, `${mode} ${id}`]));
}

function copyIndex(root: string, gitDir: string, folder: string): Index & Disposable {
  const own = join(gitDir, "index");
  const copy = join(folder, `${randomToken(12)}.index`);
  const written = lstat(own)?.mtime;
  if (written) {
    Deno.copyFileSync(own, copy);
    // Git looks twice at a file that is as new as the index, so the copy must be no newer.
    Deno.utimeSync(copy, written, written);
  }
  return {
    root,
    env: { GIT_INDEX_FILE: copy },
    [Symbol.dispose]: () => unlessAbsent(() => Deno.removeSync(copy)),
  };
}

async function listStaged({ root, env }: Index): Promise<RawChange[]> {
  const base = await resolveCommit(root, "HEAD") ??
    (await readGit(root, "hash-object", { flags: ["-t", "tree", "--stdin"], input: "" })).stdout
      .trim();
  const flags = [...RAW_DIFF, "--cached"];
  return parseRawDiff((await readGit(root, "diff-index", { flags, names: [base], env })).stdout);
}

/** Gives the chosen paths the entries that HEAD has. No file is touched. */
async function unstage(index: Index, chosen: (path: string) => boolean): Promise<void> {
  const entries = (await listStaged(index)).filter(({ path }) => chosen(path))
    .map(({ path, before }) => `${before.mode} ${before.id}\t${path}`);
  await updateIndex(index, ["--index-info"], entries);
}

async function updateIndex({ root, env }: Index, flags: string[], lines: string[]): Promise<void> {
  if (lines.length === 0) return;
  const input = `${lines.join("\0")}\0`;
  await writeGit(root, "update-index", { flags: ["-z", ...flags], input, env });
}

/** Keeps an index's content under a ref that is named after it, and that no push includes. */
async function saveIndex({ root, env }: Index): Promise<string> {
  const tree = (await writeGit(root, "write-tree", { env })).stdout.trim();
  const ref = `refs/steward/staged/${tree.slice(0, 12)}`;
  const input = "What was staged before the shutdown\n";
  const commit = (await writeGit(root, "commit-tree", { names: [tree], input })).stdout.trim();
  await writeGit(root, "update-ref", { names: [ref, commit] });
  return ref;
}

/** Starts a branch where HEAD is. The files and the index stay as they are. */
export async function moveToBranch(root: string, branch: string): Promise<void> {
  await writeGit(root, "switch", { flags: ["--no-track", `--create=${branch}`] });
}

/** Pushes a branch, whatever the settings would push, and nothing along with it. */
export async function pushBranch(
  root: string,
  config: GitConfig,
  { branch, destination, setUpstream }: {
    branch: string;
    destination: PushDestination;
    setUpstream: boolean;
  },
): Promise<void> {
  // Nobody has searched a submodule's commits, so where the settings would push them, git only checks.
  const recurses = ["push.recursesubmodules", "submodule.recurse"]
    .some((key) => !/^(no|false|off|0)$/i.test(setting(config, key) ?? "no"));
  await runWithHooks(root, "push", {
    flags: [
      "--quiet",
      "--no-follow-tags",
      `--recurse-submodules=${recurses ? "check" : "no"}`,
      ...setUpstream ? ["--set-upstream"] : [],
    ],
    names: [destination.name, `refs/heads/${branch}:refs/heads/${destination.branch}`],
    network: true,
    ...networkSettings(config),
  }, { fix: "The commits are safe here. Mend the cause, or add --no-push to go on without." });
}

/** A hook's reason comes at the end of its output, which an ordinary failure would not quote. */
async function runWithHooks(
  root: string,
  call: string,
  options: WriteOptions,
  { fix }: { fix: string },
): Promise<void> {
  const { code, stderr } = await writeGit(root, call, {
    ...options,
    accept: "any",
    timeout: HOOK_TIMEOUT,
  });
  if (code === 0) return;
  const said = splitLines(redactSecrets(stderr))
    .filter((line) => line.trim() && !line.startsWith("hint:"))
    .slice(-LINES_QUOTED).map((line) => line.trimEnd().slice(0, 300));
  throw new StewardError([`git ${call} failed`, ...said].join("\n"), { fix });
}
