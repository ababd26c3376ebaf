/** The one way of choosing among handoffs. Being the newest never wins by itself. */

import type { Role } from "../session/marks.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Handoff, Origin } from "./model.ts";

/** What is left after choosing. Anything but exactly one `chosen` is for a person to settle. */
export interface HandoffChoice<T> {
  chosen: T[];
  /** As close, but superseded or marked as not the one. */
  passedOver: T[];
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

/**
 * Chooses the closest handoffs, less those that another of them supersedes. The user's marks put
 * a reference or an orphan behind any other session, and settle a tie for the canonical one.
 */
export function choose<T extends Handoff>(
  handoffs: readonly T[],
  here: Origin,
  roleOf: (handoff: T) => Role | undefined = () => undefined,
): HandoffChoice<T> {
  const ranked = rank(handoffs, here);
  const least = ranked[0] ? distance(ranked[0], here) : Infinity;
  const closest = least < Infinity ? ranked.filter((one) => distance(one, here) === least) : [];
  const current = prefer(closest, (one) => (roleOf(one) ?? "canonical") === "canonical");
  // A session's record says more than the few lines that it left on shutting down.
  const recorded = new Set(current.flatMap((one) => one.kind === "record" && one.sessionId || []));
  const fullest = current.filter((one) =>
    one.kind === "record" || !recorded.has(one.sessionId ?? "")
  );
  const standing = fullest.filter((one) => !fullest.some((other) => supersedes(other, one)));
  const chosen = prefer(standing, (one) => roleOf(one) === "canonical");
  return { chosen, passedOver: closest.filter((one) => !chosen.includes(one)) };
}

/** Those that pass the test, or all if none does. */
function prefer<T>(items: T[], test: (item: T) => boolean): T[] {
  return items.some(test) ? items.filter(test) : items;
}

function supersedes(later: Handoff, earlier: Handoff): boolean {
  if (later.writtenAt <= earlier.writtenAt) return false;
  if (later.branch !== earlier.branch || !sameWorktree(later, earlier)) return false;
  if (later.sessionId !== undefined && later.sessionId === earlier.sessionId) return true;
  // A stub's time is the sweep's, and says nothing of which session came last.
  if (later.kind === "stub") return false;
  // A note does not say when its session began, and two unread ones may be two sessions'.
  if (later.kind === "note" && earlier.kind === "note") return false;
  const overlapped = later.startedAt !== undefined && later.startedAt < earlier.writtenAt;
  return !overlapped;
}
