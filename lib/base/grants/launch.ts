/**
 * Starts a script with exactly the grants of its mode. One that only reads is run in the launcher's
 * own process, once that has given up the rest, since a second Deno would take a third longer.
 *
 * Where the paths are known only after a look, the script first runs with no write grant, and may
 * hand over steps: further runs, each granted just the paths that it names.
 */

import { dropEnv, readEnv } from "../env.ts";
import { StewardError } from "../errors.ts";
import {
  AGENT_PROGRAMS,
  type CommandName,
  COMMANDS,
  HOOKS,
  type Mode,
  selectMode,
} from "./table.ts";
import { avoidCommas, narrowLauncher, permissionFlags } from "./permissions.ts";
import { findPlaces } from "../places.ts";
import { probeSync } from "../probe.ts";
import { ENDING_SIGNALS, stop } from "../process/children.ts";
import { feed, start } from "../process/run.ts";
import { dirname, join } from "../files/quick_path.ts";

/** The exit code with which a script says that its output is a list of {@linkcode Step}s. */
export const HANDED_OVER = 75;

/** The exit code with which a script says that it has succeeded, and has work left for the background. */
export const RUN_AGAIN = 76;

/** A run that applies a plan. It reads a {@linkcode StepInput} on standard input. */
export interface Step {
  command: CommandName;
  args: readonly string[];
  /** Granted on top of the mode's own folders. */
  write: readonly string[];
  plan: unknown;
}

/** What a step is given: its plan, and the output of the step before it. */
export interface StepInput<Plan> {
  plan: Plan;
  previous: string;
}

/** The value of `STEWARD_STAGE`: how the launcher started this script. */
export type Stage = "only" | "plan" | "apply" | "background" | "view";

/** The folder that Steward runs from. */
export const ROOT: string = dirname(dirname(dirname(import.meta.dirname ?? "")));

/** Whether this is the npm package, which has `.js` files in place of `.ts`. */
export const PACKED: boolean = import.meta.url.endsWith(".js");

const EXTENSION = PACKED ? "js" : "ts";

/** Where Deno is to look for packages. A checkout's `deno.json` says so itself. */
export const MODULE_FLAGS: readonly string[] = PACKED
  ? ["--no-config", "--node-modules-dir=manual"]
  : [];

/** The path of a file in `scripts/`. */
export function scriptPath(name: CommandName | "steward"): string {
  return join(ROOT, "scripts", `${name}.${EXTENSION}`);
}

/** The path of a file in `hooks/`. */
export function hookPath(name: keyof typeof HOOKS): string {
  return join(ROOT, "hooks", `${name}.${EXTENSION}`);
}

/** As `NAME=value`, from before any child was started. */
const LOADER_ENV = Object.entries(Deno.env.toObject()).filter(([name]) => /^(LD|DYLD)_/.test(name))
  .map((pair) => pair.join("="));

/** The name or path by which the launcher was granted Deno. */
const DENO = readEnv("STEWARD_DENO") ?? "deno";

/** How a script ended, and whatever it printed that has not been shown. */
export interface Ended {
  code: number;
  output: string;
}

/** Runs a command to its end. Needs the grant to run `deno`. */
export async function launch(command: CommandName, args: readonly string[]): Promise<Ended> {
  // The status line runs after every reply, so it does without the parser of flags.
  if (command === "status" && args.join() === "--line" && narrowLauncher(HOOKS.status_line, DENO)) {
    await load("hooks/status_line");
    return { code: Deno.exitCode, output: "" };
  }
  const mode = selectMode(command, args);
  if (findsPackages() && narrowLauncher(mode, DENO)) return await runHere(command, args);
  return await launchApart(command, args);
}

/** {@linkcode launch} that leaves the launcher its grants, so that it can go on to another. */
export async function launchApart(command: CommandName, args: readonly string[]): Promise<Ended> {
  const mode = selectMode(command, args);
  const first = { command, args, write: [] };
  if (!mode.planned) {
    const ended = await runScript(first, mode, { stage: "only" });
    if (ended.code !== RUN_AGAIN) return ended;
    startInBackground(command);
    return { ...ended, code: 0 };
  }

  const planning = { ...mode, write: mode.fetches ? mode.write : [] };
  let last = await runScript(first, planning, { stage: "plan", capture: true });
  if (last.code === HANDED_OVER) {
    const steps: Step[] = JSON.parse(last.output);
    last = { code: 0, output: "" };
    for (const [index, step] of steps.entries()) {
      const input: StepInput<unknown> = { plan: step.plan, previous: last.output };
      const stepMode = selectMode(step.command, step.args);
      if (!stepMode.planned) {
        throw new StewardError(`Cannot apply a plan: ${step.command} takes none`);
      }
      const capture = index < steps.length - 1;
      last = await runScript(step, stepMode, { stage: "apply", input, capture });
      if (last.code !== 0) break;
    }
  }
  return last;
}

