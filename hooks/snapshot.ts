/** Takes snapshots and tells of losses. snapshot.sh chooses the step. No failure stops a session. */

import { contextAnswer, readHookPayload } from "../lib/adapters/agents/hook.ts";
import { type HookNews, snapshotBeforeCall } from "../lib/store/hooks/before.ts";
import { isFirstWarning } from "../lib/store/hooks/due.ts";
import { takeNotices } from "../lib/store/prompts/notices.ts";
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
  const { snapshotInBackground } = await import("../lib/store/hooks/background.ts");
  await snapshotInBackground(places, payload, Deno.args[1]);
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
  const rewinds = payload.event === "UserPromptSubmit"
    ? takeNotices(places, payload.sessionId)
    : [];
  const context = [say(rewinds), news.losses.length > 0 && `${say(news.losses)}\n${FOR_THE_MODEL}`]
    .filter(Boolean).join("\n");
  const answer = context
    ? contextAnswer(payload.event, context, notice || undefined)
    : { systemMessage: notice };
  if (context || notice) writeAll(Deno.stdout, JSON.stringify(answer));
}
