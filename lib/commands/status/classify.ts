/** Which group a piece of work is in, and why. Pure. */

import type { SessionContext } from "./gather.ts";
import type { LiveSession } from "../../interfaces/client.ts";
import { closingQuestion, quote } from "../../model/session/history.ts";
import { attachCommand, describeClient } from "../../model/session/live.ts";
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

type Standing = Pick<StatusRow, "group" | "why" | "next">;

export function classify(facts: WorkFacts, now: number): Standing {
  const { session, name, rows, risks, parkedAt, loss } = facts;
  const resume = session.source === "worktree" && parkedAt === undefined
    ? shellCommand("cd", session.cwd ?? "")
    : shellCommand("steward", "resume", name);
  const age = session.lastActiveAt === undefined
    ? []
    : [formatDuration(now - session.lastActiveAt)];
  const running = session.client && whileRunning(facts, session.client, now);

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
    const question = lastQuestion(session);
    const why = [...unsaved, ...review, ...age].join(", ") + (question ? `  "${question}"` : "");
    return { group: "unsaved", why, next: resume };
  }

  const idle = age.map((time) => `idle ${time}`);
  const state = worktree?.state;
  if (rows.length > 0 && rows.every(({ safe }) => safe)) {
    const merged = rows.flatMap(({ pullRequests }) => pullRequests).map((one) =>
      `PR #${one.number} ${one.state?.toLowerCase()}`
    );
    const named = state === "present" && rows.every(({ handMade }) => handMade) ? [name] : [];
    const next = state === "present" || session.source === "desktop"
      ? shellCommand("steward", "clean", ...named)
      : null;
    return { group: "done", why: [...new Set(merged), ...idle].join(", "), next };
  }
  return {
    group: "idle",
    why: [...idle, ...state === "gone" ? ["worktree removed"] : []].join(", "),
    next: resume,
  };
}

function whileRunning(
  { session, context: { fill }, risks }: WorkFacts,
  client: LiveSession,
  now: number,
): Standing {
  const since = formatDuration(now - (client.statusSince ?? session.lastActiveAt ?? now));
  const next = attachCommand(client) ?? null;
  const needsYou = (what: string, words?: string): Standing => ({
    group: "needs-you",
    why: `${what} (${describeClient(client)})${words ? `  "${words}"` : ""}`,
    next,
  });
  if (client.status === "waiting" && !client.doubt) {
    const what = client.waitingFor ?? "question";
    return needsYou(
      `waiting ${since} ${/prompt$|^question$/.test(what) ? "on a" : "for you:"} ${what}`,
    );
  }
  if (client.status === "idle" && !client.doubt) {
    const { lastWord } = session.transcripts[0] ?? {};
    const question = lastQuestion(session);
    if (lastWord?.failed) {
      return needsYou(`stopped ${since} ago on an error`, quote(lastWord.text, 80));
    }
    if (question) return needsYou(`asked you ${since} ago`, question);
  }
  const doing = client.doubt
    ? "may be running"
    : client.status === "idle"
    ? `at its prompt for ${since}`
    : "working";
  const context = fill?.band ? [`context ${fill.windowAssumed ? "~" : ""}${fill.percent}%`] : [];
  return { group: "running", why: [doing, ...context, ...describeUnsaved(risks)].join(", "), next };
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
    const count = totalOf(risks, kind);
    return count > 0 ? [plural(count, one, many)] : [];
  });
  const others = risks.flatMap(({ kind, detail }) =>
    kind === "operation" ? detail : UNCOUNTED[kind] ?? []
  );
  return [...counted, ...new Set(others)];
}
