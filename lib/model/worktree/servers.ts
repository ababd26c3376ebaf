/** The programs that listen on a port from within a worktree, and stopping them. */

import { SECOND } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import { isWithin } from "../../base/files/paths.ts";
import { listListeners } from "../../base/process/open_files.ts";
import { run } from "../../base/process/run.ts";
import { readProcessTable } from "../../base/process/table.ts";

/** A process that listens on TCP ports. */
export interface Server {
  pid: number;
  command: string;
  ports: number[];
  /** The worktree that it runs in. */
  worktree: string;
}

/** A server, with what tells it from a later process that has its pid. */
export interface IdentifiedServer extends Server {
  startedAt: number | undefined;
}

/** `ps` gives whole seconds. */
const START_TOLERANCE = 2 * SECOND;
const STOP_WITHIN = 10 * SECOND;
const PAUSE = 200;

/** The servers in some worktrees. `clients` are the pids of agents, which may listen for an editor. */
export async function findServers(
  roots: readonly string[],
  clients: readonly (number | undefined)[] = [],
): Promise<Server[]> {
  if (roots.length === 0 || Deno.build.os === "windows") return [];
  const deepestFirst = roots.toSorted((a, b) => b.length - a.length);
  return (await listListeners()).flatMap(({ cwd, ...listener }) => {
    const worktree = deepestFirst.find((root) => isWithin(root, cwd));
    return worktree && !clients.includes(listener.pid) ? { ...listener, worktree } : [];
  });
}

/** {@linkcode findServers}, for servers that may be stopped later. */
export async function identifyServers(roots: readonly string[]): Promise<IdentifiedServer[]> {
  const servers = await findServers(roots);
  const processes = servers.length > 0 ? await readProcessTable() : undefined;
  return servers.map((one) => ({ ...one, startedAt: processes?.get(one.pid)?.startedAt }));
}

/** Whether two sightings are of one process. */
export function isSameServer(a: IdentifiedServer, b: IdentifiedServer): boolean {
  return a.pid === b.pid && a.command === b.command && a.worktree === b.worktree &&
    Math.abs((a.startedAt ?? NaN) - (b.startedAt ?? NaN)) <= START_TOLERANCE;
}

/** Asks a server to end, and waits for that. False if its pid is no longer that server's. */
export async function stopServer(server: IdentifiedServer): Promise<boolean> {
  const present = await identifyServers([server.worktree]);
  if (!present.some((one) => isSameServer(one, server))) return false;
  await run("kill", ["-TERM", `${server.pid}`]);
  for (let waited = 0; waited < STOP_WITHIN; waited += PAUSE) {
    const hasEnded = !(await readProcessTable()).has(server.pid);
    // Also after it has ended, so that a wrapper such as npm can follow it.
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    if (hasEnded) return true;
  }
  throw new StewardError(`it has not ended within ${STOP_WITHIN / SECOND} s of being asked to`);
}

/** Such as `node (pid 123, port 3000)`. */
export function describeServer({ command, pid, ports }: Omit<Server, "worktree">): string {
  return `${command} (pid ${pid}, ${ports.length > 1 ? "ports" : "port"} ${ports.join(", ")})`;
}
