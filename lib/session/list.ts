/** Joining the three sources into one list of sessions, with nothing counted twice. */

import { basename, join } from "node:path";
import type { CachedPullRequest, DesktopRecord } from "../claude/desktop/record.ts";
import { allRecords, type DesktopStore } from "../claude/desktop/store.ts";
import type { LiveSession } from "../claude/registry.ts";
import type { RepositoryPaths } from "../git/checkout.ts";
import { activityFiles, listLinkedWorktrees } from "../git/worktrees.ts";
import { latest } from "../system/clock.ts";
import { memoize } from "../system/concurrency.ts";
import { listFolder, modifiedAt } from "../system/files.ts";
import { isWithin, pathKey, realPath, realPathOrSame } from "../system/paths.ts";
import { type Probe, probeSync } from "../system/probe.ts";
import { findSite, type RecordedPaths, type Site, worktreeAt } from "../worktree/site.ts";
import { type Activity, readDetails } from "./activity.ts";

/** Something that gets a row: a desktop session, a terminal session, or a worktree with neither. */
export interface Session {
  id: string;
  source: "desktop" | "terminal" | "worktree";
  title: string | undefined;
  cwd: string | undefined;
  originCwd: string | undefined;
  site: Probe<Site>;
  /** The real paths that it works in. */
  folders: string[];
  /** The branches that it has on record as its own. */
  branches: string[];
  /** Its unarchived records, the newest first. Account switchers leave copies. */
  records: DesktopRecord[];
  /** The ids of its transcripts, whether or not they still exist. */
  transcriptIds: string[];
  transcripts: Activity[];
  pullRequests: CachedPullRequest[];
  /** Its last activity by its own record, which the app stops keeping when it is not running it. */
  recordedAt: number | undefined;
}

/** All that was read, before any of it is joined. */
export interface Sources {
  stores: readonly DesktopStore[];
  transcripts: readonly Activity[];
  live: readonly LiveSession[];
  /** Repositories to look for worktrees in, besides the sessions' own. */
  repositories: readonly RepositoryPaths[];
}

/** Lists the sessions. Terminal ones with no worktree are among them: they can be in the way. */
export function joinSessions(sources: Sources): Session[] {
  const finder = new SiteFinder();
  const records = allRecords(sources.stores);
  const transcripts = Map.groupBy(sources.transcripts, ({ sessionId }) => sessionId);
  const desktop = [...Map.groupBy(records.filter((one) => !one.isArchived), (one) => one.sessionId)]
    .map(([id, copies]) => desktopSession(id, copies, transcripts, finder));

  const hosted = new Set(records.flatMap(({ transcriptIds }) => transcriptIds));
  const recordIds = new Set(records.map(({ sessionId }) => sessionId));
  const clients = sources.live.filter(({ hostSessionId = "" }) => !recordIds.has(hostSessionId));
  const ids = new Set([
    ...transcripts.keys(),
    ...clients.flatMap(({ sessionId }) => sessionId ?? []),
  ]);
  const terminal = [...ids].filter((id) => !hosted.has(id)).map((id) =>
    terminalSession(
      id,
      transcripts.get(id) ?? [],
      clients.find((one) => one.sessionId === id),
      finder,
    )
  );

  const sessions = [...desktop, ...terminal];
  // The app may keep the worktree of a session that it has archived.
  const leftBehind = records.filter((one) => one.isArchived && one.worktreePath && !one.machine)
    .map((record) => finder.find(record));
  const repositories = [...sessions.map(({ site }) => site), ...leftBehind]
    .flatMap((site) => site.ok && site.value.repository || []);
  return [...sessions, ...unclaimedWorktrees([...repositories, ...sources.repositories], sessions)];
}

/** Hundreds of sessions share a few folders, so each is looked at once. */
class SiteFinder {
  readonly #site = memoize((key: string) => probeSync(() => findSite(JSON.parse(key))));
  readonly #real = memoize(realPathOrSame);

  find({ cwd, originCwd, worktreePath }: RecordedPaths): Probe<Site> {
    return this.#site(JSON.stringify({ cwd, originCwd, worktreePath }));
  }

