/** The one way of choosing among handoffs. Being the newest never wins by itself. */

import { pathKey } from "../system/paths.ts";
import type { Handoff, Origin } from "./model.ts";

/** What is left after choosing. Anything but exactly one `chosen` is for a person to settle. */
export interface Choice<T> {
  chosen: T[];
  superseded: T[];
}

export function sameWorktree(a: Origin, b: Origin): boolean {
  if (a.worktreePath && b.worktreePath) return pathKey(a.worktreePath) === pathKey(b.worktreePath);
  return a.worktree !== undefined && pathKey(a.worktree) === pathKey(b.worktree ?? "");
}

/** How far a handoff is from being the one for `here`: infinite if it is for somewhere else. */
function distance(handoff: Handoff, here: Origin): number {
  const inWorktree = sameWorktree(handoff, here);
  // Two detached HEADs have nothing in common, unless they are one worktree's.
  const onBranch = handoff.branch === here.branch && (here.branch !== undefined || inWorktree);
  if (!onBranch && !inWorktree) return Infinity;
  // Each weight outweighs all that follow it.
  return (onBranch ? 0 : 4) + (handoff.kind === "stub" ? 2 : 0) + (inWorktree ? 0 : 1);
}

/** The handoffs by branch, then worktree, with stubs last. Equals are listed newest first. */
export function rank<T extends Handoff>(handoffs: readonly T[], here: Origin): T[] {
  return handoffs.toSorted((a, b) =>
    distance(a, here) - distance(b, here) || b.writtenAt - a.writtenAt
  );
}

/** Chooses the closest handoffs, less those that another of them supersedes. */
export function choose<T extends Handoff>(handoffs: readonly T[], here: Origin): Choice<T> {
  const ranked = rank(handoffs, here);
  const least = ranked[0] ? distance(ranked[0], here) : Infinity;
  const closest = least < Infinity ? ranked.filter((one) => distance(one, here) === least) : [];
  // A session's record says more than the few lines that it left on shutting down.
  const recorded = new Set(closest.flatMap((one) => one.kind === "record" && one.sessionId || []));
  const fullest = closest.filter((one) =>
    one.kind === "record" || !recorded.has(one.sessionId ?? "")
  );
  const chosen = fullest.filter((one) => !fullest.some((other) => supersedes(other, one)));
  return { chosen, superseded: closest.filter((one) => !chosen.includes(one)) };
}

function supersedes(later: Handoff, earlier: Handoff): boolean {
  if (later.writtenAt <= earlier.writtenAt) return false;
  if (later.branch !== earlier.branch || !sameWorktree(later, earlier)) return false;
  if (later.sessionId !== undefined && later.sessionId === earlier.sessionId) return true;
  // A stub's time is the sweep's, and says nothing of which session came last.
  if (later.kind === "stub") return false;
  const overlapped = later.startedAt !== undefined && later.startedAt < earlier.writtenAt;
  return !overlapped;
}
