/** Reaching Steward on another machine, through one run of the user's own ssh. */

import { messageOf, StewardError, UsageError } from "../../base/errors.ts";
import { MissingProgramError, runStreaming } from "../../base/process/run.ts";
import { posixWord } from "../../base/text/escape.ts";
import { Channel, ChannelClosedError, RemoteError } from "./channel.ts";
import { PARCEL_VERSION } from "./parcel.ts";

export interface SshTarget {
  host: string;
  /** The path of `steward` there, if it is not to be searched for. */
  steward?: string;
}

/** Where npm and its version managers put commands. A shell that ssh starts often has none on PATH. */
const USUAL_FOLDERS = [
  '"$(sed -n "s/^prefix *= *//p" "$HOME/.npmrc" 2>/dev/null)"/bin',
  ...[
    ".local/bin",
    "bin",
    ".npm-global/bin",
    ".deno/bin",
    ".volta/bin",
    ".nvm/versions/node/*/bin",
    ".local/share/fnm/node-versions/*/installation/bin",
    ".local/share/mise/shims",
    ".asdf/shims",
  ].map((folder) => `"$HOME"/${folder}`),
  "/opt/homebrew/bin",
  "/usr/local/bin",
];

const NOT_FOUND = "steward-not-found";

/** One line with no `'`, `!` or backslash, so that any login shell hands it to `sh` as it is. */
const FIND_AND_RUN = [
  "s=$1; shift",
  '[ -n "$s" ] || s=$(command -v steward)',
  `for d in ${
    USUAL_FOLDERS.join(" ")
  }; do [ -z "$s" ] && [ -x "$d/steward" ] && s=$d/steward; done`,
  '[ -n "$s" ] || s=$("$SHELL" -lic "command -v steward" </dev/null 2>/dev/null | tail -n 1)',
  `[ -x "$s" ] || { echo ${NOT_FOUND}; exit 127; }`,
  // Node or Deno is usually beside it.
  'PATH=$(dirname "$s"):$PATH:$HOME/.deno/bin',
  // While `receive` plans, the launcher holds its output back, so it speaks on stderr.
  '[ "$1" = receive ] && exec 2>&1',
  'exec "$s" "$@"',
].join("; ");

/** Throws unless ssh, and any command in its config, can only take the text for a host. */
export function requireHost(host: string): void {
  if (/^(?!-)[\p{L}\p{N}_.:@%+/[\]-]+$/u.test(host) && !host.includes("@-")) return;
  throw new UsageError(
    `Cannot use "${host}" as a host`,
    "Give it as you would to ssh, such as devbox or me@example.org.",
  );
}

/** Splits `HOST:NAME`. Undefined for what is not of that form, such as `C:\file`. */
export function parseRemoteName(text: string): { host: string; name: string } | undefined {
  const [, host, name] = /^([^/\\:[]*\[[^\]]+\]|[^/\\:]+):(.+)$/s.exec(text) ?? [];
  const isDrive = Deno.build.os === "windows" && host?.length === 1;
  return host && name && !isDrive ? { host: host.replace(/[[\]]/g, ""), name } : undefined;
}

/** Starts `steward COMMAND --stdio` there. A session's name goes in a message, and not to a shell. */
export async function overSsh<T>(
  { host, steward = "" }: SshTarget,
  command: "send" | "receive",
  use: (channel: Channel) => Promise<T>,
): Promise<T> {
  requireHost(host);
  const path = steward.replace(/^~\//, "");
  const line = `sh -c '${FIND_AND_RUN}' sh ${posixWord(path)} ${command} --stdio`;
  const args = ["-T", "-o", "RemoteCommand=none", "-o", "ServerAliveInterval=15", "--", host, line];
  let noise: string[] = [];
  let isConnected = false;
  let isClosed = false;
  try {
    return await runStreaming("ssh", args, {}, async ({ stdin, stdout }) => {
      const channel = new Channel(stdout.values({ preventCancel: true }), stdin);
      noise = channel.noise;
      try {
        requireSameVersion(host, (await channel.receive("hello")).version);
        isConnected = true;
        return await use(channel);
      } catch (error) {
        isClosed = error instanceof ChannelClosedError;
        // This has ssh waited for, and its own words reported.
        throw isClosed ? new Deno.errors.BrokenPipe("Steward there has ended") : error;
      }
    });
  } catch (error) {
    if (error instanceof RemoteError) {
      throw new StewardError(`on ${host}: ${error.message}`, { fix: error.fix });
    }
    if (!isClosed || error instanceof MissingProgramError) throw error;
    if (!isConnected) throw explainSilence(host, noise, messageOf(error));
    const { message, fix } = new ChannelClosedError();
    throw new StewardError(`${message} (${messageOf(error)})`, { fix });
  }
}

function requireSameVersion(host: string, version: unknown): void {
  if (version === PARCEL_VERSION) return;
  const isNewer = Number(version) > PARCEL_VERSION;
  throw new StewardError(`the Steward on ${host} is ${isNewer ? "newer" : "too old"}`, {
    fix: `Update Steward ${isNewer ? "here" : "there"}.`,
  });
}

/** Why no Steward answered. */
function explainSilence(host: string, noise: readonly string[], cause: string): StewardError {
  const words = [...noise, cause].join("\n");
  if (words.includes(NOT_FOUND)) {
    return new StewardError(`Steward was not found on ${host}`, {
      fix: "Install it there. If it is installed, add --remote-steward PATH, with the path that " +
        '"command -v steward" prints there.',
    });
  }
  if (/There is no command|unknown (command|option)/.test(words)) {
    return new StewardError(`the Steward on ${host} is too old`, { fix: "Update Steward there." });
  }
  return new StewardError([cause, ...noise.filter(Boolean).slice(-2)].join(": "), {
    fix: `Nothing was changed. See that this works: ssh ${host} steward --version`,
  });
}
