/** Which group a piece of work is in, and why. Pure. */

import type { SessionContext } from "./gather.ts";
import { closingQuestion, quote } from "../../model/session/history.ts";
import { attachCommand, describeClient, pidInPane } from "../../model/session/live.ts";
import { type Session, worktreeOf } from "../../model/session/session.ts";
import type { Loss } from "../../store/losses/losses.ts";
import { type Risk, type RiskKind, totalOf } from "../../safety/risk.ts";
import type { Row } from "../../safety/row.ts";
import { formatDuration } from "../../base/clock.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { plural } from "../../base/text/format.ts";
import type { StatusRow } from "./row.ts";

/** All that is known of a piece of work. */
export interface WorkFacts {
  /** The session that represents it. */
  session: Session;
  /** What a command calls it. */
  name: string;
  /** The sweep's rows of its sessions. A terminal session with no worktree has none. */
  rows: Row[];
  risks: Risk[];
  context: SessionContext;
  parkedAt: number | undefined;
  loss: Loss | undefined;
}

type Standing = Pick<StatusRow, "group" | "why" | "next"> & { says?: string };

export function classify(
  facts: WorkFacts,
  now: number,
): Pick<StatusRow, "group" | "why" | "says" | "next"> {
  const { group, why, says = null, next } = findStanding(facts, now);
  return { group, why: says ? `${why}  "${says}"` : why, says, next };
}

function findStanding(facts: WorkFacts, now: number): Standing {
  const { session, name, rows, risks, parkedAt, loss } = facts;
  const resume = session.source === "worktree" && parkedAt === undefined
    ? shellCommand("cd", session.cwd ?? "")
    : shellCommand("steward", "resume", name);
  const age = session.lastActiveAt === undefined
    ? []
    : [formatDuration(now - session.lastActiveAt)];
  const running = whileRunning(facts, now);

  if (running?.group === "needs-you") return running;
  if (loss) {
    const went = loss.snapshot.checkout.linked ? "worktree removed" : "clone deleted";
    const why = loss.removed ? `${went} with ${loss.what}` : `discarded ${loss.what}`;
    // A primary checkout's name would stand for the losses of its worktrees as well.
    return {
      group: "lost",
      why,
      next: worktreeOf(session) && !loss.needsRewind
        ? shellCommand("steward", "recover", name)
        : loss.next,
    };
  }
  if (running) return running;
  if (parkedAt !== undefined) {
    return { group: "parked", why: `parked ${formatDuration(now - parkedAt)} ago`, next: resume };
  }

  const worktree = worktreeOf(session);
  if (worktree?.state === "leftover" && worktree.isUnlinked) {
    // Git cannot say what is in it until then.
    const why = "its project has moved, so it needs git worktree repair";
    return { group: "unsaved", why, next: shellCommand("steward", "resume", name) };
  }

  const unsaved = describeUnsaved(risks);
  const open = rows.flatMap(({ pullRequests }) => pullRequests).filter(({ state }) =>
    state && !/^(MERGED|CLOSED)$/.test(state)
  );
  const review = [...new Set(open.map(({ number }) => `PR #${number}`))];
  // Nearly every worktree has an ignored file of its own, so that alone does not hide a review.
  const isOnlyIgnored =
    describeUnsaved(risks.filter(({ kind }) => kind !== "local-only")).length === 0;
  if (review.length > 0 && isOnlyIgnored) {
    return { group: "in-review", why: [...review, ...unsaved].join(", "), next: resume };
  }
  if (unsaved.length > 0) {
    const why = [...unsaved, ...review, ...age].join(", ");
    return { group: "unsaved", why, says: lastQuestion(session), next: resume };
  }

  const idle = age.map((time) => `idle ${time}`);
  const state = worktree?.state;
  if (rows.length > 0 && rows.every(({ safe }) => safe)) {
    const merged = rows.flatMap(({ pullRequests }) => pullRequests).map((one) =>
      `PR #${one.number} ${one.state?.toLowerCase()}`
    );
    if (merged.length === 0 && rows.some((row) => row.state === "MERGED")) merged.push("merged");
    const named = state === "present" && rows.every(({ handMade }) => handMade) ? [name] : [];
    const next = state === "present" || session.source === "desktop"
      ? shellCommand("steward", "clean", ...named)
      : null;
    return { group: "done", why: [...new Set(merged), ...idle].join(", "), next };
  }
  return {
    group: "idle",
    why: [
      ...idle,
      ...state === "gone" ? ["worktree removed"] : [],
      ...countUnconfirmed(risks) > 0 ? ["pushed as of the last fetch"] : [],
    ].join(", "),
    next: resume,
  };
}

