/** Going to the tmux pane in which a process runs. */

import { SECOND } from "../clock.ts";
import { probe } from "../probe.ts";
import { splitLines } from "../text/format.ts";
import { run } from "./run.ts";
import { lineOf, readProcessTable } from "./table.ts";

const TIMEOUT = 5 * SECOND;

/** A pane of the server that tmux would use here. */
export interface Pane {
  /** Such as `%7`. */
  id: string;
  /** Whether this process runs under the same server, where attaching would fail. */
  isFromInside: boolean;
}

/**
 * The pane that a process runs in, if tmux can reach it. A client records its pane's id but not its
 * server, and another server has other panes with the same ids. So this goes by the processes.
 */
export async function findPane(pid: number): Promise<Pane | undefined> {
  const args = ["list-panes", "-a", "-F", "#{pane_id} #{pane_pid} #{pid}"];
  const found = await probe(() =>
    Promise.all([run("tmux", args, { timeout: TIMEOUT }), readProcessTable()])
  );
  if (!found.ok) return undefined;
  const [{ stdout }, processes] = found.value;
  const [theirs, ours] = [lineOf(processes, pid), lineOf(processes, Deno.pid)];
  const [id, , server] = splitLines(stdout).map((line) => line.split(" "))
    .find(([, first]) => theirs.includes(Number(first))) ?? [];
  return id ? { id, isFromInside: ours.includes(Number(server)) } : undefined;
}

/** The command that shows a pane. From outside tmux it takes over the terminal. */
export function paneCommand({ id, isFromInside }: Pane): string[] {
  return ["tmux", isFromInside ? "switch-client" : "attach-session", "-t", id];
}

/** Shows a pane, from inside tmux. */
export async function switchToPane(pane: Pane): Promise<void> {
  await run("tmux", paneCommand(pane).slice(1), { timeout: TIMEOUT });
}