  realPaths(paths: readonly (string | undefined)[]): string[] {
    return [...new Set(paths.filter((path) => path !== undefined).map(this.#real))];
  }
}

function desktopSession(
  id: string,
  copies: readonly DesktopRecord[],
  transcriptsById: ReadonlyMap<string, Activity[]>,
  finder: SiteFinder,
): Session {
  const records = copies.toSorted((a, b) => (b.lastActivityAt ?? 0) - (a.lastActivityAt ?? 0));
  const [{ title, cwd, originCwd, worktreePath, machine, lastActivityAt } = {} as DesktopRecord] =
    records;
  const transcriptIds = [...new Set(records.flatMap((record) => record.transcriptIds))];
  const transcripts = transcriptIds.flatMap((one) => transcriptsById.get(one) ?? []);
  const paths = records.flatMap((one) => [one.worktreePath, one.cwd, ...one.otherFolders]);
  return {
    id,
    source: "desktop",
    title,
    cwd,
    originCwd,
    site: machine ? { ok: true, value: {} } : finder.find({ cwd, originCwd, worktreePath }),
    folders: machine ? [] : finder.realPaths([...paths, transcripts[0]?.cwd]),
    branches: machine ? [] : [...new Set(records.flatMap(({ branch }) => branch ?? []))],
    records,
    transcriptIds,
    transcripts,
    pullRequests: records.flatMap(({ pullRequests }) => pullRequests),
    recordedAt: lastActivityAt,
  };
}

function terminalSession(
  id: string,
  copies: readonly Activity[],
  client: LiveSession | undefined,
  finder: SiteFinder,
): Session {
  const transcripts = copies.toSorted((a, b) => (b.at ?? 0) - (a.at ?? 0));
  const [newest] = transcripts;
  const cwd = newest?.cwd ?? client?.cwd;
  const { path: worktreePath, originalCwd: originCwd } = newest?.worktree ?? {};
  const site = finder.find({ cwd, originCwd, worktreePath });
  const root = site.ok ? site.value.worktree?.root : undefined;
  const read = newest && root ? probeSync(() => readDetails(newest.path)) : undefined;
  const details = read?.ok ? read.value : undefined;
  const entered = details?.worktree;
  const isThatWorktree = entered && finder.realPaths([entered.path])[0] === root;
  return {
    id,
    source: "terminal",
    title: details?.title ?? client?.name ?? (root && basename(root)),
    cwd,
    originCwd,
    site,
    folders: finder.realPaths([root, cwd]),
    branches: isThatWorktree && entered.branch ? [entered.branch] : [],
    records: [],
    transcriptIds: [id],
    transcripts,
    pullRequests: details?.pullRequests ?? [],
    recordedAt: newest ? newest.at : client?.updatedAt,
  };
}

/** The worktree of a session, if it has one and it could be found. */
export function worktreeOf({ site }: Session): Site["worktree"] {
  return site.ok ? site.value.worktree : undefined;
}

function unclaimedWorktrees(
  repositories: readonly RepositoryPaths[],
  sessions: readonly Session[],
): Session[] {
  const claimed = new Set(
    sessions.map((session) => pathKey(worktreeOf(session)?.root ?? session.folders[0] ?? "")),
  );
  const distinct = new Map(repositories.map((one) => [pathKey(one.commonDir), one]));
  return [...distinct.values()].flatMap((repository) => {
    const found = probeSync(() => worktreeFolders(repository));
    if (!found.ok) return [worktreeSession(join(repository.commonDir, "worktrees"), found)];
    return found.value.filter(({ root }) => claimed.size < claimed.add(pathKey(root)).size)
      .map(({ root, gitDir }) => {
        const site = probeSync(() => ({ worktree: worktreeAt(root), repository }));
        const touched = gitDir ? [...activityFiles(gitDir), root] : [root];
        const times = probeSync(() => latest(touched.map(modifiedAt)));
        return worktreeSession(root, site, times.ok ? times.value : undefined);
      });
  });
}

/** Those that git has on record, and the folders where Claude Code puts them that it has not. */
function worktreeFolders(repository: RepositoryPaths): { root: string; gitDir?: string }[] {
  const registered = listLinkedWorktrees(repository.commonDir);
  const managed = join(repository.primary, ".claude", "worktrees");
  const others = listFolder(managed).filter(({ isDirectory }) => isDirectory)
    .map(({ name }) => ({ root: realPath(join(managed, name)) }))
    .filter(({ root }) => !registered.some((known) => isWithin(root, known.root)))
    .filter(({ root }) => listFolder(root).some(({ name }) => name !== ".DS_Store"));
  return [...registered, ...others];
}

function worktreeSession(root: string, site: Probe<Site>, recordedAt?: number): Session {
  return {
    id: `worktree:${root}`,
    source: "worktree",
    title: basename(root),
    cwd: root,
    originCwd: undefined,
    site,
    folders: [root],
    branches: [],
    records: [],
    transcriptIds: [],
    transcripts: [],
    pullRequests: [],
    recordedAt,
  };
}
