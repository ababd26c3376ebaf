/** Telling the model how to run Steward in its agent's shell. Pure. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { shellWord } from "../../base/text/escape.ts";
import type { AgentName } from "../../interfaces/entry.ts";

/** `root` is the plugin's folder. */
export function describeCommand(
  agent: AgentName | undefined,
  root: string,
  os: string = Deno.build.os,
): string {
  const opening = "The Steward plugin's skills run the command `steward`";
  if (agentNamed(agent).hooks?.runsPowerShell?.("Bash", os)) {
    return `${opening}. If that is not found, ask the user to install it. PowerShell has no ` +
      "here-documents: where a skill has one, write the text to a file and give its path for `-`.";
  }
  const path = shellWord(`${root}/hooks/bin/steward`, "linux");
  return `${opening} in Bash. Only if that is not found, use ${path} in its place.`;
}
