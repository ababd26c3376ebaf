/** The sweep: gather, then decide. It changes nothing. */

import { findStoreLocations, type StoreLocations } from "../adapters/desktop/locations.ts";
import type { RepositoryPaths } from "../git/checkout.ts";
import { describeFlaws, type Ownership, readOwnership } from "../git/remote/ownership.ts";
import type { Client } from "../interfaces/client.ts";
import type { SessionSources } from "../model/session/join.ts";
import { listSessions, type SessionListing } from "../model/session/list.ts";
import { readPresence } from "../model/session/presence.ts";
import { type Session, worktreeOf } from "../model/session/session.ts";
import { lockOwner } from "../model/worktree/conventions.ts";
import { type IgnoredParks, parkedWorktrees } from "../store/parks/lookup.ts";
import { UsageError } from "../base/errors.ts";
import { exists } from "../base/files/read.ts";
import { abbreviateHome } from "../base/files/paths.ts";
import { findPlaces, type Places } from "../base/places.ts";
import { type Probe, probe, probeSync } from "../base/probe.ts";
import { type ProcessTable, readProcessTable } from "../base/process/table.ts";
import { readSettings } from "../base/settings.ts";
import { findCheckout, locate } from "../model/worktree/find_checkout.ts";
import { readRebuildable } from "../model/worktree/ignored/user_list.ts";
import { newRemoteAnswers, type RemoteAnswers } from "./commits/prove_refs.ts";
import { decide } from "./decide.ts";
import { gatherLeases } from "./leases.ts";
import type { Row } from "./row.ts";
import { select, selectedPaths, type SessionSelection, withDependencies } from "./selection.ts";
import { type FactSources, gatherSweepFacts, type SweepFacts } from "./session_facts.ts";
import { withDeadLockHolders } from "./use_risks.ts";
import { type Thresholds, thresholdsOf } from "./verdict.ts";
import type { Work } from "./work.ts";

/** Options for a sweep. What is left out comes from the environment and the defaults. */
export interface SweepOptions {
  places?: Places;
  stores?: StoreLocations;
  ownership?: Ownership;
  now?: number;
  /** The repository that this is in is searched for worktrees. */
  cwd?: string;
  /** So are these, each of which must be a repository. */
  repositories?: readonly string[];
  thresholds?: Partial<Thresholds>;
  /** Ask neither the remotes nor GitHub, and trust only what was fetched of the default branch. */
  offline?: boolean;
  /** Give rows for these sessions alone. */
  only?: SessionSelection;
  /** Count the sessions of `only` as idle for long enough. */
  ignoreClocks?: boolean;
  /** A client whose own process, transcript and lock are not in the way. */
  asker?: Client;
  onProgress?: (done: number, total: number) => void;
  /** Called as each repository is done, with rows that the other repositories may yet make unsafe. */
  onEarlyRows?: (rows: Row[]) => void;
  /** The parks that are not to count as a copy of anything. */
  ignoreParks?: IgnoredParks;
  /** The sessions to sweep, if they have been listed already. */
  listing?: SessionListing;
  /** What earlier sweeps have asked, for a caller that sweeps again and again. */
  caches?: RemoteAnswers;
}

/** What a sweep found. */
export interface Sweep {
  rows: Row[];
  /** What each row was decided from. */
  facts: ReadonlyMap<Row, SweepFacts>;
  sources: SessionSources;
  /** How many terminal sessions have no worktree, and so nothing to clear. */
  withoutWorktree: number;
  /** What went unchecked, each as a sentence. */
  notes: string[];
}

const UNLISTED: Probe<ProcessTable> = { ok: false, reason: "the processes were not listed" };

