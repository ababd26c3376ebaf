/** What the sweep needs to know of a repository, read once however many sessions it has. */

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { FORGE } from "../../adapters/forges/forge.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import { type GitConfig, readConfig } from "../../git/config.ts";
import { findCommits } from "../../git/history/commits.ts";
import { findDefaultBranch, findMergeBases, readRefs, type Refs } from "../../git/refs.ts";
import {
  listPushRemotes,
  listRemotes,
  readRemoteRefs,
  type Remote,
} from "../../git/remote/remotes.ts";
import { isLocalUrl } from "../../git/remote/url.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { StewardError } from "../../base/errors.ts";
import { isWithin, realPath } from "../../base/files/paths.ts";
import { type Probe, probe } from "../../base/probe.ts";

/** A repository as it is on this machine. */
export interface Repository {
  /** Where git is asked about it. */
  root: string;
  commonDir: string;
  config: GitConfig;
  refs: Refs;
  remotes: Remote[];
  /** Its own default branch, which is all that a repository with no remote has. */
  localDefault: { branch: string; tip: string } | undefined;
}

/** A remote as it is now. */
export interface RemoteView {
  name: string;
  /** As gh names it, if it is on GitHub. */
  forgeName: string | undefined;
  refs: Probe<ReadonlyMap<string, string>>;
  defaultBranch: DefaultBranch | undefined;
}

/** A remote's default branch. */
export interface DefaultBranch {
  name: string;
  lastFetched: string;
  /** If it is now on a commit that was never fetched: what of `lastFetched` it is shown to have. */
  stillHas?: Probe<string[]>;
}

/** Reads a repository's settings and refs. */
export async function openRepository({ commonDir, primary }: RepositoryPaths): Promise<Repository> {
  const [config, refs] = await Promise.all([readConfig(primary), readRefs(primary)]);
  const branch = findDefaultBranch(refs, config, undefined);
  const tip = refs.get(`refs/heads/${branch}`)?.id;
  const localDefault = branch && tip ? { branch, tip } : undefined;
  return { root: primary, commonDir, config, refs, remotes: listRemotes(config), localDefault };
}

/** The tips of the default branch: each remote's as last fetched, and then the repository's own. */
export function listDefaultTips({ refs, config, remotes, localDefault }: Repository): string[] {
  const fetched = remotes.flatMap(({ name }) =>
    refs.get(`refs/remotes/${name}/${findDefaultBranch(refs, config, name)}`)?.id ?? []
  );
  return [...new Set([...fetched, ...localDefault ? [localDefault.tip] : []])];
}

/** Asks each remote once, though many repositories have it, as the submodules of worktrees do. */
export class RemoteCache {
  readonly #answers = new Map<string, Promise<RemoteView["refs"]>>();
  readonly #mergeBases = new Map<string, Promise<Probe<string[]>>>();
  readonly #offline: boolean;
  /** The remotes that could not be asked, and why. */
  readonly failures: { root: string; remote: string; reason: string }[] = [];

  constructor(offline: boolean) {
    this.#offline = offline;
  }

  /** The remotes that are a copy apart from the repository, and from `removedFolder`. */
  view(repository: Repository, removedFolder?: string): Promise<RemoteView[]> {
    const { refs, config } = repository;
    const apart = [...repository.remotes, ...listPushRemotes(config)].filter((remote) =>
      isApart(repository, remote, removedFolder)
    );
    return Promise.all(apart.map(async (remote) => {
      const name = findDefaultBranch(refs, config, remote.name);
      const lastFetched = refs.get(`refs/remotes/${remote.name}/${name}`)?.id;
      const forgeName = FORGE.repositoryName(remote.hosted);
      const asked = await this.#ask(repository, remote);
      const view = { name: remote.name, forgeName, refs: asked, defaultBranch: undefined };
      if (!name || !lastFetched) return view;
      const current = asked.ok ? asked.value.get(`refs/heads/${name}`) : undefined;
      const isUnfetched = current !== undefined && current !== lastFetched &&
        !(await findCommits(repository.root, [current])).has(current);
      const stillHas = isUnfetched
        ? await this.#compare(repository.root, remote, lastFetched, current)
        : undefined;
      return { ...view, defaultBranch: { name, lastFetched, stillHas } };
    }));
  }

  /** Git's protocol cannot compare without a fetch, but a remote on this machine and GitHub can. */
  #compare(root: string, remote: Remote, a: string, b: string): Promise<Probe<string[]>> {
    const key = `${a} ${b}`;
    const answer = this.#mergeBases.get(key) ?? probe(async () => {
      const path = localPathOf(root, remote);
      if (path !== undefined) return await findMergeBases(path, a, b);
      const forgeName = FORGE.repositoryName(remote.hosted);
      if (forgeName !== undefined) return [await FORGE.mergeBase(forgeName, a, b)];
      throw new StewardError("its host cannot be asked to compare commits");
    });
    this.#mergeBases.set(key, answer);
    return answer;
  }

  #ask({ root, config }: Repository, remote: Remote): Promise<RemoteView["refs"]> {
    if (this.#offline) return Promise.resolve({ ok: false, reason: "the sweep is offline" });
    const key = localPathOf(root, remote) ?? remote.effectiveUrl;
    const answer = this.#answers.get(key) ??
      probe(() => readRemoteRefs(root, config, remote.name)).then((refs) => {
        if (!refs.ok) this.failures.push({ root, remote: remote.name, reason: refs.reason });
        return refs;
      });
    this.#answers.set(key, answer);
    return answer;
  }
}

/** The folder that a remote is, if it is on this machine. */
export function localPathOf(root: string, { effectiveUrl: url }: Remote): string | undefined {
  if (!isLocalUrl(url)) return undefined;
  return resolve(root, /^file:\/\/\//i.test(url) ? fileURLToPath(url) : url);
}

/** A remote that is the repository itself, or lies in one of its worktrees, is no second copy. */
function isApart(
  repository: Repository,
  remote: Remote,
  removedFolder: string | undefined,
): boolean {
  const named = localPathOf(repository.root, remote);
  if (named === undefined) return true;
  const path = realPath(named);
  const worktrees = listLinkedWorktrees(repository.commonDir).map(({ root }) => root);
  return path !== repository.root &&
    ![repository.commonDir, ...worktrees, ...removedFolder ? [removedFolder] : []]
      .some((folder) => isWithin(folder, path));
}
