/**
 * Which of Codex's sessions are running. Each holds a lock file, which a clean exit deletes and a
 * killed one leaves. Trying the lock could make Codex fail to get it, so the system is asked.
 */

import { exists, listNames } from "../../../base/files/read.ts";
import type { Places } from "../../../base/places.ts";
import { probe } from "../../../base/probe.ts";
import { findProgramFolders } from "../../../base/process/open_files.ts";
import { findHeldFiles } from "../../../base/process/held_files.ts";
import { IN_SANDBOX, isProgramRunning } from "../../../base/process/table.ts";
import { join } from "../../../base/files/quick_path.ts";
import { codexSessionId, locksFolder } from "./cli.ts";

/** A session or subagent that runs. Its process may be a daemon that all share, so none is named. */
export interface RunningThread {
  id: string;
  /** Why it is not certain, if it is not. */
  doubt?: string;
}

/** Whether the sessions are those of an older Codex, which takes no locks. */
export function lacksLocks(places: Places): boolean {
  return exists(join(places.codex, "sessions")) && !exists(locksFolder(places));
}

/** Where Codex's processes stand, if that can be told. A daemon stands wherever it first began. */
export async function readCodexFolders(): Promise<string[]> {
  const folders = await probe(() => findProgramFolders("codex"));
  return folders.ok ? folders.value : [];
}

/** The threads that may be running. Starts a process only if there is a lock file. */
export async function readRunningThreads(
  places: Places,
  { os = Deno.build.os as string, inSandbox = false } = {},
): Promise<RunningThread[]> {
  const folder = locksFolder(places);
  const ids = listNames(folder).flatMap((name) => /^([\w-]+)\.lock$/.exec(name)?.[1] ?? []);
  if (ids.length === 0) return [];
  const inDoubt = (doubt: string): RunningThread[] => ids.map((id) => ({ id, doubt }));

  if (inSandbox) return inDoubt(IN_SANDBOX);
  if (os === "windows") {
    const running = await probe(() => isProgramRunning("codex"));
    if (!running.ok) return inDoubt(running.reason);
    return running.value ? inDoubt("Windows does not tell which sessions Codex has open") : [];
  }
  const pathOf = (id: string): string => join(folder, `${id}.lock`);
  const held = await probe(() => findHeldFiles(ids.map(pathOf)));
  if (!held.ok) return inDoubt(held.reason);
  const running = ids.filter((id) => held.value.includes(pathOf(id)));
  // The session that this runs in is alive, so if it looks dead, the others may be alive too.
  const ownId = codexSessionId();
  if (ownId && ids.includes(ownId) && !running.includes(ownId)) return inDoubt(IN_SANDBOX);
  return running.map((id) => ({ id }));
}
