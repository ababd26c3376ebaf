import type { Operation } from "../git/operation.ts";
import type { Session } from "../model/session/session.ts";

/** What kind of reason a {@linkcode Risk} is. */
export type RiskKind =
  | "dirty"
  | "local-only"
  | "unpushed"
  | "branch-not-on-remote"
  | "stashed"
  | "operation"
  | "locked"
  | "nested"
  | "leftover"
  | "in-use"
  | "side-session"
  | "pr-unchecked"
  | "other-machine"
  | "damaged"
  | "unreadable";

/** One reason that a session may not go. */
export interface Risk {
  kind: RiskKind;
  /** The kind, with its count if it has one: `dirty(2)`. */
  label: string;
  /** What was found, as a phrase. */
  detail: string;
  /** The files, commits or sessions concerned: the first {@linkcode MAX_ITEMS}. */
  items: string[];
  /** A command to paste. */
  fix: string;
  /** For commits: the branch that has them, or null if only the worktree does. */
  branch?: string | null;
  /** @internal For `in-use`. It is not enumerable, and so never printed. */
  cause?: UseCause;
  /** @internal The number in the label, for a kind that has one. Not enumerable. */
  count?: number;
  /** @internal For `unpushed`: how many were last seen on a remote that cannot be asked. */
  unconfirmed?: number;
  /** @internal For `operation`: which one. Not enumerable. */
  operation?: Operation;
}

/** Who it is that has a worktree in use. */
export interface UseCause {
  /** A `sharer` is another unfinished session that has the same worktree on record. */
  by: "client" | "trace" | "sharer" | "lease";
  /** Whether it is the session of the row itself. */
  own?: boolean;
  sharer?: Pick<Session, "id" | "source">;
}

/** Adds a field that the JSON output leaves out. A spread of the risk drops it too. */
export function withInternal<Key extends keyof Risk>(base: Risk, key: Key, value: Risk[Key]): Risk {
  return Object.defineProperty(base, key, { value });
}

/** The risk that somebody is at work there. `id` names them. */
export function inUse(detail: string, fix: string, id: string, cause: UseCause): Risk {
  return withInternal(risk("in-use", detail, fix, [id]), "cause", cause);
}

/** The risk that a rebase, a merge or the like is under way. */
export function underWay(operation: Operation, fix: string): Risk {
  const found = risk("operation", `git ${operation} is under way`, fix);
  return withInternal({ ...found, label: `operation(${operation})` }, "operation", operation);
}

/** How many files or commits a risk names. Its label has the whole count. */
export const MAX_ITEMS = 200;

/** A risk that has no count. */
export function risk(kind: RiskKind, detail: string, fix: string, items: string[] = []): Risk {
  return { kind, label: kind, detail, items: items.slice(0, MAX_ITEMS), fix };
}

/** A risk whose label counts its items, or none if there are no items. */
export function counted(
  kind: RiskKind,
  detail: string,
  fix: string,
  items: string[],
): Risk[] {
  if (items.length === 0) return [];
  const found = { ...risk(kind, detail, fix, items), label: `${kind}(${items.length})` };
  return [withInternal(found, "count", items.length)];
}

/** How many files, commits or stashes the risks of one kind concern in all. */
export function totalOf(risks: readonly Risk[], kind: RiskKind): number {
  return risks.filter((one) => one.kind === kind).reduce((sum, { count = 1 }) => sum + count, 0);
}

/** Each risk once. Sessions that share a worktree have the same ones. */
export function distinctRisks(risks: readonly Risk[]): Risk[] {
  return [...new Map(risks.map((one) => [`${one.kind} ${one.count} ${one.detail}`, one])).values()];
}
