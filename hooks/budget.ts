/** UserPromptSubmit: when the context enters a higher band, asks the model to weigh its budget. */

import { contextAnswer, readHookPayload } from "../lib/adapters/agents/hook.ts";
import { agentNamed } from "../lib/adapters/agents/list.ts";
import { enterBand } from "../lib/model/context/band_watch.ts";
import { hookClient } from "../lib/model/session/client.ts";
import { messageOf } from "../lib/base/errors.ts";
import { exists } from "../lib/base/files/read.ts";
import { asText } from "../lib/base/json.ts";
import { findPlaces } from "../lib/base/places.ts";
import { writeAll } from "../lib/base/files/write.ts";

try {
  const payload = readHookPayload();
  const { event, sessionId, transcriptPath: path, cwd, raw } = payload;
  const { transcripts } = agentNamed(hookClient(payload).agent);
  const places = findPlaces();
  const file = path && exists(path) ? transcripts.at(sessionId, path) : undefined;
  const fill = file && enterBand(places, file, cwd);
  if (fill) {
    // Needed at most four times in a context, so not loaded for every prompt.
    const { budgetNotice } = await import("../lib/commands/budget/notice.ts");
    const notice = budgetNotice(places, file, fill, asText(raw.prompt));
    writeAll(Deno.stdout, JSON.stringify(contextAnswer(event, notice)));
  }
} catch (error) {
  // With exit code 0 this goes to the client's log only, and the prompt goes ahead.
  writeAll(Deno.stderr, `Steward: ${messageOf(error)}\n`);
}
