/** What the client tells the command that draws its status line. */

import { UsageError } from "../../../base/errors.ts";
import { asNumber, asObject, asText, parseObject } from "../../../base/json.ts";
import type { StatusLineInput } from "../../../interfaces/client.ts";

export function parseStatusLineInput(text: string): StatusLineInput {
  const fields = parseObject(text);
  if (!fields) {
    throw new UsageError(
      "Cannot draw the status line: standard input is not Claude Code's JSON",
      "This is for the statusLine setting. For the screen, run steward status.",
    );
  }
  const percent = asNumber(asObject(fields.context_window)?.used_percentage);
  return {
    sessionId: asText(fields.session_id),
    cwd: asText(asObject(fields.workspace)?.current_dir) ?? asText(fields.cwd),
    contextPercent: percent === undefined ? undefined : Math.round(percent),
  };
}
