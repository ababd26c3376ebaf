/** The stamp: a comment after a handoff's text, which holds what Steward knew as JSON. */

import { parseTime } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import { asList, asNumber, asObject, asText, parseObject } from "../../base/json.ts";
import { refuseNewer } from "../../base/records/versioned.ts";
import { harmlessJson } from "../../base/text/escape.ts";
import { splitLines } from "../../base/text/format.ts";
import { isSessionId } from "../../interfaces/client.ts";
import { type ClientProcess, KINDS, type Stamp } from "./model.ts";

const VERSION = 1;
const OPENING = "<!-- steward:handoff ";

/** The text of a handoff's file. */
export function withStamp(text: string, stamp: Stamp): string {
  const json = harmlessJson({
    version: VERSION,
    ...stamp,
    writtenAt: new Date(stamp.writtenAt),
    startedAt: stamp.startedAt === undefined ? undefined : new Date(stamp.startedAt),
  });
  // No value may close the comment.
  return `${text.trimEnd()}\n\n${OPENING}${json.replaceAll(">", "\\u003e")} -->\n`;
}

/** Parts a text from its stamp. That is the last one, since the text may quote others. */
export function splitStamp(content: string): { text: string; line: string | undefined } {
  const lines = splitLines(content);
  const index = lines.findLastIndex((line) => line.trimStart().startsWith(OPENING));
  return {
    text: (index < 0 ? lines : lines.with(index, "")).join("\n").trimEnd(),
    line: lines[index],
  };
}

/** Text that can go after a stamp, since none that it quotes will pass for one. */
export function disarmStamps(text: string): string {
  return text.replaceAll(OPENING, "<!-- quoted steward:handoff ");
}

/** Reads a stamp's line. `path` names the file in an error. */
export function parseStamp(line: string, path: string): Stamp {
  const raw = parseObject(line.slice(line.indexOf("{"), line.lastIndexOf("}") + 1)) ?? {};
  const version = asNumber(raw.version);
  refuseNewer(path, raw, VERSION);
  const kind = KINDS.find((known) => known === raw.kind);
  const writtenAt = parseTime(raw.writtenAt);
  if (version === undefined || !kind || writtenAt === undefined) {
    throw new StewardError(`Cannot read "${path}": its steward:handoff line is damaged`, {
      fix: "Restore that line, or delete it.",
    });
  }
  const sessionId = asText(raw.sessionId);
  return {
    kind,
    writtenAt,
    sessionId: sessionId && isSessionId(sessionId) ? sessionId : undefined,
    startedAt: parseTime(raw.startedAt),
    branch: asText(raw.branch),
    worktree: asText(raw.worktree),
    worktreePath: asText(raw.worktreePath),
    head: asText(raw.head)?.match(/^[0-9a-f]{7,64}$/)?.[0],
    files: hashesOf(raw.files),
    doubts: raw.doubts ? asList(raw.doubts).flatMap(doubtOf) : undefined,
    client: clientOf(raw.client),
    agent: asText(raw.agent),
    repo: asText(raw.repo),
    remote: asText(raw.remote),
    primary: asText(raw.primary),
    pullRequest: asNumber(raw.pullRequest),
    issues: raw.issues ? asList(raw.issues).flatMap((issue) => asNumber(issue) ?? []) : undefined,
    digest: asText(raw.digest),
  };
}

function hashesOf(value: unknown): Record<string, string> | undefined {
  const raw = asObject(value);
  return raw &&
    Object.fromEntries(Object.entries(raw).map(([path, hash]) => [path, asText(hash) ?? ""]));
}

function clientOf(value: unknown): ClientProcess | undefined {
  const raw = asObject(value);
  const pid = asNumber(raw?.pid);
  if (pid === undefined) return undefined;
  return { pid, startedAt: asNumber(raw?.startedAt), pidDomain: asText(raw?.pidDomain) };
}

function doubtOf(value: unknown): NonNullable<Stamp["doubts"]> {
  const [claim, why] = [asObject(value)?.claim, asObject(value)?.why].map(asText);
  return claim && why ? [{ claim, why }] : [];
}
