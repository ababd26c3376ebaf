/** Gathers all that is known of some sessions. */

import { dirname, join, relative } from "node:path";
import { agentNamed } from "../../adapters/agents/list.ts";
import { bandsFolder, readBandState } from "../../model/context/band_watch.ts";
import { measureFill, readWindowRule } from "../../model/context/fill.ts";
import { readClients } from "../../model/session/live.ts";
import { type Mark, marksFolder, readMark } from "../../model/session/marks.ts";
import { observationsFolder, readObservation } from "../../model/session/observation.ts";
import { tasksOf } from "../../model/session/open_work.ts";
import { listRelatedTranscripts } from "../../model/session/transcripts.ts";
import type { Park } from "../../store/parks/park.ts";
import { HOUR } from "../../base/clock.ts";
import { memoize } from "../../base/concurrency.ts";
import { messageOf } from "../../base/errors.ts";
import { exists, isAbsent, mayHaveEntryIn } from "../../base/files/read.ts";
import { isWithin, realPath, realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync, type Unreadable } from "../../base/probe.ts";
import { readCompactions } from "../../model/transcript/context_size.ts";
import type { AgentName, Task, TranscriptFile } from "../../interfaces/entry.ts";
import { isOpen } from "../../model/transcript/tasks.ts";
import { readChanges } from "../../model/worktree/changes.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { assessCondition, type Condition, needsFullScan } from "./condition.ts";
import { type Endings, readRecordedEndings } from "./endings.ts";
import { readRecentTurns, type RecentTurns, REQUESTS } from "./recent_turns.ts";

/** A handoff still counts as a session's end if no more than this much work followed it. */
const WINDING_DOWN = HOUR;

export interface HealthFacts extends RecentTurns {
  condition: Condition;
  /** Its client is running, or may be. */
  live: boolean;
  mark: Mark | undefined;
  tasks: Task[];
  inApp: boolean;
  /** Its checkout's uncommitted files, if its transcript hints at some and git could tell. */
  uncommitted: string[] | undefined;
  /** The id of the park that holds the worktree which it ran in. */
  parkedAs: string | undefined;
  /** How it is known to have ended, as a phrase. */
  ended: string | undefined;
  /** What it has left to be done next, in words. */
  nextStep: string | undefined;
  /** What could not be read about it. */
  doubts: string[];
}

/** Options for a scan of sessions. */
export interface LookOptions {
  /** The tokens that count as 100%. */
  window?: number;
  /** The session that is asking, which is live whatever the registry says. */
  currentId?: string;
  /** These always get a full scan and a search for compactions. Others only with a symptom. */
  closely?: readonly TranscriptFile[];
}

