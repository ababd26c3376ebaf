/** The names by which a session can be called, and choosing one session by a name. */

import { basename, resolve } from "node:path";
import { agentNamed, isOtherAgent } from "../../adapters/agents/list.ts";
import { currentBranch } from "../../git/refs.ts";
import { formatDuration } from "../../base/clock.ts";
import { UsageError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { expandHome, pathKey, realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { harmless } from "../../base/text/escape.ts";
import { excerpt } from "../../base/text/format.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import { didYouMean } from "../../base/text/spelling.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import { locate } from "../worktree/find_checkout.ts";
import { worktreeName } from "../worktree/name.ts";
import { repositoryOf, type Session, worktreeOf } from "./session.ts";

const SHORTEST_PREFIX = 4;
const MOST_CANDIDATES = 10;

/** Enough of an id to name the session by. */
export function shortId(sessionId: string): string {
  if (sessionId.startsWith("worktree:")) return "no session";
  // Codex's ids begin with the time, so those of one minute share their first eight digits.
  return /^[\da-f]{8}-[\da-f]{4}(?=-7)/.exec(sessionId)?.[0] ?? bareId(sessionId).slice(0, 8);
}

function bareId(id: string): string {
  return id.replace(/^local_/i, "").toLowerCase();
}

/** The things with this id or else, in any letter case, with an id that begins so. */
export function matchIds<T>(
  name: string,
  things: readonly T[],
  idsOf: (thing: T) => string[],
): T[] {
  const wanted = bareId(name.trim());
  const having = (test: (id: string) => boolean): T[] =>
    things.filter((thing) => idsOf(thing).some((id) => test(bareId(id))));
  const exact = having((id) => id === wanted);
  if (exact.length > 0 || wanted.length < SHORTEST_PREFIX) return exact;
  return having((id) => id.startsWith(wanted) && !id.startsWith("worktree:"));
}

function comparable(text: string): string {
  return text.trim().normalize("NFC").toLowerCase().replace(/\s+/g, " ");
}

/** The name of a session's worktree, alone and after its repository's. */
function worktreeNames(session: Session): string[] {
  const root = worktreeOf(session)?.root;
  if (root === undefined) return [];
  const primary = repositoryOf(session)?.primary;
  const name = worktreeName(root);
  return [name, ...primary ? [`${basename(primary)}/${name}`] : []];
}

/** What a screen calls a session: `shop/refunds` after its worktree, or else `shop/0e36016d`. */
export function sessionName(session: Session): string {
  const folder = repositoryOf(session)?.primary ?? session.originCwd ?? session.cwd;
  const root = session.source === "worktree" ? session.cwd : worktreeOf(session)?.root;
  const own = root === undefined ? shortId(session.id) : worktreeName(root);
  return folder && folder !== root && basename(folder) ? `${basename(folder)}/${own}` : own;
}

/** What a session is about: its title, or else its first prompt. Secrets are masked. */
export function sessionTitle({ source, title, summary, client }: Session): string | undefined {
  const text = source === "desktop"
    ? title
    : summary?.title ?? client?.name ?? summary?.firstPrompt;
  return text && excerpt(redactSecrets(text.slice(0, 1000)), 100);
}

/** The top of the checkout that a name leads to, if the name is written as a path. */
export function rootNamed(name: string, home: string): string | undefined {
  if (!/[\\/]|^\.\.?$/.test(name)) return undefined;
  const path = realPathOrSame(resolve(expandHome(name, home)));
  // A branch such as `fix/login` looks like a path too, and must not lead to the checkout around.
  const found = probeSync(() => exists(path) ? locate(path) : undefined);
  if (!found.ok || !found.value || found.value.kind === "outside") return path;
  return found.value.kind === "checkout" ? found.value.checkout.root : found.value.folder;
}

/**
 * The sessions that a name fits: an id, or the start of one; else a worktree's path or name, a
 * branch or a title.
 */
export async function matchSessions(
  sessions: readonly Session[],
  name: string,
  home: string,
): Promise<Session[]> {
  const byId = matchIds(name, sessions, ({ id, transcriptIds }) => [id, ...transcriptIds]);
  if (byId.length > 0) return byId;

  const wanted = comparable(name);
  const root = rootNamed(name, home);
  const named = sessions.filter((session) => {
    const { title, branches, summary, folders: [folder] } = session;
    const own = worktreeOf(session)?.root ?? repositoryOf(session)?.primary ?? folder;
    return (root !== undefined && own !== undefined && pathKey(own) === pathKey(root)) ||
      [...worktreeNames(session), sessionName(session), ...branches, summary?.branch, title]
        .some((each) => each && comparable(each) === wanted);
  });
  if (named.length > 0) return named;

  // A branch may have been renamed, or switched to, since the session last spoke.
  const branches = await Promise.all(sessions.map((session) => {
    const worktree = worktreeOf(session);
    return probe(async () =>
      worktree?.state === "present" && await currentBranch(worktree.checkout)
    );
  }));
  return sessions.filter((_, index) => {
    const branch = branches[index];
    return branch?.ok && branch.value && comparable(branch.value) === wanted;
  });
}

/** The error for a name that fits several sessions. It lists them, the latest first. */
export function ambiguousName(name: string, sessions: readonly Session[]): UsageError {
  const shared = new Set(sessions.map(({ id }) => shortId(id))).size < sessions.length;
  const lines = sessions.toSorted((a, b) => (b.lastActiveAt ?? 0) - (a.lastActiveAt ?? 0))
    .map((session) => {
      const { id, lastActiveAt, source } = session;
      const title = sessionTitle(session);
      return [
        shared || source === "worktree" ? id : shortId(id),
        worktreeNames(session).at(-1) ?? basename(session.cwd ?? ""),
        title && `"${excerpt(title, 40)}"`,
        lastActiveAt && `${formatDuration(Date.now() - lastActiveAt)} ago`,
      ].flatMap((part) => part ? harmless(part) : []).join("  ");
    });
  const more = lines.length - MOST_CANDIDATES;
  const shown = more > 0 ? [...lines.slice(0, MOST_CANDIDATES), `and ${more} more`] : lines;
  return new UsageError(
    `Cannot tell which session "${name}" is. It fits these:\n  ${shown.join("\n  ")}`,
    "Nothing was done. Give one of the ids.",
  );
}

/** The error for a name that fits no session. */
export function unknownName(
  name: string,
  places: Places,
  sessions: readonly Session[],
): UsageError {
  return new UsageError(
    `Cannot find "${name}": there is no such session in ${places.projects}`,
    didYouMean(name, sessions.flatMap(worktreeNames)) +
      "Give its id, worktree, branch or title: steward status --all lists them.",
  );
}

/** What a heading calls a session: `Session`, or `Codex session` if it is not the default agent's. */
export function sessionNoun(agent: AgentName): string {
  return isOtherAgent(agent) ? `${agentNamed(agent).title} session` : "Session";
}
