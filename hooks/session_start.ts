/** SessionStart: gives the model the command to use, the mailbox and the startup note. */

import {
  contextAnswer,
  MAX_CONTEXT_CHARACTERS,
  readHookPayload,
} from "../lib/adapters/agents/hook.ts";
import { reinit } from "../lib/commands/mailbox/deliver.ts";
import { hookClient } from "../lib/model/session/client.ts";
import { referenceNotice } from "../lib/model/session/marks.ts";
import { describeCommand } from "../lib/commands/startup/command.ts";
import { startupNote } from "../lib/commands/startup/note.ts";
import { readEnv } from "../lib/base/env.ts";
import { messageOf, StewardError } from "../lib/base/errors.ts";
import { asText } from "../lib/base/json.ts";
import { findPlaces } from "../lib/base/places.ts";
import { harmless } from "../lib/base/text/escape.ts";
import { excerpt } from "../lib/base/text/format.ts";
import { fail, printJson } from "../lib/base/terminal/output.ts";

const STARTUP_NOTE_CHARACTERS = 3500;
const GAP = "\n\n";

const context: string[] = [];
const notices: string[] = [];

/** Adds a part to the context. One that fails is shown to the user, and stops no other. */
async function add(part: () => Promise<string | undefined> | string | undefined): Promise<void> {
  try {
    const text = await part();
    if (text) context.push(text);
  } catch (error) {
    const fix = error instanceof StewardError && error.fix ? ` ${error.fix}` : "";
    notices.push(harmless(`Steward: ${messageOf(error)}.${fix}`));
  }
}

try {
  const payload = readHookPayload();
  const { event, sessionId, transcriptPath, cwd = ".", raw } = payload;
  const source = asText(raw.source) ?? "startup";
  const places = findPlaces();
  const now = Date.now();

  const client = hookClient(payload);

  await add(() => describeCommand(client.agent, readEnv("CLAUDE_PLUGIN_ROOT") ?? ""));
  if (source === "resume") {
    await add(() => {
      const notice = referenceNotice(places, sessionId);
      if (notice) notices.push(notice);
      return notice;
    });
    await add(async () => {
      if (!transcriptPath) return undefined;
      const [{ wrongFolderNotice }, { transcriptAt }] = await Promise.all([
        import("../lib/model/session/wrong_folder.ts"),
        import("../lib/model/session/transcripts.ts"),
      ]);
      const notice = wrongFolderNotice(places, transcriptAt(sessionId, transcriptPath), cwd);
      if (notice) notices.push(notice);
      return notice;
    });
  }
  // Any other start carries on a context that has had the note.
  if (source === "startup" || source === "clear") {
    await add(() => startupNote({ places, cwd, now, budget: STARTUP_NOTE_CHARACTERS }));
  }
  // Last, since a note that it loads is consumed.
  await add(async () => {
    const budget = MAX_CONTEXT_CHARACTERS - (context.join(GAP) + GAP).length - 1;
    const { outcome, notes, text } = await reinit(places, { source, client, cwd, budget, now });
    if (outcome === "loaded") {
      const titles = notes.map(({ title }) => `"${harmless(excerpt(title, 60))}"`).join(" and ");
      notices.push(`Steward loaded the ${notes.length > 1 ? "notes" : "note"} ${titles}.`);
    }
    return text;
  });
  printJson(contextAnswer(event, context.join(GAP), notices.join("\n") || undefined));
} catch (error) {
  fail(error);
}
