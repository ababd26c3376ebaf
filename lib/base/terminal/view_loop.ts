/**
 * A view runs commands without a grant to run Deno: it ends, naming one on standard error. The
 * launcher runs that with its own grants, and starts the view again. Here are both halves.
 */

import { readEnv } from "../env.ts";
import { HANDED_OVER, launchApart, runView } from "../grants/launch.ts";
import { parseRequest, type StartRequest } from "../grants/requests.ts";
import type { CommandName, Mode } from "../grants/table.ts";
import { findPlaces } from "../places.ts";
import { probeSync } from "../probe.ts";
import { ENDING_SIGNALS, exitWithChildren } from "../process/children.ts";
import { shellCommand } from "../text/escape.ts";
import { emit, print } from "./output.ts";
import { LEAVE_FULL_SCREEN } from "./screen.ts";

/** The launcher's half. Gives the exit code. */
export async function launchView(
  command: CommandName,
  args: readonly string[],
  mode: Mode,
): Promise<number> {
  let endedWith: number | undefined;
  const signalled = Promise.withResolvers<number>();
  for (const [signal, code] of ENDING_SIGNALS) {
    // Ctrl-C ends only the command that has the terminal.
    Deno.addSignalListener(signal, () => {
      if (signal !== "SIGINT") signalled.resolve(endedWith = code);
    });
  }
  let memory: unknown;
  while (endedWith === undefined) {
    // Set here as well, so that it can be put back even if the view is killed.
    Deno.stdin.setRaw(true);
    const { code, output } = await runView(command, args, JSON.stringify(memory) ?? "");
    // The terminal itself may have gone.
    probeSync(() => {
      Deno.stdin.setRaw(false);
      if (code > 128) emit(Deno.stdout, LEAVE_FULL_SCREEN);
    });
    if (code !== HANDED_OVER) {
      emit(Deno.stderr, output);
      return code;
    }
    const request = parseRequest(output.slice(output.lastIndexOf("\n") + 1), mode);
    memory = request.memory;
    print(`\n$ ${shellCommand("steward", request.command, ...request.args)}`);
    const ended = await launchApart(request.command, request.args);
    emit(Deno.stdout, ended.output);
    // The command may have removed the folder that this was started in.
    if (!probeSync(() => Deno.statSync(Deno.cwd())).ok) Deno.chdir(findPlaces().home);
    // An agent leaves nothing to read.
    const hasOutput = request.command !== "resume" || ended.code !== 0;
    if (endedWith === undefined && hasOutput) await Promise.race([waitForKey(), signalled.promise]);
  }
  return endedWith;
}

async function waitForKey(): Promise<void> {
  emit(Deno.stdout, "\nPress any key to go back. ");
  Deno.stdin.setRaw(true);
  await Deno.stdin.read(new Uint8Array(64));
  Deno.stdin.setRaw(false);
  emit(Deno.stdout, "\r\x1b[K");
}

/** Whether the launcher started this view, and will take its requests. */
export function isLaunchedView(): boolean {
  return readEnv("STEWARD_STAGE") === "view";
}

/** What the view left with its last request, if it has made one. */
export function recallView<Memory>(): Memory | undefined {
  const text = readEnv("STEWARD_VIEW");
  return text === undefined ? undefined : JSON.parse(text);
}

/** The view's half. */
export function requestStart(request: StartRequest, memory: unknown): never {
  emit(Deno.stderr, `\n${JSON.stringify({ ...request, memory })}`);
  exitWithChildren(HANDED_OVER);
}
