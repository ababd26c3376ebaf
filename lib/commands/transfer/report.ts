/** The results of `send` and `receive`, and their screens. Pure. */

import { abbreviateHome } from "../../base/files/paths.ts";
import type { Screen } from "../../base/terminal/screen.ts";
import { wrap } from "../../base/terminal/table.ts";
import { harmless, shellCommand } from "../../base/text/escape.ts";
import { formatBytes, listSome, plural } from "../../base/text/format.ts";
import type { Skipped } from "../../store/snapshots/records.ts";
import type { Placement, TransferQuestion } from "./incoming.ts";
import type { ParcelSummary } from "./parcel.ts";

/** What `receive --json` prints. */
export interface Received {
  sessionId: string;
  name: string;
  cwd: string;
  branch: string | null;
  action: Placement["action"];
  /** The snapshot of the worktree from before it was updated. */
  snapshotId: string | null;
  skipped: Skipped[];
}

/** What `send --json` prints. */
export interface Sent extends ParcelSummary {
  to: string;
  /** What went into the connection or the file. */
  bytes: number;
  dryRun: boolean;
  /** What the other side made of it. Null for a file. */
  received: Received | null;
}

const MOST_LISTED = 20;

function toLines(screen: Screen, sentences: readonly string[], indent = ""): string[] {
  return sentences.flatMap((text) => wrap(screen, harmless(text), indent, `${indent}  `));
}

function describeSkipped(skipped: readonly Skipped[]): string[] {
  return Array.from(
    Map.groupBy(skipped, ({ reason }) => reason),
    ([reason, own]) =>
      `Left out (${reason}): ${listSome(own.map(({ path }) => path), MOST_LISTED)}`,
  );
}

/** What is about to leave a machine. */
export function renderSummary(
  { name, files, commits, size, ignored, secrets, skipped }: ParcelSummary,
  notes: readonly string[],
  screen: Screen,
): string {
  const counts = `${plural(files, "file")} and ${plural(commits, "unpushed commit")}`;
  return [
    ...toLines(screen, [`${name}: the conversation, ${counts}, ${formatBytes(size)} in all`]),
    ...toLines(screen, [
      ...ignored.length > 0 ? [`Ignored files that go: ${listSome(ignored, MOST_LISTED)}`] : [],
      ...secrets.length > 0
        ? [`Likely secrets that go, unless you add --no-secrets: ${secrets.join(", ")}`]
        : [],
      ...describeSkipped(skipped),
      ...notes,
    ], "  "),
  ].join("\n");
}

const OUTCOMES: Readonly<Record<Received["action"], string>> = {
  create: "is now at",
  beside: "is now beside the other one, at",
  update: "is up to date at",
  none: "brought nothing new. The work has gone further at",
};

/** `host` is where it is, if that is not this machine. */
export function renderReceived(
  { name, cwd, branch, action, snapshotId, skipped, sessionId }: Received,
  { home, host }: { home: string; host?: string },
  screen: Screen,
): string {
  const place = host ? `${host}:${cwd}` : abbreviateHome(cwd, home);
  const next = shellCommand("steward", "resume", name.startsWith("-") ? sessionId : name);
  return [
    ...toLines(screen, [`${name} ${OUTCOMES[action]} ${place}${branch ? `, on ${branch}` : ""}`]),
    ...toLines(screen, [
      ...snapshotId ? [`What was there before is in snapshot ${snapshotId}.`] : [],
      ...describeSkipped(skipped),
    ], "  "),
    harmless(`To go on${host ? " there" : ""}: ${next}`),
  ].join("\n");
}

export function renderSent(
  { name, to, bytes, received }: Sent,
  home: string,
  screen: Screen,
): string {
  const sent = toLines(screen, [
    `Sent ${name} to ${abbreviateHome(to, home)} (${
      formatBytes(bytes)
    }). The copy here is as it was.`,
  ]);
  const file = to.split(/[\\/]/).at(-1) ?? to;
  return [
    ...sent,
    received
      ? renderReceived(received, { home, host: to }, screen)
      : harmless(`On the other machine: ${shellCommand("steward", "receive", file)}`),
  ].join("\n");
}

/** How a question is put, whether the flags have answered it, and the error if the answer is no. */
export function toOffer(
  { about, message, question }: TransferQuestion,
  flags: { yes?: boolean; beside?: boolean },
  host?: string,
): { state: string; question: string; fix: string; answer: boolean | undefined } {
  const state = host ? `on ${host}, ${message}` : message;
  const fix = about === "clone"
    ? `${question} Add --yes to agree, or name a clone with --repo PATH.`
    : `Nothing was overwritten. ${question} Add --beside to agree.`;
  // That both sides have changed is news, to which --yes cannot have agreed in advance.
  const answer = about === "clone" ? flags.yes : flags.beside ?? (flags.yes ? false : undefined);
  return { state, question, fix, answer };
}
