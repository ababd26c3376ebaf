/** Checking a draft and making it a session record, and adding to a record later. */

import { basename, dirname, join } from "node:path";
import { isGitDirectory } from "../../git/checkout.ts";
import { isIgnored } from "../../git/history/log.ts";
import { resolveCommit } from "../../git/refs.ts";
import { fileStamp } from "../../base/clock.ts";
import { StewardError, UsageError } from "../../base/errors.ts";
import { readWrittenText } from "../../base/files/read.ts";
import { pathKey, realPath } from "../../base/files/paths.ts";
import { repositoryHandoffs } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { appendLine, refuseLinksBelow } from "../../base/files/write.ts";
import { cut, slugify, splitLines } from "../../base/text/format.ts";
import { formatHeader, parseHeader } from "../../model/handoff/header.ts";
import { MAX_DRAFT_BYTES, MAX_HANDOFF_BYTES, type Stamp } from "../../model/handoff/model.ts";
import { readHandoff } from "../../model/handoff/read.ts";
import { listRecords } from "../../model/handoff/records.ts";
import { disarmStamps, splitStamp, withStamp } from "../../model/handoff/stamp.ts";
import { checkRecord, findSecretLines, type Setting } from "./check.ts";
import { fingerprint } from "../../model/handoff/record/cited_files.ts";
import type { DraftFinding } from "./claims.ts";
import { parseStatements } from "../../model/handoff/record/statements.ts";

/** A record that has been checked and stamped, and is ready to be stored. */
export interface PreparedRecord {
  /** Undefined outside a repository. */
  primary: string | undefined;
  /** The file's name, less its token. */
  stem: string;
  content: string;
  findings: DraftFinding[];
}

const MAX_DOUBTS = 50;

function refuseSecrets(action: string, text: string): void {
  const lines = findSecretLines(text).map(({ line, message }) => `line ${line}: ${message}.`);
  if (lines.length === 0) return;
  throw new StewardError(`${action}: ${lines.slice(0, 10).join("\n  ")}`, {
    fix: "Nothing was stored.",
  });
}

/** Checks a draft, and gives it its header and stamp. Of all findings, only a secret refuses it. */
export async function prepareRecord(
  draft: string,
  slug: string,
  setting: Setting,
  now: number,
): Promise<PreparedRecord> {
  const action = "Cannot write the record";
  if (!slugify(slug)) {
    throw new UsageError(
      `${action}: the slug has no letter or digit`,
      "Give one such as --slug login-retry.",
    );
  }
  // A draft that was copied from another record must not keep that one's origin.
  const lines = splitLines(splitStamp(draft).text);
  const body = lines.slice(parseHeader(lines)?.length).join("\n").replace(/^\s*\n/, "");
  if (body.trim() === "") throw new UsageError(`${action}: the draft is empty`);
  refuseSecrets(action, draft);

  const { here: { checkout, branch, root }, session } = setting;
  const { findings, doubts, files } = await checkRecord(draft, setting);
  const hashes: [string, string][] = [];
  for (const { resolved } of files) {
    const hash = resolved && await fingerprint(root, resolved);
    if (resolved && hash !== undefined) hashes.push([resolved, hash]);
  }
  const head = await probe(async () => checkout && await resolveCommit(checkout.root, "HEAD"));
  if (!head.ok) {
    findings.push({ line: 1, rule: "unchecked", message: `HEAD is not recorded: ${head.reason}` });
  }
  const origin = { sessionId: session.id, branch, worktree: basename(root) };
  const content = withStamp(`${formatHeader(origin)}\n\n${body}`, {
    kind: "record",
    writtenAt: now,
    ...origin,
    startedAt: session.history.ok ? session.history.value.summary.startedAt : undefined,
    head: head.ok ? head.value : undefined,
    files: Object.fromEntries(hashes),
    doubts: quoteDoubts(draft, doubts),
  });
  return {
    primary: checkout?.primary,
    stem: `${fileStamp(now)}_${slugify(slug)}`,
    content,
    findings,
  };
}

/** Pairs each doubt with its claim, for whoever picks the record up. */
function quoteDoubts(draft: string, findings: readonly DraftFinding[]): Stamp["doubts"] {
  const statements = parseStatements(draft);
  const doubts = findings.flatMap(({ line, message }) => {
    const claim = statements.find((statement) => statement.line === line)?.text;
    return claim ? [{ claim: cut(claim, 200), why: message }] : [];
  });
  return doubts.length > 0 ? doubts.slice(0, MAX_DOUBTS) : undefined;
}

/** Whether git would pass over a record. A bare repository has no files to commit. */
export async function isRecordIgnored(primary: string, path: string): Promise<boolean> {
  return isGitDirectory(primary) || await isIgnored(primary, `.claude/handoffs/${basename(path)}`);
}

/** What a repository asks of each session that ends. The model carries it out, never Steward. */
export function readCloseOut(primary: string): { path: string; text: string } | undefined {
  const path = join(primary, ".claude", "session-close-out.md");
  const text = readWrittenText(path, MAX_DRAFT_BYTES);
  return text === undefined ? undefined : { path, text };
}

/** An addition to a record that is ready to be made. */
export interface Amendment {
  primary: string;
  path: string;
  text: string;
}

/** Finds this session's own record, the one that is named or else its latest, to add a text to. */
export function prepareAmendment(
  draft: string,
  { primary, sessionId, named }: { primary: string; sessionId: string | undefined; named?: string },
  now: number,
): Amendment {
  const action = "Cannot amend the record";
  if (draft.trim() === "") throw new UsageError(`${action}: there is no text to add`);
  refuseSecrets(action, draft);
  const folder = repositoryHandoffs(primary);
  const record = named !== undefined ? readHandoff(realPath(named)) : listRecords(folder).handoffs
    .filter((one) =>
      one.kind === "record" && sessionId !== undefined && one.sessionId === sessionId
    )
    .sort((a, b) => b.writtenAt - a.writtenAt)[0];
  if (!record) {
    const state = named !== undefined
      ? `there is no "${named}"`
      : sessionId
      ? "this session has written none here"
      : "the session is not known";
    throw new StewardError(`${action}: ${state}`, {
      fix: "Run steward end write first, or name its record with --record.",
    });
  }
  if (record.kind !== "record" || pathKey(dirname(record.path)) !== pathKey(folder)) {
    throw new StewardError(`${action}: "${record.path}" is not a session record in "${folder}"`);
  }
  if (record.sessionId !== undefined && record.sessionId !== sessionId) {
    throw new StewardError(`${action}: it is the record of another session, ${record.sessionId}`, {
      fix: "Write a record of your own with steward end write.",
    });
  }
  const body = disarmStamps(splitLines(draft).join("\n")).trim().replace(
    /^#+ close.?out\s*\n/i,
    "",
  );
  const text = `\n## Close-out, ${new Date(now).toISOString().slice(0, 16)}Z\n\n${body}`;
  if (Deno.statSync(record.path).size + new Blob([text]).size >= MAX_HANDOFF_BYTES) {
    throw new StewardError(`${action}: it would grow too large to read`, {
      fix: "Write a new record.",
    });
  }
  return { primary, path: record.path, text };
}

/** Adds to the end of a record. What it said before stays, byte for byte. */
export function amendRecord({ primary, path, text }: Amendment): void {
  refuseLinksBelow(primary, path);
  appendLine(path, text);
}
