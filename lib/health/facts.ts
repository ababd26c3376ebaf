/** Gathers all that is known of some sessions. */

import { readCompactionSettings } from "../claude/compaction_settings.ts";
import { readCompactions } from "../claude/context.ts";
import { readLiveSessions } from "../claude/registry.ts";
import { isOpen, type Task } from "../claude/tasks.ts";
import type { TranscriptFile } from "../claude/transcript_files.ts";
import { HOUR } from "../system/clock.ts";
import { memoize } from "../system/concurrency.ts";
import { messageOf } from "../system/errors.ts";
import { isAbsent } from "../system/files.ts";
import type { Places } from "../system/places.ts";
import { probeSync } from "../system/probe.ts";
import { readBandState } from "./band_watch.ts";
import { type Condition, examine, needsCloseLook } from "./condition.ts";
import { type Endings, readEndings } from "./endings.ts";
import { readFill } from "./fill.ts";
import { listMarkedSessions, type Mark, readMark } from "./marks.ts";
import { tasksOf } from "./seam.ts";
import { REQUESTS, type Survey, surveySession } from "./survey.ts";

/** A session may go on for so long after writing its handoff, and still have ended with it. */
const WINDING_DOWN = HOUR;

export interface Facts extends Survey {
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
export async function gatherFacts(
  places: Places,
  files: readonly TranscriptFile[],
  { window, currentId, closely = [] }: LookOptions,
): Promise<{ sessions: Facts[]; unreadable: { path: string; reason: string }[] }> {
  const surveys: Survey[] = [];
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
  const endings = await readEndings(places, surveys.flatMap(({ cwd }) => cwd ?? []));
  const settingsIn = memoize((cwd: string | undefined) => readCompactionSettings(places, cwd));
  const marked = new Set(listMarkedSessions(places));

  const sessions = surveys.map((survey): Facts => {
    const { sessionId, cwd, size, progress } = survey;
    const client = clients.find((each) => each.sessionId === sessionId);
    const doubts = client?.doubt ? [`whether it is running: ${client.doubt}`] : [];
    const orDoubt = <T>(read: () => T): T | undefined => {
      const found = probeSync(read);
      if (!found.ok) doubts.push(found.reason);
      return found.ok ? found.value : undefined;
    };
    const compaction = survey.compaction ??
      orDoubt(() => readBandState(places, sessionId))?.compaction;
    const tasks = orDoubt(() => tasksOf(places, sessionId, progress)) ?? [];
    return {
      ...survey,
      condition: examine(
        survey,
        readFill(places, { ...size, sessionId, cwd, compaction, given: window }, settingsIn(cwd)),
      ),
      live: client !== undefined || sessionId === currentId,
      mark: marked.has(sessionId) ? orDoubt(() => readMark(places, sessionId)) : undefined,
      tasks,
      ...whatItLeft(survey, tasks, endings),
      doubts: [...doubts, ...endings.doubts],
    };
  });
  return { sessions, unreadable };
}

function lookAt(file: TranscriptFile, closely: boolean): Survey {
  const glance = closely ? undefined : surveySession(file, REQUESTS.glance);
  if (glance && !needsCloseLook(glance)) return glance;
  const survey = surveySession(file, REQUESTS.close);
  if (closely) survey.compaction ??= readCompactions(file.path).lastAutomatic;
  return survey;
}

function whatItLeft(
  { sessionId, lastActiveAt = 0 }: Survey,
  tasks: readonly Task[],
  { handoffs, archived }: Endings,
): Pick<Facts, "ended" | "nextStep"> {
  const latest = handoffs.get(sessionId);
  const handoff = latest && latest.writtenAt >= lastActiveAt - WINDING_DOWN ? latest : undefined;
  const ended = handoff && `it left a handoff, ${handoff.path}`;
  return {
    ended: ended ?? (archived.has(sessionId) ? "it is archived in the app" : undefined),
    nextStep: tasks.find(isOpen)?.subject,
  };
}
