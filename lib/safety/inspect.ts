/** Gathering the facts about all of one repository's targets, with few processes, side by side. */

import { join, relative } from "node:path";
import { locateAt } from "../git/checkout.ts";
import { readConfig } from "../git/config.ts";
import { listStashes, type Stash } from "../git/history/commits.ts";
import { listFormerNames } from "../git/history/reflog.ts";
import { mayBeStashOf } from "../git/stash.ts";
import { operationUnderWay } from "../git/operation.ts";
import { nulFields, readGit } from "../git/read.ts";
import { matchingPark } from "../store/parks/lookup.ts";
import { StewardError } from "../base/errors.ts";
import { exists, readText } from "../base/files/read.ts";
import { isWithin } from "../base/files/paths.ts";
import { type Probe, probe } from "../base/probe.ts";
import {
  listModuleDirectories,
  type LocalFiles,
  type PrimaryCopy,
  readLocalFiles,
} from "../model/worktree/local_files.ts";
import { findLargeFilesOnlyHere } from "./commits/large_files.ts";
import { type ProofSources, proveRefsKept } from "./commits/prove_refs.ts";
import type { RebuildableList } from "../model/worktree/ignored/user_list.ts";
import { listDefaultTips, openRepository, type Repository } from "./commits/repository.ts";
import {
  branchOf,
  describeTip,
  findPullRequests,
  listBases,
  listRefsAtRisk,
  type RefsAtRisk,
} from "./commits/tips.ts";
import type { Nested, Target, Work } from "./work.ts";

/** What one sweep shares among its repositories. */
export interface Inspection extends ProofSources {
  rebuildable: RebuildableList | undefined;
  /** Called when the files of a worktree have been read. */
  onRead(root: string): void;
}

/** The facts about each target, in order. `within` is given for a repository inside a worktree. */
export async function inspectTargets(
  inspection: Inspection,
  repository: Repository,
  targets: readonly Target[],
  within?: PrimaryCopy,
): Promise<Probe<Work>[]> {
  const refsAtRisk = await listRefsAtRisk(repository, targets);
  const evidence = probe(() =>
    proveRefsKept(inspection, repository, {
      refs: refsAtRisk.flatMap((one) => one.ok ? [...one.value.refs] : []),
      branches: targets.flatMap(({ branches }) => branches),
      bases: new Map(refsAtRisk.flatMap((one) => one.ok ? listBases(one.value) : [])),
      survives: targets.every(({ whole }) => !whole),
      removedFolder: within?.removedFolder,
    })
  );
  const defaultTips = listDefaultTips(repository);
  const stashes = probe(async () =>
    repository.refs.has("refs/stash") ? await listStashes(repository.root) : []
  );
  return await Promise.all(targets.map((target, index) =>
    probe(async (): Promise<Work> => {
      const own = valueOf(refsAtRisk[index]);
      const primaryCopy = within ?? primaryCopyOf(repository, target);
      const contents = await inspectFiles(inspection, repository, target, own, primaryCopy);
      const { root, gitDir } = target;
      if (root !== undefined && !within) inspection.onRead(root);
      return {
        folder: root ?? repository.root,
        repositoryRoot: repository.root,
        gitDirLeft: root === undefined ? gitDir : undefined,
        remote: repository.remotes[0]?.name,
        branch: own.branch,
        head: own.head,
        defaultTips,
        contents,
        parkedAs: within ? undefined : await findPark(inspection, root, contents),
        nested: await inspectNested(inspection, target, contents, primaryCopy),
        tips: await probe(async () => {
          const known = valueOf(await evidence);
          return [...own.refs].map((ref) => describeTip(repository, known, ref, own));
        }),
        pullRequests: await evidence.then((known) =>
          known.ok ? findPullRequests(repository, known.value, target, own) : []
        ),
        largeFiles: target.whole ? await findLargeFilesOnlyHere(repository, own, primaryCopy) : [],
        stashes: ownStashes(valueOf(await stashes), target, own, repository.refs),
        operation: gitDir ? await operationUnderWay(gitDir) : undefined,
        lock: gitDir ? readText(join(gitDir, "locked"))?.trim() : undefined,
      };
    })
  ));
}

function valueOf<T>(answer: Probe<T> | undefined): T {
  if (answer?.ok) return answer.value;
  throw new StewardError(answer?.reason ?? "there was no answer");
}

