/** Who is shutting down, in which repository, and beside which other checkouts. */

import { type Checkout, locateAt } from "../git/checkout.ts";
import { type GitConfig, readConfig } from "../git/config.ts";
import { listRemotes, type Remote } from "../git/remote/remotes.ts";
import { isLocalUrl } from "../git/remote/url.ts";
import { listLinkedWorktrees } from "../git/worktrees.ts";
import { listNames, readText } from "../system/files.ts";
import { pathKey, realPath } from "../system/paths.ts";
import { basename, dirname, join, resolve } from "../system/quick_path.ts";
import { redactUrls } from "../text/escape.ts";
import { splitLines } from "../text/format.ts";
import { findCheckout, locate } from "./find_checkout.ts";

const CLONE_NAME = /^(.*w(\d+))-c(\d+)$/is;

/** A checkout and its settings. */
export interface ConfiguredCheckout {
  checkout: Checkout;
  config: GitConfig;
}

/** An agent, and the folder that it works in. */
export interface Identity extends RepositoryIdentity {
  agent: string;
  /** The top of the checkout, or the folder itself where there is none. */
  root: string;
  git: ConfiguredCheckout | undefined;
  /** Why `root` is no longer a worktree, if it was one. */
  leftover: string | undefined;
}

/** The identity of a folder, the same from a subfolder. Starts one git process at most. */
export async function findIdentity(cwd: string): Promise<Identity> {
  const found = locate(cwd);
  const leftover = found.kind === "leftover" ? found : undefined;
  const own = found.kind === "checkout" ? found.checkout : undefined;
  const root = own?.root ?? leftover?.folder ?? realPath(cwd);
  // A leftover's handoff is of most use to the repository around it, which is only named.
  const named = own ?? (leftover && findCheckout(dirname(root)));
  const config: GitConfig = named ? await readConfig(named.root) : new Map();
  return {
    ...identifyRepository(named ?? { primary: root }, listRemotes(config)),
    agent: agentOf(root),
    root,
    git: own && hasFiles(own) ? { checkout: own, config } : undefined,
    leftover: leftover?.reason,
  };
}

/** The agent that works in a checkout. Several may have one name: only paths tell them apart. */
export function agentOf(root: string): string {
  const given = parseAgentId(readText(join(root, ".env.clone")) ?? "");
  return given ? safeName(given) : agentInName(basename(root));
}

function agentInName(folder: string): string {
  const [, , workspace, clone] = CLONE_NAME.exec(folder) ?? [];
  if (clone) return `agent-w${workspace}-c${clone}`;
  return `agent-${/-(\d+)$/.exec(folder)?.[1] ?? 0}`;
}

/** The last `AGENT_ID` that the text of an environment file sets. */
export function parseAgentId(text: string): string | undefined {
  const value = splitLines(text)
    .flatMap((line) => /^\s*(?:export\s+)?AGENT_ID\s*=(.*)$/is.exec(line)?.[1] ?? []).at(-1) ?? "";
  const quoted = /^\s*(["'])(.*?)\1/s.exec(value)?.[2];
  return (quoted ?? value.replace(/\s#.*/s, "")).trim() || undefined;
}

/** The folder that holds a `wN-cM` clone and its siblings. */
export function workspaceOf({ primary }: Identity): string | undefined {
  return CLONE_NAME.test(basename(primary)) ? dirname(primary) : undefined;
}

/** The workspace's other clones: those whose names differ from this one's only in `cM`. */
export function listOtherClones({ primary }: Identity): string[] {
  const stemOf = (name: string): string | undefined => CLONE_NAME.exec(name)?.[1]?.toLowerCase();
  const stem = stemOf(basename(primary));
  if (stem === undefined) return [];
  return listNames(dirname(primary))
    .filter((name) => stemOf(name) === stem && name !== basename(primary))
    .map((name) => realPath(join(dirname(primary), name)));
}

/** The other clones, then the repository's other worktrees. */
export function listSiblingCheckouts(identity: Identity): Checkout[] {
  const own = identity.git?.checkout;
  if (!own) return [];
  const linked = listLinkedWorktrees(own.commonDir).map(({ root }) => root);
  return [...new Set([...listOtherClones(identity), own.primary, ...linked])]
    .filter((root) => pathKey(root) !== pathKey(own.root))
    .map(locateAt)
    .flatMap((found) => found.kind === "checkout" ? found.checkout : [])
    .filter(hasFiles);
}

/** A bare repository has none to work on. */
function hasFiles({ root, gitDir }: Checkout): boolean {
  return root !== gitDir;
}

/** A repository, as all of its clones know it. */
export interface RepositoryIdentity {
  /** Its name, safe as a file name. Other repositories may have the same. */
  repo: string;
  /** `host/owner/name`, or a local remote's path. Never holds a credential. */
  remote?: string;
  /** The primary checkout, which tells apart repositories that have no remote. */
  primary: string;
}

/** Names a repository after its main remote, else its folder. */
export function identifyRepository(
  { primary }: Pick<Checkout, "primary">,
  [main]: readonly Remote[],
): RepositoryIdentity {
  const remote = main && spellRemote(main, primary);
  const name = basename(main?.hosted?.name ?? remote?.replace(/[\\/]\.git$/, "") ?? primary);
  return { repo: safeName(name.replace(/\.git$/, "")), remote, primary };
}

function spellRemote({ hosted, url }: Remote, primary: string): string {
  if (hosted) return `${hosted.host}/${hosted.owner}/${hosted.name}`.toLowerCase();
  if (isLocalUrl(url)) return realPath(resolve(primary, url.replace(/^file:\/\//i, "")));
  return redactUrls(url).replace(/[?#].*/s, "");
}

/** A name that is one file's on every system, and that a grant can name. */
export function safeName(name: string): string {
  const safe = [...name.normalize("NFC").replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-")].slice(0, 60)
    .join("").replace(/^[.-]+|[.-]+$/g, "");
  return safe.replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "$1_") || "unnamed";
}
