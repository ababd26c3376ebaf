/** The conversations that the client is about to delete. */

import { DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import type { StoreLocations } from "../../adapters/desktop/locations.ts";
import { DAY, formatDuration } from "../../base/clock.ts";
import { modifiedAt } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { inspectSettings } from "../../base/settings.ts";
import { listSome, plural } from "../../base/text/format.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { sessionName } from "../../model/session/names.ts";
import { checkoutRootOf } from "../../model/session/session.ts";
import { transcriptRetention } from "../../model/session/transcripts.ts";
import { listKnownSessions } from "../../store/known_sessions.ts";
import { isKeptCopy, listKeptTranscripts } from "../../store/transcripts/list.ts";
import { ageLimit } from "../../store/transcripts/records.ts";
import { createWorkStateReader, isLeftOpen } from "../../store/transcripts/retention.ts";
import { type CheckOutcome, limited, ok } from "./outcome.ts";

const SOON = 7 * DAY;

/** Only unfinished work with no copy is a cause for concern: the client deletes something every day. */
export async function checkExpiry(
  places: Places,
  stores: StoreLocations,
  now: number,
): Promise<CheckOutcome> {
  const { name: agent, title, transcripts: { list, retentionSetting } } = DEFAULT_AGENT;
  const retention = transcriptRetention(places, agent);
  const rule = `${title} deletes a conversation after ${
    plural(retention.terminal / DAY, "idle day")
  }`;
  const timeLeft = ({ path }: TranscriptFile, period: number): number =>
    (modifiedAt(path) ?? now) + period - now;
  const shortest = Math.min(retention.terminal, retention.desktop);
  const mayBeAny = list(places).files.some((file) => timeLeft(file, shortest) < SOON);
  const sessions = mayBeAny ? (await listKnownSessions(places, { stores })).sessions : [];
  const due = sessions.filter((session) => session.agent === agent).flatMap((session) => {
    const [file] = session.transcripts;
    if (!file || isKeptCopy(places, file)) return [];
    const left = timeLeft(file, retention[session.source === "desktop" ? "desktop" : "terminal"]);
    return left < SOON ? [{ session, file, left }] : [];
  }).sort((a, b) => a.left - b.left);
  if (due.length === 0) return ok(`${rule}, and none is due within a week`);

  const stateOf = createWorkStateReader(places, inspectSettings(places).values);
  const kept = new Set(listKeptTranscripts(places, now).files.map(({ sessionId }) => sessionId));
  const unfinished = [];
  for (const { session, file, left } of due) {
    const root = checkoutRootOf(session);
    const isFinished = !root || await stateOf(root) === "finished";
    if (isFinished && !isLeftOpen(places, file, now)) continue;
    const when = left > 0 ? `in ${formatDuration(left)}` : "at any moment";
    unfinished.push({
      text: `${sessionName(session)} (${when})`,
      isKept: kept.has(file.sessionId),
    });
  }
  const bare = unfinished.filter(({ isKept }) => !isKept);
  const describe = (label: string, some: readonly { text: string }[]): string[] =>
    some.length > 0 ? [`${label}: ${listSome(some.map(({ text }) => text), 5)}`] : [];
  const found = [
    `${rule}, and ${due.length} will go within a week`,
    ...describe("Unfinished, with no copy", bare),
    ...describe("Unfinished, and Steward has a copy", unfinished.filter(({ isKept }) => isKept)),
  ].join("\n");
  const raise =
    `To keep them longer, raise ${retentionSetting?.key}: steward setup --keep-days 365`;
  if (bare.length === 0 || ageLimit(places, agent) < Infinity) return ok(`${found}\n${raise}`);
  return limited(found, `To copy unfinished work now: steward setup\n${raise}`);
}
