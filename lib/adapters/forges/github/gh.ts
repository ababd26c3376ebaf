/** Asking gh. A command that only reads can reach it only for the calls listed here. */

import { resolveSshAlias } from "../../../git/remote/ssh_alias.ts";
import type { HostedRepository } from "../../../git/remote/url.ts";
import { readEnv } from "../../../base/env.ts";
import { StewardError } from "../../../base/errors.ts";
import { run, type RunOptions } from "../../../base/process/run.ts";

export const GITHUB_HOST = "github.com";

const READ_ONLY_CALLS = [
  "pr list",
  "pr view",
  "issue view",
  "api",
  "api user",
  "auth status",
  "--version",
] as const;

/** A gh call that changes nothing. */
export type ReadOnlyGhCall = typeof READ_ONLY_CALLS[number];

/** The arguments of one gh call. No value can pass as an option. */
export interface GhArguments {
  /** The pull request or issue. */
  number?: number;
  /** For `api`: the route, which is only ever fetched. */
  route?: `repos/${string}`;
  /** Long options, by name without the dashes. */
  options?: Readonly<Record<string, string | number>>;
}

/** How every gh process is run: it never prompts, and writes no file of its own. */
export const GH_RUN_OPTIONS: RunOptions = {
  network: true,
  env: {
    GH_PROMPT_DISABLED: "1",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_NO_EXTENSION_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
    GH_FORCE_TTY: "",
    CLICOLOR_FORCE: "0",
    NO_COLOR: "1",
  },
};

/** The words after `gh`. */
export function ghCommandLine(
  call: string,
  { number, route, options = {} }: GhArguments,
): string[] {
  return [
    ...call.split(" "),
    ...route === undefined ? [] : [route],
    ...number === undefined ? [] : [String(Math.abs(number))],
    ...Object.entries(options).map(([name, value]) => `--${name}=${value}`),
  ];
}

// The exit code is the same everywhere. The message depends on where gh thinks that it runs.
const NEEDS_LOGIN = 4;

/** gh has no account to ask with. */
export class NotLoggedInError extends StewardError {
  constructor() {
    super("gh is not logged in", { fix: "Run gh auth login." });
  }
}

/** Asks gh a question, and gives what it printed. */
export async function readGh(call: ReadOnlyGhCall, args: GhArguments = {}): Promise<string> {
  // Any of these turns `gh api` into a write.
  const writes = ["method", "field", "raw-field", "input"].some((name) => args.options?.[name]);
  if (!READ_ONLY_CALLS.includes(call) || writes) {
    throw new StewardError(`Cannot run gh ${call}: it is not read-only`);
  }
  const options = { ...GH_RUN_OPTIONS, label: `gh ${call}`, accept: [NEEDS_LOGIN] };
  const { code, stdout } = await run("gh", ghCommandLine(call, args), options);
  if (code === NEEDS_LOGIN) throw new NotLoggedInError();
  return stdout;
}

/** The repository as gh's `--repo` takes it, in lower case, or undefined if it is not on GitHub. */
export function githubName(hosted: HostedRepository | undefined): string | undefined {
  if (!hosted) return undefined;
  const name = `${hosted.owner}/${hosted.name}`.toLowerCase();
  if (!/^\w[\w.-]*\/[\w.-]+$/.test(name)) return undefined;
  const host = hosted.host === GITHUB_HOST
    ? GITHUB_HOST
    : githubHost(resolveSshAlias(hosted.host) ?? "") ?? githubHost(hosted.host);
  return host && `${host}/${name}`;
}

/** The host for gh to ask, and so to send a token to, if the name is one of GitHub's. */
function githubHost(host: string): string | undefined {
  if (host === readEnv("GH_HOST")?.toLowerCase()) return host;
  // People with several accounts make up aliases such as `github-work` and `github.com.work`.
  if (/^((ssh|www)\.)?github(\.com([-_.][\w.-]+)?|[-_][\w-]+)?$/.test(host)) return GITHUB_HOST;
  return /^github\.|\.ghe\.com$/.test(host) ? host : undefined;
}
