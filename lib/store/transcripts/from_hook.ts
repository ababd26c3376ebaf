/** Keeping the conversation of the session that a background hook runs for. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { pathKey } from "../../base/files/paths.ts";
import { probe } from "../../base/probe.ts";
import type { Checkout } from "../../git/checkout.ts";
import type { HookPayload } from "../../interfaces/client.ts";
import { transcriptAt } from "../../model/session/transcripts.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import type { SnapshotOccasion } from "../snapshots/occasion.ts";
import { keepConversation } from "./keep.ts";

/** `allowed` are the checkouts that may have snapshots. Gives what the user should be warned of. */
export async function keepOwnConversation(
  { sessionId, transcriptPath, cwd }: HookPayload,
  allowed: readonly Checkout[],
  { places, now, reason }: SnapshotOccasion,
): Promise<string[]> {
  if (!sessionId || !transcriptPath || !cwd) return [];
  const kept = await probe(async () => {
    const root = findCheckout(cwd)?.root;
    if (!root || !allowed.some((one) => pathKey(one.root) === pathKey(root))) return;
    const named = transcriptAt(sessionId, transcriptPath);
    // Finding its title and its subagents may take a look at every session, so it waits for a stop.
    const { find } = agentNamed(named.format.agent).transcripts;
    const found = reason === "stop" ? find(places, sessionId) : undefined;
    await keepConversation(places, found ?? named, { root, now });
  });
  return kept.ok ? [] : [`No copy was kept of this conversation: ${kept.reason}`];
}
