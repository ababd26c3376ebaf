/** Takes snapshots and tells of losses. snapshot.sh chooses the step. No failure stops a session. */

import { contextAnswer, readHookPayload } from "../lib/adapters/agents/hook.ts";
import { type HookNews, snapshotBeforeCall } from "../lib/store/hooks/before.ts";
import { isFirstWarning } from "../lib/store/hooks/due.ts";
import { messageOf } from "../lib/base/errors.ts";
import { findPlaces } from "../lib/base/places.ts";
import { writeAll } from "../lib/base/files/write.ts";
import { harmless } from "../lib/base/text/escape.ts";

const FOR_THE_MODEL = "If this was meant, go on. If not, tell the user, and ask before you run it.";

const places = findPlaces();
const payload = readHookPayload();

async function run(step: string | undefined): Promise<HookNews | void> {
  if (step === "before") return await snapshotBeforeCall(places, payload);
  if (step === "tell") {
    return await (await import("../lib/store/hooks/tell.ts")).tellOfLosses(places, payload);
  }
  await (await import("../lib/store/hooks/background.ts")).snapshotInBackground(places, payload);
}

const news = await run(Deno.args[0]).catch((error): HookNews => ({
  losses: [],
  warnings: [`Snapshots failed: ${messageOf(error)}. To try again: steward snapshot`],
}));
if (news && Deno.args[0] !== "background") {
  const say = (lines: string[]): string =>
    lines.map((line) => harmless(`Steward: ${line}`)).join("\n");
  const warnings = news.warnings.filter((one) => isFirstWarning(places, payload.sessionId, one));
  const notice = say([...news.losses, ...warnings]);
  const answer = news.losses.length > 0
    ? contextAnswer(payload.event, `${say(news.losses)}\n${FOR_THE_MODEL}`, notice)
    : { systemMessage: notice };
  if (notice) writeAll(Deno.stdout, JSON.stringify(answer));
}
