import { join } from "node:path";
import { DAY, MINUTE } from "../../lib/base/clock.ts";
import { Transcript } from "../support/transcript.ts";
import { write } from "../support/world.ts";

/** Saves a session of one turn, which ends in `say` or else in whatever `then` adds. Gives its id. */
export function session(
  world,
  cwd,
  { idle = 3 * DAY, say = "Done.", title, cleared, then, ...options } = {},
) {
  const made = new Transcript({ cwd, start: Date.now() - idle, ...options });
  if (cleared) made.prompt("<command-name>/clear</command-name>", {});
  if (title) made.title(title);
  made.prompt("Mend it");
  if (then) then(made);
  else made.say(say);
  made.save(world);
  return made.sessionId;
}

/** A session with a client. `set` changes what the client says of itself. */
export function liveSession(world, cwd, fields, options) {
  const sessionId = session(world, cwd, { idle: MINUTE, ...options });
  const pid = fields.pid ?? world.liveClient({}).pid;
  const entry = { pid, cwd, sessionId, startedAt: Date.now(), ...fields };
  const set = (changes) =>
    write(
      join(world.places.sessions, `${pid}.json`),
      JSON.stringify({ ...entry, statusUpdatedAt: Date.now(), ...changes }),
    );
  set({});
  return { sessionId, pid, set };
}
