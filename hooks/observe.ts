/** Stop, StopFailure and SessionEnd: records what only hooks hear, such as the size of the window. */

import { readHookPayload } from "../lib/adapters/agents/hook.ts";
import { observe } from "../lib/model/session/observation.ts";
import { messageOf } from "../lib/base/errors.ts";
import { findPlaces } from "../lib/base/places.ts";
import { writeAll } from "../lib/base/files/write.ts";

try {
  observe(findPlaces(), readHookPayload(), Date.now());
} catch (error) {
  // With exit code 0 this goes to the client's log only: a fault here is not worth a word each turn.
  writeAll(Deno.stderr, `Steward: ${messageOf(error)}\n`);
}
