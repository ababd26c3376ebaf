/** How long a conversation is kept. docs/status.md states the rule. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { DAY } from "../../base/clock.ts";
import { memoize } from "../../base/concurrency.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import type { Settings } from "../../base/settings.ts";
import { locateAt } from "../../git/checkout.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { readActivity } from "../../model/session/activity.ts";
import { closingQuestion, readHistory } from "../../model/session/history.ts";
import { tasksOf } from "../../model/session/open_work.ts";
import { readChanges } from "../../model/worktree/changes.ts";
import { listSeries, rootsOf } from "../checkouts/series.ts";
import { listParks } from "../parks/records.ts";
import { latestIn } from "../snapshots/records.ts";
import { listRetention } from "../upkeep/retention.ts";
import {
  ageLimit,
  isOlderThan,
  type KeptConversation,
  listConversations,
  readKeptRecord,
  removeConversation,
  transcriptOf,
  withTranscriptsLock,
  writeKeptRecord,
} from "./records.ts";

/**
 * - `open`: the checkout is parked, has a loss, or is a linked worktree that is still there.
 * - `unsaved`: it is a primary checkout, with changes or with unpushed commits.
 */
export type WorkState = "open" | "unsaved" | "finished";

/** A conversation that was left open stays this long, even if nothing else is left of its work. */
const LEFT_OPEN_FOR = 90 * DAY;

/** Tells the state of the work in the checkout that is, or was, at a path. In doubt it is open. */
export function createWorkStateReader(
  places: Places,
  settings: Settings,
): (root: string) => Promise<WorkState> {
  const [all, parks] = [listSeries(places), listParks(places)];
  const read = async (root: string): Promise<WorkState> => {
    const own = all.filter((series) => rootsOf(series).map(pathKey).includes(pathKey(root)));
    const roots = [...new Set([root, ...own.flatMap(rootsOf)])];
    const present = roots.map(locateAt).flatMap((at) => at.kind === "checkout" ? at.checkout : []);
    const isParked = parks.some(({ worktrees }) =>
      worktrees.some(({ root }) => roots.includes(root))
    );
    const mayBeLost = own.some((series) =>
      series.presence === "unlinked" || series.presence === "unplugged" ||
      listRetention(series, settings).some(([, { because }]) =>
        because === "lost" || (because === "latest" && series.presence === "gone")
      )
    );
    if (isParked || mayBeLost || present.some(({ linked }) => linked)) return "open";
    for (const checkout of present) {
      const hasCommits = own.some((series) => latestIn(series)?.commits);
      if (hasCommits || (await readChanges(checkout)).files.length > 0) return "unsaved";
    }
    return "finished";
  };
  return memoize(async (root: string) => {
    const state = await probe(() => read(root));
    return state.ok ? state.value : "open";
  });
}

/** Whether a recent conversation stops in mid-turn, on an error or a question, or with open tasks. */
export function isLeftOpen(places: Places, file: TranscriptFile, now: number): boolean {
  if (isOlderThan(LEFT_OPEN_FOR, file, now)) return false;
  const { answered, lastWord } = readActivity(file) ?? {};
  if (lastWord ? lastWord.failed || closingQuestion(lastWord.text) : answered === false) {
    return true;
  }
  const tasks = probeSync(() => tasksOf(places, file.sessionId, readHistory(file).tasks));
  return tasks.ok && tasks.value.some(({ status }) => status !== "completed");
}

/** Deletes the copies that the rule no longer keeps. */
export async function expireConversations(
  { places, settings, now }: { places: Places; settings: Settings; now: number },
): Promise<void> {
  const conversations = listConversations(places);
  if (conversations.length === 0) return;
  const stateOf = createWorkStateReader(places, settings);
  const limitOf = memoize((agent: KeptConversation["agent"]) => ageLimit(places, agent));
  for (const conversation of conversations) {
    const { agent, sessionId, folder, record } = conversation;
    const states = await Promise.all(record.roots.map(stateOf));
    // Later changes in a primary checkout are another session's, and do not reopen this one.
    const isUnfinished = states.includes("open") ||
      (states.includes("unsaved") && record.finishedAt === undefined);
    const finishedAt = isUnfinished ? undefined : record.finishedAt ?? now;
    const file = transcriptOf(conversation);
    const isDue = (): boolean =>
      record.isForgotten
        ? !agentNamed(agent).transcripts.find(places, sessionId)
        : isOlderThan(limitOf(agent), file, now) ||
          (now - (finishedAt ?? Infinity) >= settings.snapshotDays * DAY &&
            !isLeftOpen(places, file, now));
    await withTranscriptsLock(places, () => {
      // A hook may have added to it meanwhile.
      if (JSON.stringify(readKeptRecord(folder)) !== JSON.stringify(record)) return;
      if (isDue()) removeConversation(folder);
      else if (finishedAt !== record.finishedAt) writeKeptRecord(folder, { ...record, finishedAt });
    });
  }
}
