/** `steward status --line`: a status line for Claude Code. It runs often, so it loads no package. */

import { AGENTS, DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import { readGit } from "../../git/read.ts";
import { readRefs } from "../../git/refs.ts";
import { exists, MAX_TEXT_BYTES, readInput } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { plural } from "../../base/text/format.ts";
import type { LiveSession } from "../../interfaces/client.ts";
import { readChanges } from "../../model/worktree/changes.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";

/** A part that could not be read is null. */
export interface StatusLine {
  contextPercent: number | null;
  uncommittedFiles: number | null;
  unpushedCommits: number | null;
  othersWaiting: number | null;
}

/** The client gives its status line some JSON on standard input. */
export async function readStatusLine(places: Places): Promise<StatusLine> {
  const input = Deno.stdin.isTerminal() ? "" : readInput("-", MAX_TEXT_BYTES);
  const { sessionId, cwd, contextPercent = null } = DEFAULT_AGENT.statusLine.parseInput(input);
  const checkout = probeSync(() => cwd && exists(cwd) ? findCheckout(cwd) : undefined);
  const ask = async (count: (root: string) => Promise<number>): Promise<number | null> => {
    const counted = checkout.ok &&
      await probe(async () => checkout.value ? await count(checkout.value.root) : 0);
    return counted && counted.ok ? counted.value : null;
  };
  const [uncommittedFiles, unpushedCommits, waiting] = await Promise.all([
    ask(async (root) => (await readChanges({ root })).files.length),
    ask(countUnpushed),
    probe(() => countWaiting(places, sessionId)),
  ]);
  return {
    contextPercent,
    uncommittedFiles,
    unpushedCommits,
    othersWaiting: waiting.ok ? waiting.value : null,
  };
}

/** The commits that no remote had when last fetched. With no remote, nothing is to be pushed. */
async function countUnpushed(root: string): Promise<number> {
  const flags = ["--count", "--ignore-missing", "HEAD", "--not", "--remotes"];
  const count = Number((await readGit(root, "rev-list", { flags })).stdout);
  return count > 0 && (await readRefs(root, ["refs/remotes"])).size > 0 ? count : 0;
}

async function countWaiting(places: Places, ownId: string | undefined): Promise<number> {
  const waits = ({ status, sessionId }: LiveSession): boolean =>
    status === "waiting" && sessionId !== ownId;
  // Usually nobody does, and then no process need be listed.
  const agents = AGENTS.filter((agent) => agent.readRegistry?.(places).some(waits));
  if (agents.length === 0) return 0;
  const { readClients } = await import("../../model/session/live.ts");
  return (await readClients(places, agents)).filter(waits).length;
}

export function renderStatusLine(line: StatusLine): string {
  const { contextPercent, uncommittedFiles: files, unpushedCommits: commits, othersWaiting } = line;
  const unsaved = [
    files && plural(files, "uncommitted file"),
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