/** Tells which sessions can go. Needs to read anywhere, and to run git, gh and ps. */
export async function sweep(options: SweepOptions = {}): Promise<Sweep> {
  const { places = findPlaces(), now = Date.now(), offline = false, only } = options;
  const locations = options.stores ?? findStoreLocations(places.home);
  const thresholds = { ...thresholdsOf(readSettings(places)), ...options.thresholds };
  const { caches = newRemoteAnswers(offline) } = options;

  const { sessions, sources, unreadable } = options.listing ?? await listSessions(places, {
    stores: locations,
    repositories: repositoriesOf(options, places),
    titles: only?.name !== undefined,
  });
  const named = options.repositories?.length || only || options.listing;
  if (sessions.length === 0 && sources.stores.length === 0 && !named) {
    throw nothingToSweep(places, locations, options.cwd);
  }
  const presence = readPresence(places, { ...sources, unreadable }, {
    now,
    window: thresholds.live,
  });
  const leases = gatherLeases(sources.stores);
  const chosen = only
    ? await select(sessions, only, places.home)
    : sessions.filter(mayHaveWorktree);
  const needed = only ? withDependencies(sessions, chosen, leases.held) : chosen;
  const roots = new Set(
    needed.map(worktreeOf).flatMap((one) => one?.state === "present" ? one.root : []),
  );
  const read = new Set<string>();
  const circumstances = {
    now,
    thresholds,
    presence,
    leases,
    liveWorkspaces: new Set(
      sources.stores.flatMap(({ workspaces }) => workspaces.filter(({ live }) => live))
        .map(({ path }) => path),
    ),
    parks: parkedWorktrees(places),
    ignoreIdleTimeFor: new Set(only && options.ignoreClocks ? chosen : []),
    asker: options.asker,
  };
  const factSources: FactSources = {
    places,
    ownership: options.ownership ?? readOwnership(places),
    rebuildable: await readRebuildable(places),
    ...caches,
    ignoreParks: options.ignoreParks,
    staleBefore: now - thresholds.stale,
    onRead: (root) => options.onProgress?.(read.add(root).size, roots.size),
    onRepository: (facts) =>
      options.onEarlyRows?.([...decide(facts, { ...circumstances, processes: UNLISTED }).values()]),
  };
  const facts = await gatherSweepFacts(factSources, needed);
  const processes = await processesBehindLocks(facts);
  const decided = decide(facts, {
    ...circumstances,
    presence: withDeadLockHolders(presence, facts, processes),
    processes,
  });

  const listed = [...decided].filter(([one, row]) =>
    only ? chosen.includes(one.session) : row.parkedAs !== null || hasRow(one)
  );
  const terminal = ({ source }: Pick<Session, "source">): boolean => source === "terminal";
  const rows = listed.map(([, row]) => row);
  return {
    rows,
    facts: new Map(listed.map(([one, row]) => [row, one])),
    sources,
    withoutWorktree: only ? 0 : sessions.filter(terminal).length - rows.filter(terminal).length,
    notes: notesOf(factSources, offline, presence.unreadable),
  };
}

function repositoriesOf(
  { repositories = [], cwd, only = {} }: SweepOptions,
  { home }: Places,
): RepositoryPaths[] {
  const named = repositories.map((path) => {
    const checkout = exists(path) ? findCheckout(path) : undefined;
    if (checkout) return checkout;
    throw new UsageError(`Cannot sweep "${path}": it is not a git repository`, "Name a checkout.");
  });
  const around = [...cwd === undefined ? [] : [cwd], ...selectedPaths(only, home)].flatMap(
    (path) => {
      const found = probeSync(() => {
        const location = locate(path);
        return findCheckout(location.kind === "leftover" ? `${location.folder}/..` : path);
      });
      return found.ok && found.value || [];
    },
  );
  return [...named, ...around];
}

function nothingToSweep(places: Places, locations: StoreLocations, cwd = "."): UsageError {
  const looked = [...locations.paths, places.projects, places.sessions, `the worktrees of ${cwd}`];
  return new UsageError(
    `Cannot sweep: no sessions and no worktrees were found. Looked in:\n  ${looked.join("\n  ")}`,
    "Name a repository with --repo PATH, or the app's store with SESSION_SWEEP_STORE.",
  );
}

/** A transcript from another machine, or of a folder that cannot be read, names no worktree. */
function mayHaveWorktree(session: Session): boolean {
  return session.source !== "terminal" || worktreeOf(session) !== undefined;
}

/** A terminal session whose worktree and branch are both gone has nothing left to clear. */
function hasRow({ session, work }: SweepFacts): boolean {
  if (session.source !== "terminal" || worktreeOf(session)?.state !== "gone") return true;
  if (!session.site.ok || !session.site.value.repository) return false;
  return !work?.ok || !work.value.tips.ok || work.value.tips.value.length > 0;
}

/** Lists processes only if some lock is Claude Code's, and so may be a dead one's. */
async function processesBehindLocks(facts: readonly SweepFacts[]): Promise<Probe<ProcessTable>> {
  const isLockedByClient = (work: Probe<Work> | undefined): boolean =>
    work?.ok === true && (lockOwner(work.value.lock ?? "") !== undefined ||
      work.value.nested.some((nested) => isLockedByClient(nested.work)));
  if (facts.some(({ work }) => isLockedByClient(work))) return await probe(readProcessTable);
  return UNLISTED;
}

function notesOf(
  { ownership, remotes, pullRequests, places }: FactSources,
  offline: boolean,
  unreadable: readonly { reason: string }[],
): string[] {
  const byReason = Map.groupBy(pullRequests.failures, ([, reason]) => reason);
  return [
    ...describeFlaws(ownership.denylist),
    ...offline
      ? ["Offline: pull requests went unchecked, and only the default branch counted as pushed."]
      : [],
    ...[...byReason].map(([reason, failed]) =>
      `The pull requests of ${
        failed.map(([name]) => name).sort().join(", ")
      } went unchecked. ${reason}`
    ),
    ...remotes.failures.map(({ root, remote, reason }) =>
      `Only the default branch of ${remote} counted as pushed in ${
        abbreviateHome(root, places.home)
      }. ${reason}`
    ).sort(),
    ...unreadable.map(({ reason }) => `Some transcripts could not be read. ${reason}`),
  ];
}
