/** PreToolUse: stops a call that would lose work. If this fails, run.sh stops the call itself. */

import { readHookPayload } from "../lib/adapters/agents/hook.ts";
import { guard } from "../lib/commands/guard/guard.ts";
import { hookClient } from "../lib/model/session/client.ts";
import { findPlaces } from "../lib/base/places.ts";
import { fail, printJson } from "../lib/base/terminal/output.ts";

try {
  const payload = readHookPayload();
  const asker = hookClient(payload);
  const objection = await guard(payload, { places: findPlaces(), asker, now: Date.now() });
  // Silence leaves the call to the user's own rules, which `allow` would override.
  if (objection) {
    printJson({
      hookSpecificOutput: {
        hookEventName: payload.event,
        permissionDecision: objection.decision,
        permissionDecisionReason: objection.reason,
      },
    });
  }
} catch (error) {
  fail(error);
}
