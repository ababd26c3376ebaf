/** The commands that a view may ask the launcher to run for it. */

import { StewardError } from "../errors.ts";
import { asList, asText, parseObject } from "../json.ts";
import type { CommandName, Mode } from "./table.ts";

/** A command, with its arguments. */
export interface StartRequest {
  command: CommandName;
  args: string[];
}

/** No flag that answers a question is among these, so a view cannot agree to anything itself. */
const ALLOWED_FLAGS = ["--diff", "--offline"];

/** Reads a request, and refuses one that the mode may not make. `memory` is the view's own. */
export function parseRequest(
  text: string,
  { starts = [] }: Mode,
): StartRequest & { memory: unknown } {
  const fields = parseObject(text);
  const command = starts.find((name) => name === fields?.command);
  const args = asList(fields?.args).map((word) => asText(word) ?? "");
  if (!command || args.some((word) => /^(-|$)/.test(word) && !ALLOWED_FLAGS.includes(word))) {
    throw new StewardError("Cannot run what the view asked for: it has no grant for that");
  }
  return { command, args, memory: fields?.memory };
}
