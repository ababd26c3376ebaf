/** `steward status --line`: a status line for Claude Code. It runs often, so it loads little. */

import { AGENTS, DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import { exists, MAX_TEXT_BYTES, readInput } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { plural } from "../../base/text/format.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { readUnsaved, type Unsaved } from "../../safety/unsaved.ts";

/** A part that could not be read is null. */
export interface StatusLine {
  contextPercent: number | null;
  uncommittedFiles: number | null;
  ignoredFiles: number | null;
  unpushedCommits: number | null;
  othersWaiting: number | null;
}

/** The client gives its status line some JSON on standard input. */
export async function readStatusLine(places: Places): Promise<StatusLine> {
  const input = Deno.stdin.isTerminal() ? "" : readInput("-", MAX_TEXT_BYTES);
  const { sessionId, cwd, contextPercent = null } = DEFAULT_AGENT.statusLine.parseInput(input);
  const [unsaved, waiting] = await Promise.all([
    probe(async () => {
      const checkout = cwd && exists(cwd) ? findCheckout(cwd) : undefined;
      return checkout && await readUnsaved(places, checkout);
    }),
    probe(() => countWaiting(places, sessionId)),
  ]);
  const count = (part: Exclude<keyof Unsaved, "head" | "branch">): number | null =>
    unsaved.ok ? unsaved.value?.[part].length ?? 0 : null;
  return {
    contextPercent,
    uncommittedFiles: count("uncommitted"),
    ignoredFiles: count("ignored"),
    unpushedCommits: count("unpushed"),
    othersWaiting: waiting.ok ? waiting.value : null,
  };
}

async function countWaiting(places: Places, ownId: string | undefined): Promise<number> {
  // Usually nobody does, and then no process need be listed.
  const agents = AGENTS.filter((agent) => agent.mayBeWaiting?.(places));
  if (agents.length === 0) return 0;
  const { readClients } = await import("../../model/session/live.ts");
  const waiting = (await readClients(places, agents))
    .filter(({ status, sessionId }) => status === "waiting" && sessionId !== ownId);
  return new Set(waiting.map((client) => client.background?.jobId ?? client)).size;
}

export function renderStatusLine(line: StatusLine): string {
  const { contextPercent, uncommittedFiles: files, unpushedCommits: commits, othersWaiting } = line;
  const unsaved = [
    files && plural(files, "uncommitted file"),
    line.ignoredFiles && plural(line.ignoredFiles, "ignored file"),
    commits && plural(commits, "unpushed commit"),
  ];
  return [
    contextPercent !== null && `context ${contextPercent}%`,
    files === null || commits === null
      ? "cannot read git"
      : unsaved.filter(Boolean).join(", ") || "nothing unsaved",
    othersWaiting &&
    `${plural(othersWaiting, "other session waits", "other sessions wait")} for you`,
  ].filter(Boolean).join(" · ");
}
