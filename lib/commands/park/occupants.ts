/** The one check that nothing is removed from under a process: an editor, a server, a shell. */

import { readClients } from "../../model/session/live.ts";
import { readEnv } from "../../base/env.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { listOpenFiles, type OpenFile, type ProcessFiles } from "../../base/process/open_files.ts";
import { IN_SANDBOX } from "../../base/process/table.ts";
import { LEAVE_SANDBOX } from "../../base/terminal/sandbox.ts";
import { listSome } from "../../base/text/format.ts";

/** Throws if a process is using any of the folders, naming it, or if that cannot be told. */
export type RequireUnoccupied = (folders: readonly string[]) => Promise<void>;

/** Options for {@linkcode createOccupancyCheck}. */
export interface OccupancyOptions {
  /** Whether the shell that started this command keeps a folder just by standing in it. */
  countsOwnShell?: boolean;
  /** For a plan: the pids that will be stopped first. What started them, and what they started, may follow. */
  stopping?: readonly number[];
}

/**
 * A check for any number of worktrees, which lists the processes once, when it is first used. On
 * Windows it passes everything: there {@linkcode renameUnlessOpen} is the check.
 */
export function createOccupancyCheck(
  places: Places,
  options: OccupancyOptions = {},
): RequireUnoccupied {
  let listing: Promise<ProcessFiles[]> | undefined;
  return async (folders) => {
    if (Deno.build.os === "windows") return;
    const processes = await (listing ??= listOthers(places, options));
    const uses = processes.flatMap((process) => describeUse(process, folders) ?? []);
    if (uses.length === 0) return;
    throw new StewardError(listSome(uses, 3), {
      fix: `Stop ${uses.length === 1 ? "it" : "them"}, or cd out of the worktree, and try again.`,
    });
  };
}

function describeUse(
  { command, pid, files }: ProcessFiles,
  folders: readonly string[],
): string | undefined {
  const name = `${command} (pid ${pid})`;
  for (const { descriptor, path } of files) {
    const folder = path && folders.find((folder) => isWithin(folder, path));
    if (!folder) continue;
    if (descriptor === "cwd") return `${name} is running in it`;
    return `${name} has ${path.slice(folder.length + 1) || "it"} open`;
  }
  return undefined;
}

async function listOthers(places: Places, options: OccupancyOptions): Promise<ProcessFiles[]> {
  try {
    // In a sandbox lsof succeeds, but lists only what runs inside it.
    if ((await readClients(places)).some(({ doubt }) => doubt === IN_SANDBOX)) {
      throw new StewardError(IN_SANDBOX, { fix: LEAVE_SANDBOX });
    }
    return withoutThisCommand(await listOpenFiles(), options);
  } catch (error) {
    const fix = error instanceof StewardError ? error.fix : undefined;
    throw new StewardError(`cannot tell whether a program is using it: ${messageOf(error)}`, {
      fix: fix ?? "Try again once that is mended.",
    });
  }
}

/**
 * Leaves out Steward's own processes. What started them, and what their output is piped to, is in
 * the same folder only because the command was typed there, and so counts by its open files alone.
 */
function withoutThisCommand(
  processes: readonly ProcessFiles[],
  { countsOwnShell, stopping = [] }: OccupancyOptions,
): ProcessFiles[] {
  const children = follow(processes, [Deno.pid], isParentOf);
  const own = [...children, ...readEnv("STEWARD_STAGE") ? [Deno.ppid] : []];
  const ancestors = follow(processes, [Deno.pid], isChildOf);
  const callers = countsOwnShell ? [] : [...ancestors, ...follow(processes, own, isPipedTo)];
  const leaving = [isChildOf, isParentOf].flatMap((step) => follow(processes, stopping, step))
    .filter((pid) => !ancestors.includes(pid));
  return processes.filter(({ pid }) => !own.includes(pid) && !leaving.includes(pid)).map((
    process,
  ) =>
    callers.includes(process.pid)
      ? { ...process, files: process.files.filter(({ descriptor }) => descriptor !== "cwd") }
      : process
  );
}

/** The ids of the first processes, and of all that they lead to. */
function follow(
  processes: readonly ProcessFiles[],
  first: readonly number[],
  leadsTo: (one: ProcessFiles, next: ProcessFiles) => boolean,
): number[] {
  const reached = new Set(processes.filter(({ pid }) => first.includes(pid)));
  for (const one of reached) {
    for (const next of processes) if (leadsTo(one, next)) reached.add(next);
  }
  return [...reached].map(({ pid }) => pid);
}

function isChildOf(one: ProcessFiles, other: ProcessFiles): boolean {
  return one.parent === other.pid;
}

function isParentOf(one: ProcessFiles, other: ProcessFiles): boolean {
  return isChildOf(other, one);
}

function isPipedTo(writer: ProcessFiles, reader: ProcessFiles): boolean {
  const pipeAt = ({ files }: ProcessFiles, wanted: string): OpenFile["pipe"] =>
    files.find(({ descriptor }) => descriptor === wanted)?.pipe;
  const input = pipeAt(reader, "0");
  return input !== undefined && (input === pipeAt(writer, "1") || input === pipeAt(writer, "2"));
}

/** Renames a file or folder. Windows refuses that while a program is in it or has a file open. */
export function renameUnlessOpen(from: string, to: string): void {
  try {
    Deno.renameSync(from, to);
  } catch (error) {
    const isBusy = error instanceof Deno.errors.PermissionDenied ||
      error instanceof Deno.errors.Busy || /\(os error 32\)/.test(messageOf(error));
    if (Deno.build.os !== "windows" || !isBusy) throw error;
    throw new StewardError(`Windows will not move "${from}", as when a program is using it`, {
      fix: "Close the editors, servers and terminals that are in it, and try again.",
      cause: error,
    });
  }
}
