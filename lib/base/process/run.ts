/** The one place that starts a program: never through a shell, and always with a time limit. */

import { stop, supervise } from "./children.ts";
import { HOUR, SECOND } from "../clock.ts";
import { createLimiter } from "../concurrency.ts";
import { dropEnv, readEnv } from "../env.ts";
import { StewardError } from "../errors.ts";
import { exists } from "../files/read.ts";
import { redactUrls } from "../text/escape.ts";

/** Options for {@linkcode run}. */
export interface RunOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: Record<string, string>;
  input?: string | Uint8Array;
  /** Exit codes that are not failures, besides 0. Any other throws. */
  accept?: readonly number[] | "any";
  /** Waits on a network, not on this machine: more run side by side, with a shorter limit. */
  network?: boolean;
  /** Replaces the usual time limit. `STEWARD_TIMEOUT_SECONDS` replaces both. */
  timeout?: number;
  /** Names the call in an error, such as `git status`. */
  label?: string;
}

/** A finished program's result. `stderr` has had any credentials in URLs removed. */
export interface Finished {
  code: number;
  stdout: string;
  bytes: Uint8Array;
  stderr: string;
}

/** The program is not installed, or not on `PATH`. */
export class MissingProgramError extends StewardError {
  constructor(program: string) {
    super(`Cannot run ${program}: it is not installed, or not on PATH`, {
      fix: `Install ${program}, or add its folder to PATH.`,
    });
  }
}

const LOCAL = { timeout: 120 * SECOND, limit: createLimiter(navigator.hardwareConcurrency * 2) };
const NETWORK = { timeout: 30 * SECOND, limit: createLimiter(16) };
const GRACE = 2 * SECOND;

/** Runs a program to its end and collects its output. */
export function run(
  program: string,
  args: readonly string[],
  options: RunOptions = {},
): Promise<Finished> {
  const kind = options.network ? NETWORK : LOCAL;
  const label = options.label ?? program;
  const timeout = chooseTimeout(options.timeout ?? kind.timeout);
  return kind.limit(async () => {
    const { cwd, env, input } = options;
    const stdin = input === undefined ? "null" : "piped";
    const finished = await supervise(
      () => start(program, { args: [...args], cwd, env, stdin, stdout: "piped", stderr: "piped" }),
      (child) => {
        if (input !== undefined) feed(child, input);
        return collect(child, timeout);
      },
    );
    if (!finished) throw timedOut(label, timeout);
    const { accept = [] } = options;
    if (finished.code === 0 || accept === "any" || accept.includes(finished.code)) return finished;
    throw failureOf(label, finished);
  });
}

function chooseTimeout(usual: number): number {
  const chosen = Number(readEnv("STEWARD_TIMEOUT_SECONDS")) * SECOND;
  return chosen > 0 ? chosen : usual;
}

function timedOut(label: string, timeout: number): StewardError {
  return new StewardError(`${label} gave no answer within ${timeout / SECOND} s`, {
    fix: "Try again, or allow longer with STEWARD_TIMEOUT_SECONDS.",
  });
}

/** A running program's input and output. */
export interface Pipes {
  stdin: WritableStreamDefaultWriter<Uint8Array>;
  stdout: ReadableStream<Uint8Array>;
}

/** What a stream carries may be of any size, so this limit only ends a program that hangs. */
const STREAM_TIMEOUT = 6 * HOUR;

/**
 * Runs a program whose input or output is too large to hold. `use` must close the input, and read
 * the output if there is any. It may run other programs, so this waits for no place among them.
 */
