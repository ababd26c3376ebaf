/** Ensures that no child outlives this process. */

/** The signals that ask a process to end, with the exit code that reports each. */
export const ENDING_SIGNALS: readonly (readonly [Deno.Signal, number])[] =
  Deno.build.os === "windows"
    ? [["SIGINT", 130]]
    : [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]];

const listeners = ENDING_SIGNALS.map(([signal, code]) => ({
  signal,
  listener: () => exitWithChildren(code),
}));

const running = new Set<Deno.ChildProcess>();

/** Signals a child, which may have ended a moment ago. */
export function stop(child: Deno.ChildProcess, signal: Deno.Signal = "SIGTERM"): void {
  try {
    child.kill(signal);
  } catch {
    // It has already exited.
  }
}

/** Ends this process, and leaves no child behind. */
export function exitWithChildren(code: number): never {
  for (const child of running) stop(child);
  Deno.exit(code);
}

/**
 * Starts a child and waits on it with `use`. A signal that ends this process meanwhile ends the
 * child too. There are listeners only while there are children, because a listener cannot
 * interrupt work that never yields.
 */
export async function supervise<T>(
  spawn: () => Deno.ChildProcess,
  use: (child: Deno.ChildProcess) => Promise<T>,
): Promise<T> {
  if (running.size === 0) {
    for (const { signal, listener } of listeners) Deno.addSignalListener(signal, listener);
  }
  let child: Deno.ChildProcess | undefined;
  try {
    running.add(child = spawn());
    const result = await use(child);
    // Ctrl-C reaches the child as well, which may end before this process has heard of it.
    if ((await child.status).signal === "SIGINT") exitWithChildren(130);
    return result;
  } finally {
    if (child) running.delete(child);
    if (running.size === 0) {
      for (const { signal, listener } of listeners) Deno.removeSignalListener(signal, listener);
    }
  }
}
