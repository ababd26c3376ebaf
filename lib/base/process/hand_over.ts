/** Giving the terminal to an agent, with the environment that the user started Steward in. */

import { dropEnv, readEnv } from "../env.ts";
import { ENDING_SIGNALS, stop } from "./children.ts";
import { start } from "./run.ts";

const OWN = /^STEWARD_(STAGE|STEP|CWD|LOADER_ENV)$/;

// Read as this module loads, since asking git removes some of git's variables.
const USERS_ENV = Object.entries(Deno.env.toObject()).filter(([name]) =>
  !OWN.test(name) && !/^(LD|DYLD)_/.test(name)
);

/** Runs the command on this terminal, and gives its exit code. */
export async function handOver(
  [program = "", ...args]: readonly string[],
  cwd: string,
): Promise<number> {
  const loader: string[] = JSON.parse(readEnv("STEWARD_LOADER_ENV") ?? "[]");
  dropEnv(OWN);
  const options = {
    cwd,
    env: Object.fromEntries(USERS_ENV),
    stdin: "inherit",
    stdout: "inherit",
    stderr: "inherit",
  } as const;
  const child = loader.length > 0
    ? start("env", { ...options, args: [...loader, program, ...args] })
    : start(program, { ...options, args });
  for (const [signal] of ENDING_SIGNALS) {
    // Ctrl-C reaches the agent from the terminal, and must not end this process before it.
    Deno.addSignalListener(signal, () => signal === "SIGINT" || stop(child, signal));
  }
  return (await child.status).code;
}