export function runStreaming<T>(
  program: string,
  args: readonly string[],
  { cwd, env, label = program, accept = [] }: Pick<RunOptions, "cwd" | "env" | "label" | "accept">,
  use: (pipes: Pipes) => Promise<T>,
): Promise<T> {
  const timeout = chooseTimeout(STREAM_TIMEOUT);
  const signal = AbortSignal.timeout(Math.ceil(timeout));
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  return supervise(
    () => start(program, { args: [...args], cwd, env, signal, ...pipes }),
    async (child) => {
      const stderr = child.stderr.text();
      const stdin = child.stdin.getWriter();
      const [used] = await Promise.allSettled([use({ stdin, stdout: child.stdout })]);
      // A broken pipe means that the child has ended by itself, and it says why.
      const isOwnFault = used.status === "rejected" &&
        !(used.reason instanceof Deno.errors.BrokenPipe);
      if (isOwnFault) stop(child);
      await Promise.allSettled([stdin.close(), child.stdout.cancel()]);
      const finished = { code: (await child.status).code, stderr: redactUrls(await stderr) };
      const isAccepted = finished.code === 0 || accept === "any" || accept.includes(finished.code);
      if (signal.aborted && finished.code !== 0) throw timedOut(label, timeout);
      if (!isOwnFault && !isAccepted) throw failureOf(label, finished);
      if (used.status === "rejected") throw used.reason;
      return used.value;
    },
  );
}

/** The error for a program that failed, with a one-line summary of its stderr. */
export function failureOf(
  label: string,
  { code, stderr }: Pick<Finished, "code" | "stderr">,
): StewardError {
  const lines = stderr.split(/[\r\n]+/).map((line) => line.trim()).filter(Boolean);
  const gist = lines.slice(0, 2).join(" ").slice(0, 400) || `exit code ${code}`;
  return new StewardError(`${label} failed: ${gist}`);
}

let loaderPathsDropped = false;

/** Starts a program. Prefer {@linkcode run}: this is for a child that shares the terminal. */
export function start(program: string, options: Deno.CommandOptions): Deno.ChildProcess {
  // Deno refuses a scoped run grant while these could load other code into the program.
  if (!loaderPathsDropped) dropEnv(/^(LD|DYLD)_/);
  loaderPathsDropped = true;
  try {
    return new Deno.Command(program, options).spawn();
  } catch (error) {
    if (typeof options.cwd === "string" && !exists(options.cwd)) {
      throw new StewardError(`Cannot run ${program} in "${options.cwd}": there is no such folder`);
    }
    // A grant for a program that is not installed grants nothing.
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotCapable) {
      throw new MissingProgramError(program);
    }
    throw error;
  }
}

/** Sends a child its whole input. */
export function feed(child: Deno.ChildProcess, input: string | Uint8Array): void {
  const bytes = typeof input === "string" ? new TextEncoder().encode(input) : input;
  const writer = child.stdin.getWriter();
  // A child that stops reading says why with its exit code.
  writer.write(bytes).then(() => writer.close()).catch(() => {});
}

/** Waits for a promise, and gives undefined if it takes longer than the limit. */
async function within<T>(limit: number, promise: Promise<T>): Promise<T | undefined> {
  // The first `setTimeout` of a process loads Node's timers, which is too slow for a hook.
  const signal = AbortSignal.timeout(Math.ceil(limit));
  const expiry = Promise.withResolvers<undefined>();
  const expire = (): void => expiry.resolve(undefined);
  signal.addEventListener("abort", expire);
  try {
    return await Promise.race([promise, expiry.promise]);
  } finally {
    signal.removeEventListener("abort", expire);
  }
}

async function collect(child: Deno.ChildProcess, timeout: number): Promise<Finished | undefined> {
  const output = await within(timeout, child.output());
  if (!output) {
    stop(child);
    if (!await within(GRACE, child.status)) stop(child, "SIGKILL");
    await child.status;
    // A grandchild, such as ssh, may hold the pipes open long after the child has gone.
    child.unref();
    return undefined;
  }
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const { code, stdout: bytes, stderr } = output;
  return { code, bytes, stdout: decoder.decode(bytes), stderr: redactUrls(decoder.decode(stderr)) };
}
