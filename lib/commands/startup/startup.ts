/** What a new session should know. A part that cannot be read is named, and the rest is shown. */

import { FORGE } from "../../adapters/forges/forge.ts";
import type { Client } from "../../interfaces/client.ts";
import type { PullRequest } from "../../interfaces/forge.ts";
import { readClients } from "../../model/session/live.ts";
import { listCommits } from "../../git/history/commits.ts";
import { type Operation, operationUnderWay } from "../../git/operation.ts";
import { readRefs } from "../../git/refs.ts";
import { upstreamOf } from "../../git/remote/upstream.ts";
import { type Ending, readEndings } from "../../model/handoff/event_log.ts";
import { type Learning, readLearnings, storesOf } from "../../model/learnings/store.ts";
import { messageOf } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { agentOf } from "../../model/worktree/agent_name.ts";
import { readChanges } from "../../model/worktree/changes.ts";
import { isInCheckout } from "../../model/worktree/find_checkout.ts";
import type { WorktreeFolders } from "../../model/worktree/location.ts";
import { type LocalRepository, readRepository } from "../../model/worktree/repository.ts";
import { listSiblingCheckouts } from "../../model/worktree/siblings.ts";
import { listLatestHandoffs, RECENT } from "./note.ts";

/** A list of this many open pull requests may be incomplete. */
const MAX_PULL_REQUESTS = 30;
const LEARNINGS_SHOWN = 3;

/** A checkout's state, against its upstream as last fetched. */
export interface GitState {
  branch: string | null;
  changes: number;
  operation: Operation | null;
  upstream: { name: string; ahead: number; behind: number } | null;
}

/** What `steward startup --json` prints. A part is null if it does not apply or is in `unread`. */
export interface Startup {
  agent: string;
  repo: string;
  path: string;
  git: GitState | null;
  pullRequests: PullRequest[] | null;
  handoffs: { title: string; agent?: string; worktree?: string; writtenAt: number; path: string }[];
  /** The latest clean ending in each checkout. */
  ended: Ending[] | null;
  /** The other sessions in this checkout and its siblings. */
  live: { agent: string; path: string; pid: number | null; status: string | null }[] | null;
  learnings: Learning[] | null;
  unread: string[];
}

export async function readStartup(
  places: Places,
  location: WorktreeFolders,
  { now, client }: { now: number; client: Client },
): Promise<Startup> {
  const { root } = location;
  const repository = await readRepository(location);
  const agent = agentOf(root);
  const unread: string[] = [];
  async function part<T>(read: () => Promise<T> | T): Promise<T | null> {
    try {
      return await read();
    } catch (error) {
      unread.push(FORGE.whyUnavailable(error) ?? messageOf(error));
      return null;
    }
  }
  const forge = repository.git && FORGE.findRepository(repository.git.config)?.repository;
  const [git, pullRequests, listing, ended, live, learnings] = await Promise.all([
    part(() => readGitState(repository)),
    part(() =>
      forge ? FORGE.listPullRequests(forge, { state: "open", limit: MAX_PULL_REQUESTS }) : null
    ),
    part(() => listLatestHandoffs(places, repository, root, now)),
    part(() => latestEndings(readEndings(places, repository), now)),
    part(() => readLive(places, repository, root, client)),
    part(async () =>
      readLearnings(await storesOf(places, repository), now).slice(0, LEARNINGS_SHOWN)
    ),
  ]);
  unread.push(...(listing?.unreadable ?? []).map(({ reason }) => reason));
  const { repo } = repository;
  const handoffs = (listing?.handoffs ?? []).map((
    { title, agent, writtenAt, path, worktreePath },
  ) => (
    { title, agent, worktree: worktreePath, writtenAt, path }
  ));
  return { agent, repo, path: root, git, pullRequests, handoffs, ended, live, learnings, unread };
}

async function readGitState({ git }: LocalRepository): Promise<GitState | null> {
  if (!git) return null;
  const { root } = git.checkout;
  const [status, refs] = await Promise.all([readChanges({ root }, git.config), readRefs(root)]);
  const name = status.head && status.branch && upstreamOf(git.config, status.branch);
  const tip = name && refs.get(`refs/remotes/${name}`)?.id;
  return {
    branch: status.branch ?? null,
    changes: status.files.length,
    operation: await operationUnderWay(git.checkout.gitDir) ?? null,
    upstream: !name || !tip ? null : {
      name,
      ahead: (await listCommits(root, ["HEAD"], [tip])).length,
      behind: (await listCommits(root, [tip], ["HEAD"])).length,
    },
  };
}

function latestEndings(endings: readonly Ending[], now: number): Ending[] {
  const byCheckout = Map.groupBy(endings, ({ path, agent }) => path ?? agent);
  return [...byCheckout.values()].flatMap(([last]) => last && last.at > now - RECENT ? last : []);
}

async function readLive(
  places: Places,
  repository: LocalRepository,
  ownRoot: string,
  client: Client,
): Promise<Startup["live"]> {
  const roots = [ownRoot, ...listSiblingCheckouts(repository).map(({ root }) => root)];
  return (await readClients(places)).flatMap((session) => {
    const isOwn = session.pid
      ? session.pid === client.pid
      : session.sessionId !== undefined && session.sessionId === client.sessionId;
    const path = !isOwn &&
      roots.find((root) => session.cwd && isInCheckout(root, session.cwd));
    if (!path) return [];
    const status = session.doubt ? "perhaps ended" : session.status ?? null;
    return [{ agent: agentOf(path), path, pid: session.pid ?? null, status }];
  });
}
