/** Telling the user's repositories from other people's. */

import { join } from "node:path";
import { type Env, readEnv } from "../../system/env.ts";
import { messageOf, UsageError } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import type { Places } from "../../system/places.ts";
import { splitLines } from "../../text/format.ts";
import type { Remote } from "./remotes.ts";

/** Whose repositories are the user's. Everything is in lower case. */
export interface Ownership {
  /** From `SESSION_SWEEP_OWNER`. With none, only the denylist applies. */
  owners: readonly string[];
  denylist: readonly string[];
}

/** The file that lists third-party repositories. */
export function denylistPath(places: Places): string {
  return join(places.config, "session-sweep-denylist.txt");
}

/** Reads the owners and the denylist. */
export function readOwnership(places: Places, env: Env = readEnv): Ownership {
  const owners = (env("SESSION_SWEEP_OWNER") ?? "").split(",")
    .map((owner) => owner.trim().toLowerCase()).filter(Boolean);
  return { owners, denylist: readList(denylistPath(places)).map(comparable) };
}

/** Reads a list that the user keeps: an entry a line, with `#` comments. No file is no entries. */
export function readList(path: string): string[] {
  try {
    return splitLines(readText(path) ?? "")
      .map((line) => line.replace(/(^|\s)#.*/, "").trim()).filter(Boolean);
  } catch (error) {
    throw new UsageError(
      `Cannot use "${path}": ${messageOf(error)}`,
      "Mend the file, or remove it.",
    );
  }
}

function comparable(text: string): string {
  return text.normalize("NFC").toLowerCase().replaceAll("\\", "/");
}

/** Why a repository is somebody else's, or undefined if it is the user's. */
export function whyThirdParty(
  { owners, denylist }: Ownership,
  remotes: readonly Remote[],
  paths: readonly string[],
): string | undefined {
  const owner = remotes[0]?.hosted?.owner;
  if (owner && owners.length > 0 && !owners.includes(owner.toLowerCase())) {
    return `its owner, ${owner}, is not in SESSION_SWEEP_OWNER`;
  }
  // A line such as `github.com/acme` should match the ssh spelling of the URL too.
  const spellings = remotes.flatMap(({ url, hosted }) =>
    hosted ? [url, `https://${hosted.host}/${hosted.owner}/${hosted.name}.git`] : [url]
  );
  const texts = [...spellings, ...paths].map(comparable);
  const line = denylist.find((entry) => texts.some((text) => text.includes(entry)));
  return line === undefined ? undefined : `the denylist has "${line}"`;
}