/** Runs a command that draws on the terminal. The output is what it wrote to standard error. */
export async function runView(
  command: CommandName,
  args: readonly string[],
  memory: string,
): Promise<Ended> {
  const { env, ...how } = invocation(
    { command, args, write: [] },
    selectMode(command, args),
    "view",
  );
  using _ = passSignalsOn(() => child);
  const child = start(DENO, { ...how, env: { ...env, STEWARD_VIEW: memory }, stderr: "piped" });
  return { output: await child.stderr.text(), code: (await child.status).code };
}

/** Passed on, not acted on: the script has its own children to stop, and is waited for. */
function passSignalsOn(child: () => Deno.ChildProcess): Disposable {
  const listeners = ENDING_SIGNALS.map(([signal]) =>
    [signal, () => stop(child(), signal)] as const
  );
  for (const listener of listeners) Deno.addSignalListener(...listener);
  return { [Symbol.dispose]: () => listeners.forEach((one) => Deno.removeSignalListener(...one)) };
}

function startInBackground(command: CommandName): void {
  const args = COMMANDS[command].background ?? [];
  const how = invocation({ command, args, write: [] }, selectMode(command, args), "background");
  start(DENO, { ...how, stdin: "null", stdout: "null", stderr: "null", detached: true }).unref();
}

/** Whether this process was started with Steward's `deno.json` or `package.json`. */
function findsPackages(): boolean {
  return probeSync(() => import.meta.resolve("commander")).ok;
}

/** The name is computed so that Deno does not read the module, and its packages, at every start. */
function load<Module>(name: string): Promise<Module> {
  return import(new URL(`../../../${name}.${EXTENSION}`, import.meta.url).href);
}

async function runHere(command: CommandName, args: readonly string[]): Promise<Ended> {
  // The script is to see what it would in a process of its own.
  Deno.args.splice(0, Infinity, ...args);
  dropEnv(/^STEWARD_(DENO|STAGE|CWD)$/);
  const { program } = await load<{ program(): unknown }>(`scripts/${command}`);
  const { main } = await load<{ main(command: unknown): Promise<void> }>(
    "lib/base/terminal/command",
  );
  await main(program());
  return { code: Deno.exitCode, output: "" };
}

async function runScript(
  { command, args, write }: Omit<Step, "plan">,
  mode: Mode,
  options: { stage: Stage; input?: StepInput<unknown>; capture?: boolean },
): Promise<Ended> {
  using _ = passSignalsOn(() => child);
  const input = options.input && JSON.stringify(options.input);
  const startsAgent = mode.run.some((program) => AGENT_PROGRAMS.some((agent) => agent === program));
  // Deno starts nothing while the loader's variables are set, so the agent gets them back from `env`.
  const run = startsAgent && input && LOADER_ENV.length > 0
    ? [...mode.run, "env" as const]
    : mode.run;
  const { env, ...how } = invocation({ command, args, write }, { ...mode, run }, options.stage);
  const child = start(DENO, {
    ...how,
    // An agent needs standard input for itself.
    env: startsAgent && input
      ? { ...env, STEWARD_STEP: input, STEWARD_LOADER_ENV: JSON.stringify(LOADER_ENV) }
      : env,
    stdin: input && !startsAgent ? "piped" : "inherit",
    stdout: options.capture ? "piped" : "inherit",
  });
  if (input && !startsAgent) feed(child, input);
  const output = options.capture ? await new Response(child.stdout).text() : "";
  return { code: (await child.status).code, output };
}

/** Parking makes garbage for each file, and V8 would let it pile up to twice what is needed. */
const SMALL_HEAP = "--v8-flags=--max-semi-space-size=4,--heap-growing-percent=30";

function invocation(step: Omit<Step, "plan">, mode: Mode, stage: Stage): Deno.CommandOptions {
  const places = findPlaces();
  const granted = [...mode.write.map((folder) => places[folder]), ...step.write];
  const { startIn, spell } = avoidCommas(mode.read ? [places.config, ...granted] : granted);
  const flags = permissionFlags(
    { ...mode, write: [] },
    { ...places, config: mode.read ? spell(places.config) : places.config },
    { planned: granted.map(spell) },
  );
  return {
    args: [
      "run",
      "--quiet",
      ...MODULE_FLAGS,
      ...["park", "clean", "send", "receive"].includes(step.command) ? [SMALL_HEAP] : [],
      ...flags,
      scriptPath(step.command),
      ...step.args,
    ],
    cwd: startIn,
    env: {
      DENO_NO_UPDATE_CHECK: "1",
      STEWARD_DENO: "",
      STEWARD_STAGE: stage,
      STEWARD_CWD: startIn && !mode.read ? Deno.cwd() : "",
    },
  };
}