function primaryCopyOf(repository: Repository, { root }: Target): PrimaryCopy | undefined {
  return root === undefined ? undefined : { root: repository.root, removedFolder: root };
}

async function findPark(
  { places, ignoreParks }: Inspection,
  root: string | undefined,
  contents: Probe<LocalFiles> | undefined,
): Promise<string | undefined> {
  if (root === undefined || !contents?.ok) return undefined;
  const { dirty, localOnly, repositories } = contents.value;
  const found = dirty.length + localOnly.length + repositories.length > 0 && locateAt(root);
  return found && found.kind === "checkout"
    ? await matchingPark(places, found.checkout, ignoreParks)
    : undefined;
}

function ownStashes(
  all: readonly Stash[],
  target: Target,
  { refs, branch, reflogs }: RefsAtRisk,
  allRefs: ReadonlyMap<string, unknown>,
): Stash[] {
  if (target.whole || all.length === 0) return [...all];
  const names = [...branch ? [branch] : [], ...target.branches]
    .flatMap((name) => [name, ...listFormerNames(reflogs.get(`refs/heads/${name}`) ?? [])]);
  const detached = [...refs].filter(([ref]) => branchOf(ref) === undefined).map(([, id]) => id);
  return all.filter((stash) =>
    stash.branch === undefined
      ? detached.includes(stash.base)
      : names.some((name) =>
        name === stash.branch ||
        (!allRefs.has(`refs/heads/${stash.branch}`) && mayBeStashOf(stash.branch, name))
      )
  );
}

async function inspectFiles(
  inspection: Inspection,
  repository: Repository,
  { root, gitDir }: Target,
  { head }: RefsAtRisk,
  primaryCopy: PrimaryCopy | undefined,
): Promise<Probe<LocalFiles> | undefined> {
  if (gitDir === undefined) return undefined;
  if (root === undefined) {
    const staged = head && exists(join(gitDir, "index"));
    return staged ? await probe(() => readStaged(gitDir, head)) : undefined;
  }
  return await probe(async () => {
    const hasOwnConfig = exists(join(gitDir, "config.worktree"));
    const config = hasOwnConfig ? await readConfig(root) : repository.config;
    const read = await readLocalFiles(root, config, inspection.rebuildable, primaryCopy);
    if (read.head !== head) throw new StewardError("its HEAD moved while it was being read");
    return read.contents;
  });
}

/** What was staged in a worktree whose folder is gone is still in its index. */
async function readStaged(gitDir: string, head: string): Promise<LocalFiles> {
  const { stdout } = await readGit(gitDir, "diff-index", {
    flags: ["--cached", "--name-only", "--diff-filter=d", "--ita-invisible-in-index", "-z"],
    names: [head],
    env: { GIT_DIR: gitDir },
  });
  return {
    dirty: nulFields(stdout),
    localOnly: [],
    copies: [],
    litter: [],
    rebuildable: [],
    repositories: [],
  };
}

async function inspectNested(
  inspection: Inspection,
  { root, gitDir }: Target,
  contents: Probe<LocalFiles> | undefined,
  primaryCopy: PrimaryCopy | undefined,
): Promise<Nested[]> {
  const paths = root && contents?.ok ? contents.value.repositories : [];
  const inner = paths.map((path) => ({ path, found: locateAt(join(root ?? "", path)) }));
  const checkedOut = inner.map(({ found }) => found.kind === "checkout" && found.checkout.gitDir);
  const putAside = (gitDir ? listModuleDirectories(gitDir) : [])
    .filter((module) => !checkedOut.includes(module))
    .map((module) => ({ path: relative(gitDir ?? "", module), found: locateAt(module) }));

  return await Promise.all([...inner, ...putAside].map(async ({ path, found }) => ({
    path,
    work: await probe(async () => {
      if (found.kind !== "checkout") throw new StewardError("its .git leads to no repository");
      const { checkout } = found;
      const removedFolder = primaryCopy?.removedFolder ?? gitDir ?? checkout.root;
      const target = {
        root: checkout.root === checkout.gitDir ? undefined : checkout.root,
        gitDir: checkout.gitDir,
        branches: [],
        whole: !checkout.linked || isWithin(removedFolder, checkout.commonDir),
      };
      const within = { root: join(primaryCopy?.root ?? removedFolder, path), removedFolder };
      const repository = await openRepository(checkout);
      return valueOf((await inspectTargets(inspection, repository, [target], within))[0]);
    }),
  })));
}
