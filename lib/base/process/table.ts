import { splitLines } from "../text/format.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../clock.ts";
import { StewardError } from "../errors.ts";
import { run } from "./run.ts";

/** A running process. Windows tells neither its parent nor its start. */
export interface RunningProcess {
  pid: number;
  parent?: number;
  startedAt?: number;
}

/** Running processes by id. */
export type ProcessTable = ReadonlyMap<number, RunningProcess>;

/** Why no session counts as dead when Steward's own session looks dead. */
export const IN_SANDBOX = "a sandbox hides other processes";

/** Lists every running process. Needs the grant to run `ps`, or `tasklist` on Windows. */
export async function readProcessTable(): Promise<ProcessTable> {
  const processes = Deno.build.os === "windows"
    ? parseTasklist((await run("tasklist", ["/fo", "csv", "/nh"])).stdout)
    : parsePs(
      (await run("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", "etime="])).stdout,
      Date.now(),
    );
  const table = new Map(processes.map((process) => [process.pid, process]));
  // Output that was not understood must not read as "everything is dead".
  if (!table.has(Deno.pid)) {
    throw new StewardError("Cannot list processes: the list lacks this very process");
  }
  return table;
}

/** The number of this process's pid namespace, which differs in a container. Linux only. */
export async function readPidNamespace(): Promise<string | undefined> {
  const { stdout } = await run("ps", ["-o", "pidns=", "-p", `${Deno.pid}`], { accept: "any" });
  return /^\s*(\d+)\s*$/.exec(stdout)?.[1];
}

/** Whether a program whose name has this prefix is running. Windows only. */
export async function isProgramRunning(name: string): Promise<boolean> {
  const flags = ["/fo", "csv", "/nh", "/fi", `IMAGENAME eq ${name}*`];
  return parseTasklist((await run("tasklist", flags)).stdout).length > 0;
}

/** Parses `ps -o pid,ppid,stat,etime`, leaving out zombies, which have ended. */
export function parsePs(output: string, now: number): RunningProcess[] {
  return splitLines(output).flatMap((line) => {
    const [pid, parent, state, elapsed] = line.trim().split(/\s+/);
    if (!elapsed || state?.startsWith("Z")) return [];
    const units = [SECOND, MINUTE, HOUR, DAY];
    const age = elapsed.split(/[-:]/).reverse()
      .reduce((sum, part, index) => sum + Number(part) * (units[index] ?? NaN), 0);
    const startedAt = Number.isNaN(age) ? undefined : now - age;
    return [{ pid: Number(pid), parent: Number(parent), startedAt }];
  });
}

/** Parses `tasklist /fo csv /nh`. */
export function parseTasklist(output: string): RunningProcess[] {
  return [...output.matchAll(/^".*?","(\d+)",/gm)].map(([, pid]) => ({ pid: Number(pid) }));
}

/** A process's id, and then those of its parent, its parent's parent and so on. */
export function lineOf(processes: ProcessTable, pid: number): number[] {
  const line = new Set([pid]);
  for (const one of line) line.add(processes.get(one)?.parent ?? pid);
  return [...line];
}