/** Where the work stands by its client alone, if it has one. */
export function whileRunning(
  { session, name, context: { fill, request, opening }, risks }: WorkFacts,
  now: number,
): Standing | undefined {
  const { client } = session;
  if (!client) return undefined;
  const since = formatDuration(now - (client.statusSince ?? session.lastActiveAt ?? now));
  const next = attachCommand(client) || pidInPane(client)
    ? shellCommand("steward", "resume", name)
    : null;
  const needsYou = (what: string, says: string | undefined): Standing => (
    { group: "needs-you", why: `${what} (${describeClient(client)})`, says, next }
  );
  const details = [
    ...fill?.band ? [`context ${fill.windowAssumed ? "~" : ""}${fill.percent}%`] : [],
    ...describeUnsaved(risks),
  ];
  if (client.status === "waiting" && !client.doubt) {
    const what = client.waitingFor ?? "question";
    return needsYou(
      `waiting ${since} ${/prompt$|^question$/.test(what) ? "on a" : "for you:"} ${what}`,
      client.asks ? quote(client.asks, 200) : request,
    );
  }
  const { lastWord } = session.transcripts[0] ?? {};
  if (client.status === "idle" && !client.doubt && lastWord) {
    if (lastWord.failed) {
      return needsYou(`stopped ${since} ago on an error`, quote(lastWord.text, 80));
    }
    const question = lastQuestion(session);
    if (question) return needsYou(`asked you ${since} ago`, question);
    const why = [`replied ${since} ago (${describeClient(client)})`, ...details].join(", ");
    return { group: "ready", why, says: opening, next };
  }
  const doing = client.doubt
    ? "may be running"
    : client.status === "idle"
    ? `at its prompt for ${since}`
    : "working";
  return { group: "running", why: [doing, ...details].join(", "), next };
}

/** Commits that were last seen on a remote which cannot be asked now: not safe, but no alarm either. */
function countUnconfirmed(risks: readonly Risk[]): number {
  return risks.reduce((sum, { unconfirmed = 0 }) => sum + unconfirmed, 0);
}

function lastQuestion({ transcripts: [latest] }: Session): string | undefined {
  return closingQuestion(latest?.lastWord?.text ?? "");
}

const COUNTED: readonly (readonly [RiskKind, string, string?])[] = [
  ["dirty", "file"],
  ["local-only", "ignored file"],
  ["unpushed", "unpushed commit"],
  ["stashed", "stash", "stashes"],
];

const UNCOUNTED: Partial<Record<RiskKind, string>> = {
  nested: "work in a nested repository",
  leftover: "a folder that git no longer knows",
  damaged: "cannot be read",
  unreadable: "cannot be read",
};

/** What exists only there, or may: `2 files`, `1 unpushed commit`. */
function describeUnsaved(risks: readonly Risk[]): string[] {
  const counted = COUNTED.flatMap(([kind, one, many]) => {
    const count = totalOf(risks, kind) - (kind === "unpushed" ? countUnconfirmed(risks) : 0);
    return count > 0 ? [plural(count, one, many)] : [];
  });
  const others = risks.flatMap(({ kind, detail }) =>
    kind === "operation" ? detail : UNCOUNTED[kind] ?? []
  );
  return [...counted, ...new Set(others)];
}
