/** What a remote has now, which its tracking refs tell only as of the last fetch. */

import { probe } from "../../base/probe.ts";
import type { GitConfig } from "../config.ts";
import { findCommits } from "../history/commits.ts";
import { readRefs, type Refs } from "../refs.ts";
import { readRemoteRefs, type Remote } from "./remotes.ts";

/** The commits here that a remote has too. */
export interface Published {
  /** By the full name of the branch or tag there. */
  tips: ReadonlyMap<string, string>;
  /** Why the remote could not be asked. The tips are then as last fetched. */
  unasked?: string;
}

/** Asks one remote. A branch that has moved on to a commit not yet fetched counts as last fetched. */
export async function readPublished(
  root: string,
  config: GitConfig,
  { name }: Remote,
): Promise<Published> {
  const [refs, asked] = await Promise.all([
    readRefs(root, ["refs/remotes"]),
    probe(() => readRemoteRefs(root, config, name)),
  ]);
  const fetched = fetchedBranches(refs, name);
  if (!asked.ok) return { tips: fetched, unasked: asked.reason };
  const known = await findCommits(root, [...asked.value.values()]);
  const tips = new Map<string, string>();
  for (const [ref, id] of asked.value) {
    const tip = known.get(id) ?? fetched.get(ref);
    if (tip) tips.set(ref, tip);
  }
  return { tips };
}

/** What every one of some remotes has. */
export async function readPublishedToAll(
  root: string,
  config: GitConfig,
  remotes: readonly Remote[],
): Promise<Published> {
  const all = await Promise.all(remotes.map((remote) => readPublished(root, config, remote)));
  const shared = [...all[0]?.tips ?? []]
    .filter(([ref, id]) => all.every(({ tips }) => tips.get(ref) === id));
  return { tips: new Map(shared), unasked: all.find(({ unasked }) => unasked)?.unasked };
}

/** A remote's branches as last fetched, by their full names there. */
function fetchedBranches(refs: Refs, remote: string): Map<string, string> {
  const prefix = `refs/remotes/${remote}/`;
  return new Map(
    [...refs].filter(([ref]) => ref.startsWith(prefix)).map((
      [ref, { id }],
    ) => [`refs/heads/${ref.slice(prefix.length)}`, id]),
  );
}
