// Sessions whose conversations are kept.

import { DAY } from "../../lib/base/clock.ts";
import { listKeptTranscripts } from "../../lib/store/transcripts/list.ts";
import { fireHooks } from "../support/hooks.ts";
import { Transcript } from "../support/transcript.ts";

/** A session that spoke of a word in `cwd`, some days ago. */
export function talked(world, cwd, word, { days = 1, reply = "Done." } = {}) {
  const time = new Date(Date.now() - days * DAY);
  const transcript = new Transcript({ cwd, start: time.getTime() }).prompt(`Plan the ${word}`);
  const path = transcript.say(reply).save(world);
  Deno.utimeSync(path, time, time);
  return { id: transcript.sessionId, path, cwd, transcript };
}

/** Runs the snapshot hook of a turn's end, and waits for it. */
export function stop(world, { id, path, cwd }) {
  const fields = { session_id: id, transcript_path: path, cwd };
  return fireHooks(world, "Stop", fields, { only: /snapshot/ });
}

export function keptIds({ places }) {
  return listKeptTranscripts(places).files.map(({ sessionId }) => sessionId).sort();
}

export async function statusOf(world) {
  const rows = await world.json(["status", "--offline"]);
  return rows.map(({ name, group, sessionId }) => [name, group, sessionId]).sort();
}
