/**
 * Starting git and gh while the desktop app's records are still being parsed, which keeps one core
 * busy for a quarter of a large sweep. Only questions that the sweep would ask anyway are put.
 */

import { join } from "node:path";
import type { DesktopRecord } from "../claude/desktop/record.ts";
import { type Checkout, locateAt, type RepositoryPaths } from "../git/checkout.ts";
import { readStatus, type Status } from "../git/status.ts";
import { githubName } from "../github/gh.ts";
import { exists } from "../system/files.ts";
import { realPath } from "../system/paths.ts";
import { probe, probeSync } from "../system/probe.ts";
import type { RemoteAnswers } from "./commits/prove_refs.ts";
import { openRepository, type Repository } from "./commits/repository.ts";

/** Answers for one sweep. Unlike the remotes' answers, they must not be kept for another. */
export class EarlyReads {
  readonly #repositories = new Map<string, Promise<Repository>>();
  readonly #statuses = new Map<string, Promise<Status | undefined>>();
  readonly #caches: RemoteAnswers;

  constructor(caches: RemoteAnswers) {
    this.#caches = caches;
  }

  /** Starts on a record's worktree. A failure is dropped here, since the sweep then asks again. */
  async begin({ worktreePath, isArchived, machine }: DesktopRecord): Promise<void> {
    if (worktreePath && !isArchived && !machine) probeSync(() => this.#start(worktreePath));
    // Children are started and heard from only between tasks.
    if (this.#statuses.size > 0) await new Promise((resolve) => setImmediate(resolve));
  }

  repository(paths: RepositoryPaths): Promise<Repository> {
    return this.#repositories.get(paths.commonDir) ?? openRepository(paths);
  }

  /** The status of the worktree at `root`, if it was read early. */
  async status(root: string): Promise<Status | undefined> {
    return await this.#statuses.get(root);
  }

  #start(path: string): void {
    const found = locateAt(realPath(path));
    if (found.kind !== "checkout") return;
    const { root, gitDir, linked } = found.checkout;
    // Such a worktree's status needs its own settings.
    if (!linked || this.#statuses.has(root) || exists(join(gitDir, "config.worktree"))) return;
    const opened = this.#open(found.checkout);
    this.#statuses.set(
      root,
      opened.then(({ config }) => readStatus(root, config)).catch(() => undefined),
    );
  }

  #open(checkout: Checkout): Promise<Repository> {
    const known = this.#repositories.get(checkout.commonDir);
    if (known) return known;
    const opened = openRepository(checkout);
    this.#repositories.set(checkout.commonDir, opened);
    probe(async () => this.#askRemotes(await opened));
    return opened;
  }

  #askRemotes(repository: Repository): Promise<unknown> {
    const { remotes, pullRequests } = this.#caches;
    const names = repository.remotes.flatMap(({ hosted }) => githubName(hosted) ?? []);
    return Promise.all([remotes.view(repository), ...names.map(pullRequests.listRecent)]);
  }
}
