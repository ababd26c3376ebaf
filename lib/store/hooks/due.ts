/**
 * What a session's next hook has to look into. Each is a file in `due/`, named `SESSION@TOKEN`, so
 * that `hooks/snapshot.sh` can see without Deno whether there is any.
 */

import { DAY } from "../../base/clock.ts";
import { exists, listNames, modifiedAt, unlessAbsent } from "../../base/files/read.ts";
import { quickHash, randomToken } from "../../base/files/hash.ts";
import { asList, asNumber, asText } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { join } from "../../base/files/quick_path.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import { makePrivateFolder, replaceFile } from "../../base/files/write.ts";

/** Checkouts that may have lost something, or a warning that the user has yet to hear. */
export interface DueCheck {
  at: number;
  roots: string[];
  /** Set while a call that can discard work is under way. */
  call?: boolean;
  warning?: string;
}

const VERSION = 1;

const DUE = defineRecord<DueCheck>({
  version: VERSION,
  parse: (fields) => ({
    ...fields,
    call: Boolean(fields.call),
    at: asNumber(fields.at) ?? 0,
    roots: asList(fields.roots).flatMap((root) => asText(root) ?? []),
  }),
  disposable: true,
});

/** A call waits for this, so it is not flushed to the disk. */
export function addDue(places: Places, sessionId: string, check: DueCheck): void {
  const folder = join(places.store, "due");
  makePrivateFolder(folder);
  const text = JSON.stringify({ version: VERSION, ...check });
  Deno.writeTextFileSync(join(folder, `${sessionId}@${randomToken()}`), text, { mode: 0o600 });
}

/** The checks of one session, or of all, by their files' paths. */
export function readDue(places: Places, sessionId?: string): Map<string, DueCheck | undefined> {
  const folder = join(places.store, "due");
  const paths = listNames(folder).filter((name) => !sessionId || name.startsWith(`${sessionId}@`))
    .map((name) => join(folder, name));
  return new Map(paths.map((path) => [path, DUE.read(path)]));
}

export function removeDue(paths: Iterable<string>): void {
  for (const path of paths) unlessAbsent(() => Deno.removeSync(path));
}

function warningMark(places: Places, sessionId: string, warning: string): string {
  // Numbers, temporary files and which call to git fails first differ from one failure to the next.
  const gist = quickHash(warning.replace(/git [\w -]+ failed.*|[\w-]*\d[\w-]*/g, ""));
  return join(places.store, "warned", `${sessionId}@${gist}`);
}

export function hasBeenWarned(places: Places, sessionId: string, warning: string): boolean {
  return exists(warningMark(places, sessionId, warning));
}

/** Whether a session has yet to be given this warning. From now on, it has been. */
export function isFirstWarning(places: Places, sessionId: string, warning: string): boolean {
  const marked = probeSync(() => {
    if (hasBeenWarned(places, sessionId, warning)) return false;
    replaceFile(warningMark(places, sessionId, warning), "");
    return true;
  });
  return !marked.ok || marked.value;
}

/** Deletes what sessions that ended long ago have left. */
export function clearOldMarks(places: Places, now: number): void {
  for (const folder of ["due", "warned"].map((name) => join(places.store, name))) {
    const paths = listNames(folder).map((name) => join(folder, name));
    removeDue(paths.filter((path) => now - (modifiedAt(path) ?? now) > 2 * DAY));
  }
}
