import { FORGE } from "../../adapters/forges/forge.ts";
import type { Remote } from "../../git/remote/remotes.ts";
import { memoize } from "../../base/concurrency.ts";
import { type Probe, probe } from "../../base/probe.ts";
import type { PullRequest } from "../../interfaces/forge.ts";

/** Three pages of GitHub's. What a longer list would have held is asked for by name. */
export const LIST_LIMIT = 300;

/** Asks gh for each repository's pull requests once, and remembers what it could not be told. */
export class PullRequestCache {
  /** The repositories whose pull requests could not all be checked, and why. */
  readonly failures: Map<string, string> = new Map();
  readonly #offline: boolean;
  readonly #asked = new Set<string>();
  readonly #list = memoize((repository: string) =>
    this.#ask(
      repository,
      () => FORGE.listPullRequests(repository, { state: "all", limit: LIST_LIMIT }),
    )
  );

  constructor(offline: boolean) {
    this.#offline = offline;
  }

  /** A repository's recent pull requests, and all of those from the given branches. */
  async listFor(
    repository: string,
    branches: readonly string[],
    isOurs: (pullRequest: PullRequest) => boolean,
  ): Promise<PullRequest[]> {
    const recent = await this.#list(repository);
    if (!recent.ok) return [];
    if (recent.value.length < LIST_LIMIT) return recent.value;
    const covered = new Set(recent.value.filter(isOurs).map(({ headBranch }) => headBranch));
    const older = await Promise.all(
      branches.filter((head) => !covered.has(head)).map((head) =>
        this.#ask(
          repository,
          () => FORGE.listPullRequests(repository, { state: "all", limit: 100, head }),
        )
      ),
    );
    return [...recent.value, ...older.flatMap((list) => list.ok ? list.value : [])];
  }

  /** One pull request, or undefined if GitHub could not be asked about it. */
  async find(repository: string, number: number): Promise<PullRequest | undefined> {
    const recent = await this.#list(repository);
    if (!recent.ok) return undefined;
    const listed = recent.value.find((one) => one.number === number);
    if (listed) return listed;
    const viewed = await this.#ask(repository, () => FORGE.viewPullRequest(repository, number));
    return viewed.ok ? viewed.value : undefined;
  }

  /** The ids of a pull request's first hundred commits. Without them, a removal is just blocked. */
  async commitsOf(pullRequest: PullRequest): Promise<string[]> {
    const commits = await probe(() => FORGE.listPullRequestCommits(pullRequest));
    return commits.ok ? commits.value : [];
  }

  /** Why nothing is known of the pull requests at these remotes, once all else has been asked. */
  whyUnasked(remotes: readonly Remote[]): string | undefined {
    const hosted = remotes.flatMap(({ hosted }) => hosted ?? []);
    const names = hosted.flatMap((one) => FORGE.repositoryName(one) ?? []);
    if (names.length === 0) {
      return hosted[0] ? `${hosted[0].host} is not known to be GitHub` : "no remote is on a forge";
    }
    if (this.#offline) return "the sweep is offline";
    if (!names.some((name) => this.#asked.has(name))) return "no branch of it was looked up";
    return names.map((name) => this.failures.get(name)).find(Boolean);
  }

  async #ask<T>(repository: string, question: () => Promise<T>): Promise<Probe<T>> {
    if (this.#offline) return { ok: false, reason: "the sweep is offline" };
    this.#asked.add(repository);
    const answer = await probe(question);
    if (!answer.ok) this.failures.set(repository, answer.reason);
    return answer;
  }
}
