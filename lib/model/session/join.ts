/** Joining records, transcripts and clients into sessions, with nothing counted twice. */

import { DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import type { DesktopRecord } from "../../adapters/desktop/record.ts";
import { allRecords, type DesktopStore } from "../../adapters/desktop/store.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import { latest } from "../../base/clock.ts";
import { memoize } from "../../base/concurrency.ts";
import { exists } from "../../base/files/read.ts";
import { isWithin, realPathOrSame } from "../../base/files/paths.ts";
import { type Probe, probeSync } from "../../base/probe.ts";
import type { LiveSession } from "../../interfaces/client.ts";
import { idsOf } from "../../interfaces/entry.ts";
import { readSummary } from "../transcript/summary.ts";
import { findCheckout } from "../worktree/find_checkout.ts";
import { type CheckoutMove, followMoves } from "../worktree/moves.ts";
import { worktreeName } from "../worktree/name.ts";
import { findSite, type RecordedPaths, type Site } from "../worktree/site.ts";
import type { Activity } from "./activity.ts";
import { type Session, worktreeOf } from "./session.ts";
import { unclaimedWorktrees } from "./unclaimed_worktrees.ts";

/** All that was read, before any of it is joined. */
export interface SessionSources {
  stores: readonly DesktopStore[];
  transcripts: readonly Activity[];
  live: readonly LiveSession[];
}

/** A checkout of which Steward has a record. */
export interface KnownCheckout {
  root: string;
  primary: string | undefined;
  /** Its repository has moved, and it needs `git worktree repair`. */
  isUnlinked?: boolean;
}

export interface JoinOptions {
  /** Repositories to look for worktrees in, besides the sessions' own. */
  repositories?: readonly RepositoryPaths[];
  /** Checkouts that are to be listed even if they are gone, and no session had them. */
  worktrees?: readonly KnownCheckout[];
  /** Sessions follow these from the paths that they have on record. */
  moves?: readonly CheckoutMove[];
  /** Include the sessions that the app or an agent has archived. */
  archived?: boolean;
  /** Read the title and branch of every terminal session, not only of those with a worktree. */
  titles?: boolean;
}

/** The desktop sessions, the terminal ones, and then the worktrees that belong to neither. */
export function joinSessions(sources: SessionSources, options: JoinOptions = {}): Session[] {
  const { moves = [] } = options;
  const checkouts = (options.worktrees ?? []).map((one) =>
    exists(one.root) ? one : {
      root: followMoves(moves, one.root),
      primary: one.primary && followMoves(moves, one.primary),
    }
  );
  const finder = new SiteFinder(checkouts, moves);
  const records = allRecords(sources.stores);
  const transcripts = Map.groupBy(sources.transcripts, ({ sessionId }) => sessionId);

  const desktop = [...Map.groupBy(records, (one) => one.sessionId)].flatMap(([id, copies]) => {
    const open = copies.filter(({ isArchived }) => !isArchived);
    if (open.length === 0 && !options.archived) return [];
    return desktopSession(id, open.length > 0 ? open : copies, transcripts, sources.live, finder);
  });

  const hosted = new Set(records.flatMap(({ transcriptIds }) => transcriptIds));
  const recordIds = new Set(records.map(({ sessionId }) => sessionId));
  const clients = sources.live.filter(({ hostSessionId = "" }) => !recordIds.has(hostSessionId));
  const ids = new Set([
    ...transcripts.keys(),
    ...clients.flatMap(({ sessionId }) => sessionId ?? []),
  ]);
  const terminal = [...ids].filter((id) => !hosted.has(id)).map((id) => {
    const client = clients.find((one) => one.sessionId === id);
    return terminalSession(id, transcripts.get(id) ?? [], client, finder, options.titles);
  });

  const sessions = [...desktop, ...terminal];
  // The app may keep the worktree of a session that it has archived.
  const leftBehind = records.filter((one) => one.isArchived && one.worktreePath && !one.machine)
    .map((record) => finder.find(finder.follow(record, record.lastActivityAt)));
  const repositories = [...sessions.map(({ site }) => site), ...leftBehind]
    .flatMap((site) => site.ok && site.value.repository || []);
  const roots = checkouts.map(({ root }) => root);
  const known = [...repositories, ...options.repositories ?? []];
  const unlinked = checkouts.filter(({ isUnlinked }) => isUnlinked);
  return [...sessions, ...unclaimedWorktrees(known, roots, sessions, moves)]
    .map((session) => markUnlinked(session, unlinked));
}

/** The session of one running client, as far as that can be told with nothing else read. */
export function sessionOfClient(
  id: string,
  client: LiveSession,
  transcript: Activity | undefined,
): Session {
  return terminalSession(id, transcript ? [transcript] : [], client, new SiteFinder([], []), true);
}

/** An unlinked worktree names a repository that is not there, so only Steward knows whose it is. */
function markUnlinked(session: Session, unlinked: readonly KnownCheckout[]): Session {
  const worktree = worktreeOf(session);
  const primary = unlinked.find(({ root }) => root === worktree?.root)?.primary;
  if (!primary || worktree?.state !== "leftover") return session;
  const site = probeSync(() => ({
    worktree: { ...worktree, isUnlinked: true },
    repository: findCheckout(primary),
  }));
  return { ...session, site };
}

/** Hundreds of sessions share a few folders, so each is looked at once. */
class SiteFinder {
  readonly #site = memoize((key: string) => probeSync(() => findSite(JSON.parse(key))));
  readonly #real = memoize(realPathOrSame);
  readonly #gone: readonly KnownCheckout[];
  readonly #moves: readonly CheckoutMove[];

  constructor(known: readonly KnownCheckout[], moves: readonly CheckoutMove[]) {
    this.#moves = moves;
    this.#gone = known.filter(({ root }) => !exists(root))
      .sort((a, b) => b.root.length - a.root.length);
  }

  /** Where the paths are now that were put on record at some time. */
  follow({ cwd, originCwd, worktreePath }: RecordedPaths, at: number | undefined): RecordedPaths {
    const follow = (path: string | undefined): string | undefined => {
      if (!path || this.#moves.length === 0) return path;
      const moved = followMoves(this.#moves, this.#real(path), at);
      return moved === this.#real(path) ? path : moved;
    };
    return { cwd: follow(cwd), originCwd: follow(originCwd), worktreePath: follow(worktreePath) };
  }

  find({ cwd, originCwd, worktreePath }: RecordedPaths): Probe<Site> {
    // Once a worktree outside its repository is gone, only Steward's record shows what it was.
    const gone = this.#gone.find(({ root }) => cwd && isWithin(root, this.#real(cwd)));
    return this.#site(JSON.stringify({
      cwd,
      originCwd: originCwd ?? gone?.primary,
      worktreePath: worktreePath ?? gone?.root,
    }));
  }

  realPaths(paths: readonly (string | undefined)[]): string[] {
    return [...new Set(paths.filter((path) => path !== undefined).map(this.#real))];
  }
}

function desktopSession(
  id: string,
  copies: readonly DesktopRecord[],
  transcriptsById: ReadonlyMap<string, Activity[]>,
  live: readonly LiveSession[],
  finder: SiteFinder,
): Session {
  const records = copies.toSorted((a, b) => (b.lastActivityAt ?? 0) - (a.lastActivityAt ?? 0));
  const { title, machine, lastActivityAt, ...recorded }: Partial<DesktopRecord> = records[0] ?? {};
  const { cwd, originCwd, worktreePath } = machine
    ? recorded
    : finder.follow(recorded, lastActivityAt);
  const transcriptIds = [...new Set(records.flatMap((record) => record.transcriptIds))];
  const transcripts = transcriptIds.flatMap((one) => transcriptsById.get(one) ?? []);
  const paths = records.flatMap((one) => [one.worktreePath, one.cwd, ...one.otherFolders]);
  return {
    id,
    agent: DEFAULT_AGENT.name,
    source: "desktop",
    transcriptIds,
    title,
    cwd,
    originCwd,
    site: machine ? { ok: true, value: {} } : finder.find({ cwd, originCwd, worktreePath }),
    folders: machine ? [] : finder.realPaths([worktreePath, cwd, ...paths, transcripts[0]?.cwd]),
    branches: machine ? [] : [...new Set(records.flatMap(({ branch }) => branch ?? []))],
    records,
    transcripts,
    client: live.find((one) =>
      one.hostSessionId === id || transcriptIds.includes(one.sessionId ?? "")
    ),
    pullRequests: records.flatMap(({ pullRequests }) => pullRequests),
    recordedAt: lastActivityAt,
    lastActiveAt: lastActivityAt && latest([lastActivityAt, ...transcripts.map(({ at }) => at)]),
  };
}

/** Enough for the lines that give a title, which the client repeats after every turn. */
const TITLE_BYTES = 200_000;

function terminalSession(
  id: string,
  copies: readonly Activity[],
  client: LiveSession | undefined,
  finder: SiteFinder,
  wantsTitle = false,
): Session {
  const transcripts = copies.toSorted((a, b) => (b.at ?? 0) - (a.at ?? 0));
  const [newest] = transcripts;
  const { cwd, originCwd, worktreePath } = finder.follow({
    cwd: newest?.cwd ?? client?.cwd,
    originCwd: newest?.worktree?.originalCwd,
    worktreePath: newest?.worktree?.path,
  }, newest?.at ?? client?.updatedAt);
  const site = finder.find({ cwd, originCwd, worktreePath });
  const root = site.ok ? site.value.worktree?.root : undefined;
  const read = newest && (root || wantsTitle)
    ? probeSync(() => readSummary(newest, root ? undefined : TITLE_BYTES))
    : undefined;
  const summary = read?.ok ? read.value : undefined;
  const entered = summary?.worktree;
  const isThatWorktree = entered &&
    finder.realPaths([finder.follow({ cwd: entered.path }, newest?.at).cwd])[0] === root;
  const recordedAt = newest ? newest.at : client?.updatedAt;
  return {
    id,
    agent: newest?.format.agent ?? client?.agent ?? DEFAULT_AGENT.name,
    source: "terminal",
    transcriptIds: newest ? idsOf(newest) : [id],
    title: summary?.title ?? newest?.title ?? client?.name ?? (root && worktreeName(root)),
    cwd,
    originCwd,
    site,
    folders: finder.realPaths([root, cwd]),
    branches: isThatWorktree && entered.branch ? [entered.branch] : [],
    summary,
    records: [],
    transcripts,
    client,
    pullRequests: summary?.pullRequests ?? [],
    recordedAt,
    lastActiveAt: recordedAt,
  };
}
