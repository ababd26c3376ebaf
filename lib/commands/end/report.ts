/** How `steward end` shows evidence and findings. Pure. */

import { formatDuration } from "../../base/clock.ts";
import { codeBlock, harmless, harmlessLines } from "../../base/text/escape.ts";
import { excerpt, listSome, plural } from "../../base/text/format.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import { paint, type Screen } from "../../base/terminal/screen.ts";
import { renderSection } from "../../base/terminal/sections.ts";
import { wrap } from "../../base/terminal/table.ts";
import type { DraftFinding } from "./claims.ts";
import type { Doer, SessionEvidence } from "./evidence.ts";
const DOERS: Readonly<Record<Doer, string>> = {
  session: " [this session]",
  other: " [not seen in this session]",
  unknown: "",
};

export function renderEvidence(evidence: SessionEvidence, screen: Screen, now: number): string {
  const { unknown, status, diffStat, written, closeOut } = evidence;
  const section = (
    title: string,
    part: string,
    rows: string[] | undefined,
    none: string,
  ): string => {
    const reason = unknown[part] ?? (rows ? undefined : unknown.git);
    const known = rows?.length === 0 ? [none] : rows ?? [];
    return renderSection(
      screen,
      title,
      reason ? [...known, `${rows ? "Incomplete" : "Unknown"}: ${reason}`] : known,
    );
  };
  const stats = new Map(
    diffStat?.map((
      { path, added, removed },
    ) => [path, added === null ? " (binary)" : ` +${added} -${removed}`]),
  );
  return [
    renderSection(screen, "Session", describeSession(evidence, now)),
    section(
      "Not committed",
      status ? "diffStat" : "status",
      status?.map(({ code, path, by }) => `${code} ${path}${stats.get(path) ?? ""}${DOERS[by]}`),
      "No files changed.",
    ),
    section(
      "Landed since the session began",
      "landed",
      evidence.landed?.map(({ id, subject, author, by, files }) =>
        `${id.slice(0, 8)} ${subject} (${author})${DOERS[by]}: ${listSome(files, 12) || "no files"}`
      ),
      "No commits.",
    ),
    section(
      "Your pull requests merged in that time",
      "merged",
      evidence.merged?.map(({ number, title, url, by }) =>
        `#${number} ${title}${DOERS[by]} ${url}`
      ),
      "None.",
    ),
    section(
      "Written in this checkout",
      "transcript",
      written?.inside,
      "None with an editing tool.",
    ),
    section(
      "Written outside this checkout",
      "transcript",
      written?.outside,
      "None with an editing tool.",
    ),
    section(
      "Tests and builds, each as it last ran",
      "transcript",
      evidence.checks?.map(({ command, outcome, ranAt, editedAfter }) =>
        `${outcome}, ${formatDuration(now - ranAt)} ago: ${excerpt(command, 160)} ` +
        (editedAfter.length > 0 ? `(edited since: ${listSome(editedAfter)})` : "(no edits since)")
      ),
      "None ran.",
    ),
    section(
      "Tasks",
      unknown.tasks ? "tasks" : "transcript",
      evidence.tasks?.map(({ status, subject }) => `${status}: ${subject}`),
      "No task list.",
    ),
    section(
      "Recent log",
      "recent",
      evidence.recent?.map(({ id, subject }) => `${id.slice(0, 8)} ${subject}`),
      "No commits.",
    ),
    ...closeOut ? [renderCloseOut(closeOut)] : [],
    ...unknown.closeOut ? [section("Close-out", "closeOut", undefined, "")] : [],
  ].map(redactSecrets).join("\n\n");
}

function describeSession(evidence: SessionEvidence, now: number): string[] {
  const { sessionId, since, sinceFrom, root, branch, operation } = evidence;
  const start = `${new Date(since).toISOString().slice(0, 16)}Z, ${
    formatDuration(now - since)
  } ago`;
  return [
    `${sessionId ?? "Unattributed"}, since ${start}${
      sinceFrom === "assumed" ? " (assumed: give --since)" : ""
    }`,
    `${root}, on ${branch ?? "no branch"}${operation ? `, in the middle of a ${operation}` : ""}`,
  ];
}

function renderCloseOut({ path, text }: { path: string; text: string }): string {
  return `This repository has a close-out contract, ${harmless(path)}\n` +
    "Steward does not run it. Once the record is written, carry it out without waiting for CI. Then\n" +
    "give steward end amend what was released, or what is still held and the command to clear it.\n" +
    codeBlock(harmlessLines(redactSecrets(text.trim())), "markdown");
}

export function describeFinding({ line, rule, message }: DraftFinding): string {
  return `line ${line}: ${message}. (${rule})`;
}

export function renderFindings(findings: readonly DraftFinding[], screen: Screen): string {
  if (findings.length === 0) return "No findings.";
  const lines = findings.flatMap((finding) => wrap(screen, describeFinding(finding), "", "  "));
  return [...lines, paint(screen, "yellow", `${plural(findings.length, "finding")}.`)].join("\n");
}

/** What `end write` did. With no `path`, the `record` is all that there is. */
export interface Written {
  path: string | null;
  /** Null if git could not say. */
  ignored: boolean | null;
  findings: DraftFinding[];
  closeOut: SessionEvidence["closeOut"];
  record?: string;
}

export function renderWritten({ path, ignored, closeOut, record = "" }: Written): string {
  const visibility = ignored === null
    ? "Whether git ignores it is unknown."
    : ignored
    ? "Git ignores it."
    : "Git does not ignore it: it shows as untracked. Steward has committed nothing.";
  const stored = path === null
    ? harmlessLines(record.trimEnd())
    : `${harmless(path)}\n${visibility}`;
  return closeOut ? `${stored}\n\n${renderCloseOut(closeOut)}` : stored;
}
