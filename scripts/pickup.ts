#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git
/**
 * `steward pickup`: finds the handoff for this branch, and checks it against the repository.
 *
 * @module
 */

import { fence } from "../lib/base/text/fence.ts";
import { handoffFromTranscript } from "../lib/model/handoff/from_transcript.ts";
import { pickUp } from "../lib/commands/pickup/pickup.ts";
import { renderPickup } from "../lib/commands/pickup/report.ts";
import { resolveTranscript } from "../lib/model/session/resolve.ts";
import { UsageError } from "../lib/base/errors.ts";
import { withStore } from "../lib/store/known_sessions.ts";
import { findPlaces } from "../lib/base/places.ts";
import {
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  show,
} from "../lib/base/terminal/command.ts";

export function program(): Command {
  return defineCommand("pickup", [
    "steward pickup",
    "steward pickup login-retry",
    "steward pickup --from-session 0e8a9acf",
  ])
    .argument("[path-or-slug]", "one handoff, in place of the one for this branch")
    .option(
      "--from-session <name>",
      "build a handoff from the transcript of a session that left none",
    )
    .action(async (wanted: string | undefined, flags: JsonFlag & { fromSession?: string }) => {
      if (flags.fromSession === undefined) {
        const pickup = await pickUp(findPlaces(), Deno.cwd(), wanted);
        show(flags, pickup, (_, screen) => renderPickup(pickup, screen, Date.now()));
      } else if (wanted === undefined) await pickUpSession(flags.fromSession, flags);
      else throw new UsageError("Cannot pick up: give a handoff or --from-session, not both");
    });
}

async function pickUpSession(name: string, flags: JsonFlag): Promise<void> {
  const places = findPlaces();
  const transcript = await resolveTranscript(places, name, withStore(places));
  const { note: { title, goal }, cwd = null, text } = await handoffFromTranscript(transcript);
  show(flags, {
    sessionId: transcript.sessionId,
    transcript: transcript.path,
    cwd,
    title,
    goal,
    text,
  }, () => fence(text));
}

if (import.meta.main) await main(program());
