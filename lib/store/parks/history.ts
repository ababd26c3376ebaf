/**
 * Saving commits that must outlive their branches. Only a remote's default branch is counted on to
 * keep any, since other branches are deleted once they are merged.
 */

import type { Places } from "../../base/places.ts";
import { readConfig } from "../../git/config.ts";
import { findDefaultBranch, readRefs } from "../../git/refs.ts";
import { listRemotes } from "../../git/remote/remotes.ts";
import type { HistoryPack } from "../objects/contents.ts";
import { planPacks, readGraph, savePacks } from "../objects/history.ts";
import type { BlobWriter } from "../objects/write.ts";

/** What is to be kept of one repository. */
export interface HistoryNeeds {
  tips: readonly string[];
  /** Tags, and the blobs and trees that no commit has. */
  objects: readonly string[];
  /** Packs of the default branch that another copy in the same repository of the store has. */
  known?: readonly HistoryPack[];
}

export async function saveHistory(
  places: Places,
  root: string,
  { tips, objects, known = [] }: HistoryNeeds,
  writer: BlobWriter,
): Promise<HistoryPack[]> {
  const [config, refs] = await Promise.all([
    readConfig(root),
    readRefs(root, ["refs/heads/", "refs/remotes/"]),
  ]);
  const remotes = listRemotes(config);
  const idOf = (ref: string): string[] => [refs.get(ref)?.id ?? []].flat();
  let kept = remotes.flatMap(({ name }) =>
    idOf(`refs/remotes/${name}/${findDefaultBranch(refs, config, name)}`)
  );
  if (kept.length === 0) {
    kept = [...refs.keys()].filter((name) => name.startsWith("refs/remotes/")).flatMap(idOf);
  }

  // With no remote, all history is saved. The default branch's is apart, so that parks share it.
  const shared: HistoryPack[] = [];
  const defaultBranch = kept.length === 0 ? findDefaultBranch(refs, config, undefined) : undefined;
  if (defaultBranch !== undefined) {
    kept = idOf(`refs/heads/${defaultBranch}`);
    const packs = await savePacks(
      places,
      root,
      planPacks(await readGraph(root, kept), known),
      writer,
    );
    shared.push(...packs.map((pack) => ({ ...pack, defaultBranch })));
  }
  const graph = await readGraph(root, [...tips, ...kept.map((id) => `^${id}`)]);
  return [...shared, ...await savePacks(places, root, planPacks(graph, []), writer, objects)];
}
