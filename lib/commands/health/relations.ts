/** Which sessions are about one piece of work, and which of them is the one to go on in. Pure. */

import { DAY, formatDuration } from "../../base/clock.ts";
import type { HealthFacts } from "./session_facts.ts";
import { groupByTask } from "./same_task.ts";

/** Related sessions. One with no relative is a group of its own. */
export interface Group {
  /** The best candidate for canonical comes first. */
  members: [HealthFacts, ...HealthFacts[]];
  /** Why the first is proposed as canonical. */
  reason: string;
  /** The candidates for canonical, if there are several and nothing decides between them. */
  rivals: HealthFacts[];
}

/** Groups forks with their origins, references with their canonical session, and retries. */
export function groupSessions(sessions: readonly HealthFacts[]): Map<HealthFacts, Group> {
  const tasks = Map.groupBy(
    groupByTask(sessions).flatMap((tries, task) => tries.map((session) => ({ session, task }))),
    ({ session }) => session,
  );
  const keysOf = (session: HealthFacts): (string | number)[] => [
    ...session.lineage,
    ...session.mark?.canonical ? [session.mark.canonical] : [],
    ...(tasks.get(session) ?? []).map(({ task }) => task),
  ];
  const holders = Map.groupBy(
    sessions.flatMap((session) => keysOf(session).map((key) => ({ key, session }))),
    ({ key }) => key,
  );
  const groups = new Map<HealthFacts, Group>();
  for (const first of sessions) {
    if (groups.has(first)) continue;
    // A set's loop also visits what is added during it.
    const found = new Set([first]);
    for (const member of found) {
      for (const key of keysOf(member)) {
        for (const { session } of holders.get(key) ?? []) found.add(session);
        holders.delete(key);
      }
    }
    const group = rank(first, [...found]);
    for (const member of found) groups.set(member, group);
  }
  return groups;
}

/** Whether it stopped in the middle of a turn. */
export function isCutOff({ progress, live }: HealthFacts): boolean {
  return !live && !progress.answered && !progress.exited;
}

function isSound(session: HealthFacts): boolean {
  return session.condition.states.length === 0 && !isCutOff(session);
}

/** Whether the work has clearly moved from `old` to `successor`. */
export function supersedes(successor: HealthFacts, old: HealthFacts): boolean {
  if (successor === old || old.live || old.mark?.role === "canonical" || isSetAside(successor)) {
    return false;
  }
  if (successor.mark?.role === "canonical") return true;
  const { lastActiveAt: stopped = 0 } = old.summary;
  const { summary: { lastActiveAt = 0, startedAt = 0 }, recentSince = 0 } = successor;
  if (lastActiveAt === stopped) {
    return successor.isFork && !old.isFork && !successor.lineage.isDisjointFrom(old.lineage);
  }
  if (lastActiveAt < stopped) return false;
  const lastReply = old.steps.at(-1)?.id;
  const holdsAllOfIt = lastReply !== undefined &&
    successor.steps.some(({ id }) => id === lastReply);
  const beganAfresh = startedAt > stopped && isSound(successor);
  return holdsAllOfIt || beganAfresh || recentSince > stopped || lastActiveAt - stopped > DAY;
}

function isSetAside({ mark }: HealthFacts): boolean {
  return mark !== undefined && mark.role !== "canonical";
}

/** A way to compare sessions. The higher score wins, for the reason given. */
type Criterion = [reason: string, score: (session: HealthFacts) => number];

const ACTIVE_LAST: Criterion = ["it was active last", ({ summary }) => summary.lastActiveAt ?? 0];

function rank(any: HealthFacts, members: readonly HealthFacts[]): Group {
  const passedOver = new Set(
    members.filter((old) => members.some((successor) => supersedes(successor, old))),
  );
  const criteria: Criterion[] = [
    ["you chose it", ({ mark }) => mark?.role === "canonical" ? mark.markedAt + 1 : 0],
    ["you set the others aside", (session) => Number(!isSetAside(session))],
    ["the work went on in it", (session) => Number(!passedOver.has(session))],
    ["it is in the best health", (session) => Number(isSound(session))],
    ["it is running", ({ live }) => Number(live)],
    ACTIVE_LAST,
  ];
  const deciding = (a: HealthFacts, b: HealthFacts): Criterion | undefined =>
    criteria.find(([, score]) => score(a) !== score(b));
  const [best = any, ...others] = members.toSorted((a, b) => {
    const score = deciding(a, b)?.[1];
    return score ? score(b) - score(a) : a.path < b.path ? -1 : 1;
  });
  const [second] = others;
  const lead = (best.summary.lastActiveAt ?? 0) - (second?.summary.lastActiveAt ?? 0);
  const criterion = second && deciding(best, second);
  const reason = criterion?.[0] ?? (second ? "nothing tells them apart" : "it has no relatives");

  const open = members.filter((session) =>
    !passedOver.has(session) && !isSetAside(session) && !session.ended
  );
  const decided = best.mark?.role === "canonical" || members.some(({ live }) => live) ||
    open.filter(isSound).length === 1;
  return {
    members: [best, ...others],
    reason: criterion === ACTIVE_LAST ? `${reason}, by ${formatDuration(lead)}` : reason,
    rivals: open.length > 1 && !decided ? open : [],
  };
}
