/** Everything that Steward prints goes through here: data to stdout, the rest to stderr. */

import { readEnv } from "../env.ts";
import { messageOf, StewardError } from "../errors.ts";
import { exitWithChildren } from "../process/children.ts";
import { harmlessJson, harmlessLines, redactUrls } from "../text/escape.ts";
import { writeAll } from "../files/write.ts";
import { noteWarning } from "./sandbox.ts";
import type { Screen } from "./screen.ts";

type Stream = typeof Deno.stdout;

/** Writes text to a stream as it is. False if nobody reads it any more. */
export function emit(stream: Stream, text: string): boolean {
  let isRead = true;
  const writeSync = (bytes: Uint8Array): number => {
    try {
      return stream.writeSync(bytes);
    } catch (error) {
      if (error instanceof Deno.errors.WouldBlock) return 0;
      if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
      // The reader closed the pipe, as with `| head`. The work still runs to its end.
      isRead = false;
      return bytes.length;
    }
  };
  writeAll({ writeSync }, text);
  return isRead;
}

/** Prints a line of data. The caller has made other people's text in it harmless. */
export function print(text: string): void {
  emit(Deno.stdout, `${redactUrls(text)}\n`);
}

export function printJson(value: unknown): void {
  print(harmlessJson(value, 2));
}

/** Prints a line that is not data, such as the list before a question. */
export function inform(text: string): void {
  emit(Deno.stderr, `${redactUrls(text)}\n`);
}

export function warn(text: string): void {
  noteWarning(text);
  inform(`warning: ${harmlessLines(text)}`);
}

/** Prints a failure, with no stack trace unless `STEWARD_DEBUG` is set, and exits. */
export function fail(error: unknown): never {
  const known = error instanceof StewardError ? error : undefined;
  const debug = readEnv("STEWARD_DEBUG") && error instanceof Error ? error.stack : undefined;
  inform(`error: ${harmlessLines(debug ?? messageOf(error))}`);
  if (known?.fix) inform(harmlessLines(known.fix));
  exitWithChildren(known?.exitCode ?? 1);
}

/** What a stream can show. Output that is not for a terminal is never cut to fit. */
export function screenOf(stream: Stream = Deno.stdout): Screen {
  if (!stream.isTerminal()) return { width: Infinity, colour: false };
  return {
    width: Deno.consoleSize().columns || 80,
    colour: !Deno.noColor && readEnv("TERM") !== "dumb",
  };
}

/** Whether a whole screen can be drawn, and keys read. */
export function isInteractive(): boolean {
  return Deno.stdin.isTerminal() && Deno.stdout.isTerminal() && readEnv("TERM") !== "dumb";
}
