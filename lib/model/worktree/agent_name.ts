/** The name under which a checkout's sessions sign their handoffs and comments. */

import { basename, join } from "../../base/files/quick_path.ts";
import { readText } from "../../base/files/read.ts";
import { splitLines } from "../../base/text/format.ts";
import { CLONE_NAME, safeName } from "./repository.ts";

/** The agent that works in a checkout. Several may have one name: only paths tell them apart. */
export function agentOf(root: string): string {
  const given = parseAgentId(readText(join(root, ".env.clone")) ?? "");
  return given ? safeName(given) : agentInName(basename(root));
}

function agentInName(folder: string): string {
  const [, , workspace, clone] = CLONE_NAME.exec(folder) ?? [];
  if (clone) return `agent-w${workspace}-c${clone}`;
  return `agent-${/-(\d+)$/.exec(folder)?.[1] ?? 0}`;
}

/** The last `AGENT_ID` that the text of an environment file sets. */
export function parseAgentId(text: string): string | undefined {
  const value = splitLines(text)
    .flatMap((line) => /^\s*(?:export\s+)?AGENT_ID\s*=(.*)$/is.exec(line)?.[1] ?? []).at(-1) ?? "";
  const quoted = /^\s*(["'])(.*?)\1/s.exec(value)?.[2];
  return (quoted ?? value.replace(/\s#.*/s, "")).trim() || undefined;
}

/** The agent's name, unless it is only the one that every unnamed checkout has. */
export function chosenName(agent: string | undefined): string | undefined {
  return agent === "agent-0" ? undefined : agent;
}

/** What a screen calls a checkout: its folder's name, with its agent's if it has one of its own. */
export function checkoutLabel(root: string, agent: string | undefined): string {
  return chosenName(agent) ? `${agent} in ${basename(root)}` : basename(root);
}
