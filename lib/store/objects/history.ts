/**
 * Saving a project's commits as packs that its own git makes. A pack from an earlier copy is used
 * again for as long as it still fits, so a new commit costs only itself.
 */

import { join } from "../../base/files/quick_path.ts";
import { StewardError } from "../../base/errors.ts";
import {
  makePrivateFolder,
  removeTree,
  temporaryBeside,
  writeAll,
} from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { inputLines, outputLines, readGit, streamGit } from "../../git/read.ts";
import type { HistoryPack } from "./contents.ts";
import type { BlobWriter } from "./write.ts";

/** Some commits, each with its parents. */
export type CommitGraph = ReadonlyMap<string, readonly string[]>;

/** Past this many, all but the first are packed anew as one. */
const MOST_PACKS = 30;

/** The commits that `git rev-list` gives for some revisions and flags. */
export async function readGraph(
  root: string,
  revisions: readonly string[],
  flags: readonly string[] = [],
): Promise<CommitGraph> {
  const { stdout } = await readGit(root, "rev-list", {
    flags: ["--parents", "--date-order", "--ignore-missing", "--stdin", ...flags],
    input: inputLines(revisions),
  });
  return new Map(
    outputLines(stdout).map((line) => {
      const [id = "", ...parents] = line.split(" ");
      return [id, parents];
    }),
  );
}

/** How a graph is to be saved: the packs that stay, and the commits of the one to be made. */
export interface PackPlan extends Pick<HistoryPack, "tips" | "bases"> {
  reused: HistoryPack[];
}

/** A pack stays if its commits are still wanted, and so are the packs that it builds on. Pure. */
export function planPacks(graph: CommitGraph, known: readonly HistoryPack[]): PackPlan {
  const reused: HistoryPack[] = [];
  const left = new Map(graph);
  for (const pack of known.length > MOST_PACKS ? known.slice(0, 1) : known) {
    const fits = pack.tips.length > 0 && pack.tips.every((id) => left.has(id)) &&
      !pack.bases.some((id) => left.has(id));
    if (!fits) continue;
    reused.push(pack);
    const pending = [...pack.tips];
    for (const id of pending) {
      pending.push(...left.get(id) ?? []);
      left.delete(id);
    }
  }
  const parents = new Set([...left.values()].flat());
  const ids = new Set(left.keys());
  return { reused, tips: [...ids.difference(parents)], bases: [...parents.difference(ids)] };
}

function revisionsOf({ tips, bases }: PackPlan): string[] {
  return [...tips, ...bases.map((id) => `^${id}`)];
}

/** About how large the new pack will be. */
export async function estimatePack(root: string, plan: PackPlan): Promise<number> {
  if (plan.tips.length === 0) return 0;
  const { stdout } = await readGit(root, "rev-list", {
    flags: ["--objects", "--disk-usage", "--missing=allow-promisor", "--stdin"],
    input: inputLines(revisionsOf(plan)),
  });
  return Number(stdout);
}

/** Gives all the packs of a plan. `objects` are further ones for the new pack, such as staged blobs. */
export async function savePacks(
  places: Places,
  root: string,
  plan: PackPlan,
  writer: BlobWriter,
  objects: readonly string[] = [],
): Promise<HistoryPack[]> {
  const { reused, tips, bases } = plan;
  if (tips.length + objects.length === 0) return reused;
  // A blob's size has to be known before its first byte.
  using spool = openSpool(places);
  const options = {
    flags: ["--revs", "--quiet", "--delta-base-offset", "--missing=allow-promisor"],
    // One thread gives the same bytes each time, and the store keeps those once.
    config: { "pack.threads": "1", "pack.windowMemory": "64m", "pack.useBitmaps": "false" },
  };
  await streamGit(root, "pack-objects --stdout", options, async ({ stdin, stdout }) => {
    await stdin.write(new TextEncoder().encode(inputLines([...revisionsOf(plan), ...objects])));
    await stdin.close();
    for await (const chunk of stdout) writeAll(spool.file, chunk);
  });
  spool.file.seekSync(0, Deno.SeekMode.Start);
  const added = await writer.addFile(spool.file);
  if (!added) throw new StewardError(`"${spool.path}" changed while it was being read`);
  return [...reused, { ...added, tips, bases, hasLoose: objects.length > 0 || undefined }];
}

/** The folder for files that a command needs only while it runs. Upkeep clears what kills leave. */
export function spoolFolder({ store }: Places): string {
  return join(store, "tmp");
}

/** A free path in that folder. Whatever is put there goes when this is disposed of. */
export function reserveSpool(places: Places): { path: string } & Disposable {
  makePrivateFolder(spoolFolder(places));
  const path = temporaryBeside(join(spoolFolder(places), "file"));
  return { path, [Symbol.dispose]: () => removeTree(path) };
}

function openSpool(places: Places): { path: string; file: Deno.FsFile } & Disposable {
  const { path } = reserveSpool(places);
  const file = Deno.openSync(path, { read: true, write: true, createNew: true, mode: 0o600 });
  return {
    path,
    file,
    [Symbol.dispose]() {
      file.close();
      removeTree(path);
    },
  };
}
