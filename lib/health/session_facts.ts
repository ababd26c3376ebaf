/** Gathers all that is known of some sessions. */

import { readCompactionSettings } from "../claude/compaction_settings.ts";
import { readCompactions } from "../claude/context.ts";
import { observationsFolder, readObservation } from "../claude/observation.ts";
import { readLiveSessions } from "../claude/registry.ts";
import { isOpen, type Task, tasksFolder } from "../claude/tasks.ts";
import { mayHaveEntryIn, type TranscriptFile } from "../claude/transcript_files.ts";
import { chooseWindow } from "../claude/window.ts";
import { bandsFolder, readBandState } from "../context/band_watch.ts";
import { measureFill } from "../context/bands.ts";
import { type Mark, marksFolder, readMark } from "../session/marks.ts";
import { tasksOf } from "../session/progress.ts";
import { HOUR } from "../system/clock.ts";
import { memoize } from "../system/concurrency.ts";
import { messageOf } from "../system/errors.ts";
import { isAbsent } from "../system/files.ts";
import type { Places } from "../system/places.ts";
import { probeSync } from "../system/probe.ts";
import { assessCondition, type Condition, needsCloseLook } from "./condition.ts";
import { type Endings, readRecordedEndings } from "./endings.ts";
import { readRecentTurns, type RecentTurns, REQUESTS } from "./recent_turns.ts";

/** A session may go on for so long after writing its handoff, and still have ended with it. */
const WINDING_DOWN = HOUR;

export interface HealthFacts extends RecentTurns {
  condition: Condition;
  /** A client runs it, or could not be shown to have ended. */
  live: boolean;
  mark: Mark | undefined;
  tasks: Task[];
  /** The record of its end, in words. */
  ended: string | undefined;
  /** What it has left to be done next, in words. */
  nextStep: string | undefined;
  /** What could not be read about it. */
  doubts: string[];
}

/** What a look at sessions takes. */
export interface LookOptions {
  /** The tokens that count as 100%. */
  window?: number;
  /** The session that is asking, which is live whatever the registry says. */
  currentId?: string;
  /** These get a close look, and a search for compactions. Others do on showing a symptom. */
  closely?: readonly TranscriptFile[];
}

/** The facts of each session, and why any transcript could not be read. */
export async function gatherHealthFacts(
  places: Places,
  files: readonly TranscriptFile[],
  { window, currentId, closely = [] }: LookOptions,
): Promise<{ sessions: HealthFacts[]; unreadable: { path: string; reason: string }[] }> {
  const surveys: RecentTurns[] = [];
  const unreadable: { path: string; reason: string }[] = [];
  for (const file of files) {
    try {
      surveys.push(lookAt(file, closely.some(({ path }) => path === file.path)));
    } catch (error) {
      unreadable.push({
        path: file.path,
        reason: isAbsent(error) ? "it has gone" : messageOf(error),
      });
    }
  }
  const clients = await readLiveSessions(places);
  const endings = await readRecordedEndings(places, surveys.flatMap(({ cwd }) => cwd ?? []));
  const settingsIn = memoize((cwd: string | undefined) => readCompactionSettings(places, cwd));
  /** Reads what is stored of a session in a folder. A failure adds to its doubts. */
  const readerOf = <T>(folder: string, read: (survey: RecentTurns) => T) => {
    const mayHave = mayHaveEntryIn(folder);
    return (survey: RecentTurns, doubts: string[]): T | undefined => {
      const found = probeSync(() => mayHave(survey.sessionId) ? read(survey) : undefined);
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
  const storedTasks = readerOf(
    tasksFolder(places),
    (one) => tasksOf(places, one.sessionId, one.progress),
  );

  const sessions = surveys.map((survey): HealthFacts => {
    const { sessionId, cwd, size, progress } = survey;
    const client = clients.find((each) => each.sessionId === sessionId);
    const doubts = client?.doubt ? [`whether it is running: ${client.doubt}`] : [];
    const tasks = storedTasks(survey, doubts) ?? progress.tasks.tasks;
    const evidence = {
      given: window,
      tokens: size.tokens ?? 0,
      model: size.model,
      observed: observed(survey, doubts),
      compaction: survey.compaction ?? bandsOf(survey, doubts)?.compaction,
      settings: settingsIn(cwd),
    };
    return {
      ...survey,
      condition: assessCondition(survey, measureFill(size.tokens, chooseWindow(evidence))),
      live: client !== undefined || sessionId === currentId,
      mark: markOf(survey, doubts),
      tasks,
      ...whatItLeft(survey, tasks, endings),
      doubts: [...doubts, ...endings.doubts],
    };
  });
  return { sessions, unreadable };
}

function lookAt(file: TranscriptFile, closely: boolean): RecentTurns {
  const glance = closely ? undefined : readRecentTurns(file, REQUESTS.glance);
  if (glance && !needsCloseLook(glance)) return glance;
  const survey = readRecentTurns(file, REQUESTS.close);
  if (closely) survey.compaction ??= readCompactions(file.path).lastAutomatic;
  return survey;
}

function whatItLeft(
  { sessionId, lastActiveAt = 0 }: RecentTurns,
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
