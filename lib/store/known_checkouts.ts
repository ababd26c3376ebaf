/** The checkouts that parks and losses name, for a listing of sessions to take in. */

import type { KnownCheckout } from "../model/session/join.ts";
import type { Loss } from "./losses/losses.ts";
import type { Park } from "./parks/park.ts";

export function knownCheckouts(parks: Iterable<Park>, losses: readonly Loss[]): KnownCheckout[] {
  return [
    ...[...parks].map(({ root, worktrees: [own] }) => ({ root, primary: own?.primary })),
    ...losses.map(({ path, snapshot }) => ({ root: path, primary: snapshot.checkout.primary })),
  ];
}