/** The facts of each session, and why any transcript could not be read. */
export async function gatherHealthFacts(
  places: Places,
  files: readonly TranscriptFile[],
  { window, currentId, closely = [] }: LookOptions,
): Promise<{ sessions: HealthFacts[]; unreadable: Unreadable[] }> {
  const allTurns: RecentTurns[] = [];
  const unreadable: Unreadable[] = [];
  for (const file of files) {
    try {
      allTurns.push(scanTranscript(file, closely.some(({ path }) => path === file.path)));
    } catch (error) {
      unreadable.push({
        path: file.path,
        reason: isAbsent(error) ? "it has gone" : messageOf(error),
      });
    }
  }
  const clients = await readClients(places);
  const endings = await readRecordedEndings(
    places,
    allTurns.flatMap(({ summary }) => summary.cwd ?? []),
  );
  const parks = await readParked(places);
  const windowRuleOf = memoize((agent: AgentName) =>
    memoize((cwd: string | undefined) => readWindowRule(places, agent, cwd))
  );
  /** Reads what is stored of a session in a folder. A failure adds to its doubts. */
  const readerOf = <T>(folder: string, read: (turns: RecentTurns) => T) => {
    const mayHave = mayHaveEntryIn(folder);
    return (turns: RecentTurns, doubts: string[]): T | undefined => {
      const found = probeSync(() => mayHave(turns.sessionId) ? read(turns) : undefined);
      if (!found.ok) doubts.push(found.reason);
      return found.ok ? found.value : undefined;
    };
  };
  const markOf = readerOf(marksFolder(places), (one) => readMark(places, one.sessionId));
  const bandsOf = readerOf(bandsFolder(places), (one) => readBandState(places, one.sessionId));
  const observed = readerOf(
    observationsFolder(places),
    (one) => readObservation(places, one.sessionId),
  );
  const storedTasksOf = memoize((agent: AgentName) => {
    const folder = agentNamed(agent).tasks?.folder(places);
    return folder === undefined
      ? undefined
      : readerOf(folder, (one) => tasksOf(places, one.sessionId, one.progress.tasks));
  });

  const uncommittedIn = memoize(readUncommitted);
  const sessions = await Promise.all(allTurns.map(async (turns): Promise<HealthFacts> => {
    const { sessionId, summary: { cwd }, size, progress } = turns;
    const client = clients.find((each) => each.sessionId === sessionId);
    const doubts = client?.doubt ? [`whether it is running: ${client.doubt}`] : [];
    const tasks = storedTasksOf(turns.format.agent)?.(turns, doubts) ?? progress.tasks;
    const evidence = {
      given: window,
      tokens: size.tokens ?? 0,
      model: size.model,
      window: size.window,
      observed: observed(turns, doubts),
      compaction: turns.compaction ?? bandsOf(turns, doubts)?.compaction,
    };
    const chooseWindow = windowRuleOf(turns.format.agent)(cwd);
    const live = client !== undefined || sessionId === currentId;
    const looksUnfinished = !progress.answered ||
      progress.failing.size + progress.editedSinceCommit.size > 0;
    return {
      ...turns,
      inApp: endings.inApp.has(sessionId),
      parkedAs: cwd && !live
        ? parks.find(({ root }) => isWithin(root, realPathOrSame(cwd)))?.id
        : undefined,
      uncommitted: cwd && looksUnfinished && !live ? await uncommittedIn(cwd) : undefined,
      condition: assessCondition(turns, measureFill(size.tokens, chooseWindow(evidence))),
      live,
      mark: markOf(turns, doubts),
      tasks,
      ...whatItLeft(turns, tasks, endings),
      doubts: [...doubts, ...endings.doubts],
    };
  }));
  return { sessions, unreadable };
}

/** Reading parks takes a package, which is loaded only if Steward has stored anything. */
async function readParked(places: Places): Promise<Park[]> {
  if (![places.store, places.steward].some(exists)) return [];
  return [...(await import("../../store/parks/lookup.ts")).parkedWorktrees(places).values()];
}

function scanTranscript(file: TranscriptFile, closely: boolean): RecentTurns {
  const quick = closely ? undefined : readRecentTurns(file, REQUESTS.quick);
  if (quick && !needsFullScan(quick)) return quick;
  const turns = readRecentTurns(file, REQUESTS.full);
  if (closely) turns.compaction ??= readCompactions(file).lastAutomatic;
  return turns;
}

function whatItLeft(
  { sessionId, summary: { lastActiveAt = 0 } }: RecentTurns,
  tasks: readonly Task[],
  { handoffs, archived }: Endings,
): Pick<HealthFacts, "ended" | "nextStep"> {
  const latest = handoffs.get(sessionId);
  const handoff = latest && latest.writtenAt >= lastActiveAt - WINDING_DOWN ? latest : undefined;
  const ended = handoff && `it left a handoff, ${handoff.path}`;
  return {
    ended: ended ?? (archived.has(sessionId) ? "it is archived in the app" : undefined),
    nextStep: tasks.find(isOpen)?.subject,
  };
}

/** The uncommitted files of the checkout around `cwd`, with paths as its tool calls write them. */
async function readUncommitted(cwd: string): Promise<string[] | undefined> {
  const found = await probe(async () => {
    const checkout = exists(cwd) ? findCheckout(cwd) : undefined;
    if (!checkout) return undefined;
    const root = join(cwd, relative(realPath(cwd), checkout.root));
    return (await readChanges(checkout)).files.map(({ path }) => join(root, path));
  });
  return found.ok ? found.value : undefined;
}

/** The transcripts without duplicates, followed by those that may be related to them. */
export function withRelatives(places: Places, files: readonly TranscriptFile[]): TranscriptFile[] {
  const ids = new Set(files.map(({ sessionId }) => sessionId));
  const related = listRelatedTranscripts(places, files.map(({ path }) => dirname(path)));
  return [
    ...new Map(files.map((file) => [file.path, file])).values(),
    ...related.filter(({ sessionId }) => !ids.has(sessionId)),
  ];
}
