/** Telling the user's repositories from other people's. */

import { join } from "node:path";
import { type Env, readEnv } from "../../base/env.ts";
import { readList } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { inspectSettings, readSettings } from "../../base/settings.ts";
import { type DenylistEntry, listSpellings, parseDenylistLine } from "./denylist.ts";
import type { Remote } from "./remotes.ts";

/** Whose repositories are the user's. Everything is in lower case. */
export interface Ownership {
  /** With none, only the denylist applies. */
  owners: readonly string[];
  /** The variable or file that names the owners. */
  ownersFrom: string;
  denylist: readonly DenylistEntry[];
}

/** The file that lists third-party repositories. */
export function denylistPath(places: Places): string {
  return join(places.config, "session-sweep-denylist.txt");
}

/** Reads the owners and the denylist. */
export function readOwnership(places: Places, env: Env = readEnv): Ownership {
  return {
    owners: readSettings(places, env).owners.map((owner) => owner.toLowerCase()),
    ownersFrom: inspectSettings(places, env).origins.owners,
    denylist: readDenylist(places),
  };
}

export function readDenylist(places: Places): DenylistEntry[] {
  return readList(denylistPath(places)).map((line) => parseDenylistLine(line, places.home));
}

/** A sentence for each line of the denylist that can match nothing. */
export function describeFlaws(denylist: readonly DenylistEntry[]): string[] {
  return denylist.filter(({ flaw }) => flaw)
    .map(({ line, flaw }) => `The denylist's line "${line}" matches nothing: ${flaw}.`);
}

/** Why a repository is somebody else's, or undefined if it is the user's. */
export function whyThirdParty(
  { owners, ownersFrom, denylist }: Ownership,
  remotes: readonly Remote[],
  paths: readonly string[],
): string | undefined {
  const owner = remotes[0]?.hosted?.owner;
  if (owner && owners.length > 0 && !owners.includes(owner.toLowerCase())) {
    return `its owner, ${owner}, is not in ${ownersFrom}`;
  }
  const texts = listSpellings(remotes, paths);
  const line = denylist.find(({ pattern }) => texts.some((text) => pattern.test(text)))?.line;
  return line === undefined ? undefined : `the denylist has "${line}"`;
}
