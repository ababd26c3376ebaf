/** The facts of a session, gathered so that nobody writes its record from memory. */

import { relative, sep } from "node:path";
import { FORGE } from "../../adapters/forges/forge.ts";
import { type GitConfig, readConfig } from "../../git/config.ts";
import {
  type FileStat,
  type LoggedCommit,
  positionAt,
  readDiffStat,
  readLog,
} from "../../git/history/log.ts";
import { type Operation, operationUnderWay } from "../../git/operation.ts";
import { findDefaultBranch, readRefs, resolveCommit } from "../../git/refs.ts";
import { listRemotes } from "../../git/remote/remotes.ts";
import type { MergedPullRequest } from "../../interfaces/forge.ts";
import { editsAfter, type SessionHistory } from "../../model/session/history.ts";
import { tasksOf } from "../../model/session/open_work.ts";
import { HOUR, SECOND } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import { isWithin, realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import type { CommandOutcome, Purpose } from "../../model/transcript/commands.ts";
import type { Task } from "../../interfaces/entry.ts";
import { readChanges } from "../../model/worktree/changes.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import type { WorktreeLocation } from "../../model/worktree/location.ts";
import type { RecordedSession } from "./author.ts";
import { readCloseOut } from "./record.ts";

/** Whose work something is. Without a transcript that is unknown. */
export type Doer = "session" | "other" | "unknown";

/** The last run of one test or build command. */
export interface CheckRun {
  command: string;
  purposes: Purpose[];
  outcome: CommandOutcome;
  ranAt: number;
  editedAfter: string[];
}

/** A part that could not be read is null, with its reason in `unknown`. */
export interface SessionEvidence {
  sessionId: string | null;
  since: number;
  sinceFrom: "flag" | "transcript" | "assumed";
  root: string;
  branch: string | null;
  operation: Operation | null;
  /** What is not committed. `code` is git's two letters, or `??`. */
  status: { path: string; code: string; by: Doer }[] | null;
  diffStat: FileStat[] | null;
  recent: LoggedCommit[] | null;
  /** The commits that have reached this branch or the default one since the session began. */
  landed: (LoggedCommit & { by: Doer })[] | null;
  merged: (MergedPullRequest & { by: Doer })[] | null;
  written: { inside: string[]; outside: string[] } | null;
  checks: CheckRun[] | null;
  tasks: Task[] | null;
  closeOut: { path: string; text: string } | null;
  unknown: Record<string, string>;
}

const ASSUMED_LENGTH = 12 * HOUR;
const RECENT_COMMITS = 10;
const MAX_LANDED = 2000;

/** Gathers the evidence. A part that fails does not stop the others. */
export async function gatherEvidence(
  places: Places,
  { here, session, since: given, now }: {
    here: WorktreeLocation;
    session: RecordedSession;
    since?: number;
    now: number;
  },
): Promise<SessionEvidence> {
  const unknown: Record<string, string> = {};
  const ask = async <T>(part: string, question: () => T | Promise<T>): Promise<T | null> => {
    const answer = await probe(async () => await question());
    if (!answer.ok) unknown[part] = answer.reason;
    return answer.ok ? answer.value : null;
  };
  const root = here.root;
  const history = session.history.ok ? session.history.value : undefined;
  if (!session.history.ok) unknown.transcript = session.history.reason;
  else if (history?.damagedLines) {
    unknown.transcript = `${history.damagedLines} of its lines could not be read`;
  }
  const since = given ?? history?.summary.startedAt ?? now - ASSUMED_LENGTH;
  const written = history && partWrites([...history.edits.keys()], here);

  const config = await ask("git", () => {
    if (!here.checkout) throw new StewardError(`"${root}" is not in a git repository`);
    return readConfig(root);
  });
  const head = async (): Promise<string[]> => await resolveCommit(root, "HEAD") ? ["HEAD"] : [];
  const [status, diffStat, recent, landed, merged, tasks, closeOut] = await Promise.all([
    config && ask("status", async () => {
      const { files } = await readChanges({ root }, config);
      return files.map(({ path, code }) => ({
        path,
        code,
        // A shell command may have written it, so it is never certain that this session did not.
        by: written?.inside.includes(path) ? "session" as const : "unknown" as const,
      }));
    }),
    config &&
    ask("diffStat", async () => (await head()).length > 0 ? readDiffStat(root, config) : []),
    config &&
    ask("recent", async () => readLog(root, { revisions: await head(), most: RECENT_COMMITS })),
    config && ask("landed", async () => {
      const commits = await findLanded(
        root,
        [...await head(), ...await defaultRefs(root, config)],
        since,
      );
      if (commits.length >= MAX_LANDED) {
        unknown.landed = `only the newest ${MAX_LANDED} commits are listed`;
      }
      return commits.slice(0, MAX_LANDED).map((commit) => ({
        ...commit,
        by: whoCommitted(commit, history),
      }));
    }),
    config && ask("merged", () => findMerged(config, since, history)),
    ask("tasks", () => {
      const tasks = tasksOf(places, session.id ?? "", history?.tasks ?? []);
      return history || tasks.length > 0 ? tasks : null;
    }),
    ask("closeOut", () => readCloseOut(here.primary) ?? null),
  ]);
  return {
    sessionId: session.id ?? null,
    since,
    sinceFrom: given !== undefined
      ? "flag"
      : history?.summary.startedAt === undefined
      ? "assumed"
      : "transcript",
    root,
    branch: here.branch ?? null,
    operation: (here.checkout && await operationUnderWay(here.checkout.gitDir)) ?? null,
    status,
    diffStat,
    recent,
    landed,
    merged,
    written: written ?? null,
    checks: history ? listChecks(history, here) : null,
    tasks,
    closeOut,
    unknown,
  };
}

/** Parts files into this checkout's, from its root, and the rest. A worktree within it is not it. */
function partWrites(
  paths: readonly string[],
  here: WorktreeLocation,
): { inside: string[]; outside: string[] } {
  const root = here.root;
  const { inside = [], outside = [] } = Object.groupBy(
    paths.map(realPath).sort(),
    (path) =>
      isWithin(root, path) && findCheckout(path)?.root === here.checkout?.root
        ? "inside"
        : "outside",
  );
  return { inside: inside.map((path) => relative(root, path).replaceAll(sep, "/")), outside };
}

function listChecks(history: SessionHistory, here: WorktreeLocation): CheckRun[] {
  const checks = history.runs.filter(({ purposes }) =>
    purposes.some((purpose) => purpose !== "commit")
  );
  return [...new Map(checks.map((run) => [run.command, run])).values()]
    .sort((a, b) => a.startedAt - b.startedAt)
    .map((run) => ({
      command: run.command,
      purposes: run.purposes,
      outcome: run.outcome,
      ranAt: run.startedAt,
      editedAfter: partWrites(editsAfter(history, run), here).inside,
    }));
}

async function defaultRefs(root: string, config: GitConfig): Promise<string[]> {
  const refs = await readRefs(root, ["refs/heads", "refs/remotes"]);
  const remote = listRemotes(config)[0]?.name;
  const branch = findDefaultBranch(refs, config, remote) ??
    findDefaultBranch(refs, config, undefined);
  return [`refs/heads/${branch}`, `refs/remotes/${remote}/${branch}`].filter((ref) =>
    refs.has(ref)
  );
}

async function findLanded(
  root: string,
  tips: readonly string[],
  since: number,
): Promise<LoggedCommit[]> {
  // A commit that was made before the session and pulled during it shows only in the reflog.
  const before = await Promise.all(tips.map((tip) => positionAt(root, tip, since)));
  const moved = tips.filter((_, index) => before[index]);
  const logs = await Promise.all([
    readLog(root, { revisions: tips, since, most: MAX_LANDED }),
    readLog(root, {
      revisions: [...moved, ...before.flatMap((id) => id ? [`^${id}`] : [])],
      most: MAX_LANDED,
    }),
  ]);
  return [...new Map(logs.flat().map((commit) => [commit.id, commit])).values()];
}

const MAKES_COMMITS = /\bgit\b.* (commit|merge|cherry-pick|revert|am)\b/;

function whoCommitted(
  { id, subject, committedAt }: LoggedCommit,
  history: SessionHistory | undefined,
): Doer {
  if (!history) return "unknown";
  const merges = Number(/\(#(\d+)\)$|^Merge pull request #(\d+)/.exec(subject)?.slice(1).join(""));
  const made = history.runs.some(
    ({ command, commits, startedAt, endedAt = startedAt, outcome }) => {
      if (commits.some((printed) => id.startsWith(printed))) return true;
      if (!MAKES_COMMITS.test(command) || committedAt < startedAt - SECOND) return false;
      // A rebase changes the id and keeps the subject. A quiet commit shows only by its time.
      return (subject !== "" && /["' ]/.test(command.split(subject)[1]?.[0] ?? "")) ||
        (commits.length === 0 && outcome === "passed" && committedAt <= endedAt);
    },
  );
  return made || history.summary.pullRequests.some(({ number }) => number === merges)
    ? "session"
    : "other";
}

async function findMerged(
  config: GitConfig,
  since: number,
  history: SessionHistory | undefined,
): Promise<SessionEvidence["merged"]> {
  const repositories = new Set(
    listRemotes(config).flatMap(({ hosted }) => FORGE.repositoryName(hosted) ?? []),
  );
  if (repositories.size === 0) throw new StewardError("no remote is on GitHub");
  const merged = await Promise.all(
    [...repositories].map((name) => FORGE.listMergedSince(name, since)),
  );
  return merged.flat().map((one) => {
    const own = history?.summary.pullRequests.some(({ url }) => url === one.url) ||
      history?.summary.branch === one.headBranch;
    return { ...one, by: own ? "session" : history ? "other" : "unknown" };
  });
}
