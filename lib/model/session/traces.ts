/** Where sessions have been at work lately, whichever folder each began in. */

import { isAbsolute, resolve } from "node:path";
import { memoize } from "../../base/concurrency.ts";
import { expandHome, realPathOrSame } from "../../base/files/paths.ts";
import { pathsWrittenBy } from "../transcript/commands.ts";
import { readEntriesBackwards } from "../transcript/read.ts";
import { type Activity, readSubagents } from "./activity.ts";

/** A sign that a session was at work in some folder. */
export interface Trace {
  /** The id of its transcript. */
  sessionId: string;
  /** It stood there, a subagent of its did, or a tool call of either wrote there. */
  kind: "transcript" | "subagent" | "write";
  /** A real path. Undefined if the transcript names no folder. */
  path: string | undefined;
  at: number;
  /** It was left by a subagent that has not given its last word. */
  running?: boolean;
}

/** How far back in one transcript its writes are looked for. */
const WRITES_BYTES = 8_000_000;

/** What one session and its subagents have left since a time. */
export function readTraces(transcript: Activity, since: number, home: string): Trace[] {
  const { sessionId } = transcript;
  const real = memoize(realPathOrSame);
  return [transcript, ...readSubagents(transcript, since)].flatMap((file): Trace[] => {
    const { cwd, at = 0, answered } = file;
    const isOwn = file === transcript;
    const running = !isOwn && !answered;
    return at < since ? [] : [
      { sessionId, kind: isOwn ? "transcript" : "subagent", path: cwd && real(cwd), at, running },
      ...[...readWrites(file, since, home)]
        .map(([path, at]): Trace => ({ sessionId, kind: "write", path: real(path), at, running })),
    ];
  });
}

/** When each path was last written to, or a command that writes was last run in it. */
function readWrites(file: Activity, since: number, home: string): Map<string, number> {
  const writes = new Map<string, number>();
  const options = { maxBytes: WRITES_BYTES, holding: file.format.markers.calls };
  for (const entry of readEntriesBackwards(file, options)) {
    const { time = since } = entry;
    if (time < since) break;
    for (const call of entry.kind === "reply" ? entry.calls : []) {
      const { edits, command = "", cwd = entry.cwd ?? file.cwd } = call;
      for (const named of [...edits, ...pathsWrittenBy(command, call.cwd)]) {
        const spelt = expandHome(named, home);
        const path = isAbsolute(spelt) ? spelt : cwd && resolve(cwd, spelt);
        if (path && !writes.has(path)) writes.set(path, time);
      }
    }
  }
  return writes;
}
