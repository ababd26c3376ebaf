/** The sessions and processes that a rewind must not disturb. Read-only. */

import { StewardError } from "../../base/errors.ts";
import { pathKey } from "../../base/files/paths.ts";
import { join } from "../../base/files/quick_path.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { listOpenFiles } from "../../base/process/open_files.ts";
import { currentClient } from "../../model/session/client.ts";
import { describeClient, readClients } from "../../model/session/live.ts";
import { shortId } from "../../model/session/names.ts";
import { isInCheckout } from "../../model/worktree/find_checkout.ts";
import { isDatabase } from "../../store/files/databases.ts";
import { isMissing } from "../../store/files/manifest.ts";
import { readTurnMarks } from "../../store/prompts/log.ts";
import { findEnd, type LoggedTurn } from "../../store/prompts/turns.ts";
import { compareTurns } from "../show/work.ts";
import type { RewindPoint } from "./request.ts";

/** Throws if a session is in mid-turn in the checkout, unless it is the one that runs this. */
export async function requireNoTurn(places: Places, point: RewindPoint): Promise<void> {
  const { root } = point.snapshot.checkout;
  const caller = currentClient().sessionId;
  const busy = (await readClients(places)).find(({ sessionId, status, cwd }) =>
    (status === "busy" || status === "waiting") && !(caller && sessionId === caller) &&
    ((sessionId && sessionId === point.sessionId) || (cwd && isInCheckout(root, cwd)))
  );
  if (!busy) return;
  const who = busy.sessionId ? `the session ${shortId(busy.sessionId)}` : "a session";
  throw new StewardError(
    `Cannot rewind "${root}": ${who} is in mid-turn (${describeClient(busy)})`,
    {
      fix:
        "Nothing was changed. Wait for the turn to end, interrupt it, or ask that session to rewind.",
    },
  );
}

/** The files that changed since a point under other sessions' turns, each with such a session's id. */
export async function findOthersFiles(
  places: Places,
  { snapshot, at, sessionId, inherited }: RewindPoint,
): Promise<Map<string, string>> {
  const { series } = snapshot;
  const marks = readTurnMarks(series);
  const starts = marks.filter(({ kind }) => kind === "prompt");
  const turns = starts.flatMap((start, index): LoggedTurn[] => {
    if (start.sessionId === sessionId || inherited.includes(start.at)) return [];
    // A session that was killed logs no end, and must not be blamed for all that follows.
    const end = findEnd(marks, start) ?? starts[index + 1];
    if (end && end.at <= at) return [];
    return [{ series, start: start.at < at ? { ...start, snapshotId: snapshot.id } : start, end }];
  });
  return new Map(
    [...await compareTurns(places, turns)].flatMap(([{ start }, { changes }]) =>
      changes.map(({ path }) => [path, start.sessionId ?? ""])
    ),
  );
}

/** The databases among some groups of changes that are open, or may be, each with the reason. */
export async function findOpenDatabases(
  root: string,
  groups: Iterable<[main: string, group: readonly { path: string }[]]>,
): Promise<Map<string, string>> {
  const databases = [...groups].filter(([main, group]) =>
    !isMissing(root, main) && (group.some(({ path }) => path !== main) || isDatabase(root, main))
  ).map(([main]) => main);
  if (databases.length === 0) return new Map();
  const listed = await probe(listOpenFiles);
  return new Map(databases.flatMap((path): [string, string][] => {
    // Windows itself refuses to replace a database that is open.
    if (Deno.build.os === "windows") return [];
    if (!listed.ok) return [[path, `a database that may be open (${listed.reason})`]];
    const key = pathKey(join(root, path));
    const holder = listed.value.find(({ files }) =>
      files.some((file) => file.path && pathKey(file.path) === key)
    );
    return holder ? [[path, `a database that ${holder.command} (pid ${holder.pid}) has open`]] : [];
  }));
}
