import { readEnv } from "../../base/env.ts";
import { type GitConfig, setting, subsections } from "../config.ts";
import { outputLines, readGit } from "../read.ts";
import { type HostedRepository, parseRemoteUrl } from "./url.ts";

/** A remote of a repository. Its URLs may hold a token: match against them, never show them. */
export interface Remote {
  name: string;
  /** As configured. */
  url: string;
  /** After `insteadOf`: where git really goes. */
  effectiveUrl: string;
  hosted: HostedRepository | undefined;
}

/** A repository's remotes, the main one first: `origin`, else the first configured. */
export function listRemotes(config: GitConfig): Remote[] {
  const remotes = subsections(config, "remote").flatMap((name) => {
    const url = config.get(`remote.${name}.url`)?.[0];
    return url ? [toRemote(config, name, url)] : [];
  });
  return remotes.sort((a, b) => Number(b.name === "origin") - Number(a.name === "origin"));
}

/** Where remotes push to, if that is another repository than they fetch from. The URL is the name. */
export function listPushRemotes(config: GitConfig): Remote[] {
  return listRemotes(config).flatMap(({ name, hosted }) =>
    (config.get(`remote.${name}.pushurl`) ?? []).map((url) => toRemote(config, url, url))
      .filter((push) => !hosted || JSON.stringify(push.hosted) !== JSON.stringify(hosted))
      // People disable pushing with a word such as `no_push`.
      .filter(({ url }) => /[/\\:]/.test(url))
  );
}

function toRemote(config: GitConfig, name: string, url: string): Remote {
  const effectiveUrl = rewriteUrl(config, url);
  const [written, effective] = [parseRemoteUrl(url), parseRemoteUrl(effectiveUrl)];
  // A name with no dot, as in `gh:me/app`, is a shorthand for wherever it is rewritten to.
  const hosted = written?.host.includes(".") ? written : effective ?? written;
  return { name, url, effectiveUrl, hosted };
}

function rewriteUrl(config: GitConfig, url: string): string {
  const [longest] = subsections(config, "url")
    .flatMap((base) => (config.get(`url.${base}.insteadof`) ?? []).map((from) => ({ base, from })))
    .filter(({ from }) => url.startsWith(from))
    .sort((a, b) => b.from.length - a.from.length);
  return longest ? longest.base + url.slice(longest.from.length) : url;
}

/** Asks a remote for its branches and tags now, as commit ids by full name. Never prompts. */
export async function readRemoteRefs(
  root: string,
  config: GitConfig,
  remote: string,
): Promise<Map<string, string>> {
  const { stdout } = await readGit(root, "ls-remote", {
    flags: ["--heads", "--tags"],
    names: [remote],
    ...networkSettings(config),
  });
  const refs = new Map<string, string>();
  for (const line of outputLines(stdout)) {
    const [id, name] = line.split("\t");
    // An annotated tag's second line has the commit, and replaces the first.
    if (id && name) refs.set(name.replace(/\^\{\}$/, ""), id);
  }
  return refs;
}

const SSH_OPTIONS = "-o BatchMode=yes -o ConnectTimeout=15 -o ServerAliveInterval=5 " +
  "-o UpdateHostKeys=no";

/**
 * Makes ssh and http give up by themselves. Steward can stop git when its time is up, but not the
 * helper that git has started.
 */
export function networkSettings(
  config: GitConfig,
): { env: Record<string, string>; config: Record<string, string> } {
  const ssh = readEnv("GIT_SSH_COMMAND") ?? setting(config, "core.sshcommand") ??
    (readEnv("GIT_SSH") ? "" : "ssh");
  const isOpenSsh = /^['"]?(\S*[\\/])?ssh(\.exe)?['"]?(\s|$)/i.test(ssh);
  return {
    env: isOpenSsh ? { GIT_SSH_COMMAND: `${ssh} ${SSH_OPTIONS}` } : {},
    config: { "http.lowSpeedLimit": "1", "http.lowSpeedTime": "20" },
  };
}
