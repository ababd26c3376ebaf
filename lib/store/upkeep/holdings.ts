/** Finding every saved copy of a file that is to be forgotten, by its content. Read-only. */

import { concatBytes, readBytes } from "../../base/files/read.ts";
import { isWithin } from "../../base/files/paths.ts";
import { join } from "../../base/files/quick_path.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { listMoves } from "../checkouts/moves.ts";
import { listSeries, rootsOf } from "../checkouts/series.ts";
import { blobIdOf, blobIdOfFile } from "../files/checksum.ts";
import type { FileEntry } from "../files/manifest.ts";
import { blobsAt } from "../losses/holders.ts";
import type { Contents } from "../objects/contents.ts";
import { inStore, readBlobs } from "../objects/read.ts";
import { listRepositories } from "../objects/repository.ts";
import { type BranchCopy, readBranchCopies } from "../parks/branches.ts";
import type { Park } from "../parks/park.ts";
import { listParks, readParkContents } from "../parks/records.ts";
import { readCommits } from "../snapshots/commits.ts";
import type { SavedCommit } from "../snapshots/contents.ts";
import { readContents } from "../snapshots/read.ts";
import { listSnapshots, type Snapshot } from "../snapshots/records.ts";
import { findConversationsHolding, QUOTED_BYTES } from "../transcripts/forget.ts";
import { type KeptConversation, listConversations } from "../transcripts/records.ts";

/** What is to be forgotten. It is on record until it has gone, so that a killed run is finished. */
export interface Forgetting {
  /** Files or folders. One that is or holds a checkout takes that checkout's snapshots whole. */
  paths: string[];
  blobs: string[];
}

/** Where some content is. */
export interface Holdings {
  /** Those that go whole. */
  whole: Snapshot[];
  /** Those that lose only that content. */
  snapshots: Snapshot[];
  parks: Park[];
  /** The names of the branches that `clean` has deleted. */
  branches: string[];
  /** Whether a park or a branch has it in a commit, or may have. */
  isInCommits: boolean;
  /** These go whole. */
  conversations: KeptConversation[];
  /** The paths that it was saved at, from their checkouts. */
  names: string[];
}

/** Two empty files have nothing in common. */
const EMPTY = (): string[] => [blobIdOf("", "sha1"), blobIdOf("", "sha256")];

/** A saved copy, with the paths at which its checkout has been. */
export interface Holder {
  of: Snapshot | Park | BranchCopy;
  roots: string[];
  contents: Contents & { commits?: SavedCommit[] };
}

export function describeHolder(of: Holder["of"]): string {
  if ("deleted" in of) return describeBranch(of.deleted.name);
  return `the ${"series" in of ? "snapshot" : "park"} ${of.id}`;
}

const describeBranch = (name: string): string => `the cleaned branch ${name}`;

/** The branches that cannot be read are added to `damaged`. */
export async function* readHolders(places: Places, damaged: string[] = []): AsyncGenerator<Holder> {
  for (const of of [...listSnapshots(places), ...listParks(places)]) {
    const read = await probe<Holder["contents"]>(() =>
      "series" in of ? readContents(places, of) : readParkContents(places, of)
    );
    const roots = "series" in of ? rootsOf(of.series) : [of.root];
    yield { of, roots, contents: read.ok ? read.value : { files: [], packs: [] } };
  }
  const onDamaged = (name: string): void => void damaged.push(describeBranch(name));
  for await (const of of readBranchCopies(places, undefined, onDamaged)) {
    yield { of, roots: [of.deleted.primary], contents: { files: [], packs: of.packs } };
  }
}

/**
 * What a copy's commits change. Only a snapshot lists that, and a plan may not write to open a pack,
 * so for the others their repository is asked. Undefined if that no longer has them.
 */
async function listCommitted(
  { of, contents }: Holder,
): Promise<SavedCommit["changes"] | undefined> {
  const read = await probe(async () => {
    if ("series" in of) return contents.commits ?? [];
    const commits: SavedCommit[][] = [];
    for (const { tips, bases, worktree = 0 } of contents.packs) {
      const { primary = "" } = ("deleted" in of ? of.deleted : of.worktrees[worktree]) ?? {};
      if ((await findMissingObjects(primary, tips)).size > 0) return undefined;
      commits.push(await readCommits(primary, [...tips, ...bases.map((id) => `^${id}`)], []));
    }
    return commits.flat();
  });
  return read.ok ? read.value?.flatMap(({ changes }) => changes) : undefined;
}

export function isWhole({ of, roots }: Holder, paths: readonly string[]): boolean {
  return "series" in of && paths.some((path) => roots.some((root) => isWithin(path, root)));
}

/** Whether a path in a copy is at or below one that was named within that copy's checkout. */
function isNamed({ roots }: Holder, paths: readonly string[], inner: string): boolean {
  return roots.some((root) =>
    paths.some((path) => !isWithin(path, root) && isWithin(path, join(root, inner)))
  );
}

/** Tells the files of a copy that are to go. */
export async function selects(
  holder: Holder,
  { paths, blobs }: Forgetting,
): Promise<(file: FileEntry) => boolean> {
  const ids = new Set<string | undefined>(blobs);
  const alike = new Set(holder.contents.files.filter(({ blob }) => ids.has(blob)));
  // A park has only the id of a committed file, such as the `.env.example` that `.env` began as.
  for (
    const [index, { primary, head }] of "worktrees" in holder.of
      ? holder.of.worktrees.entries()
      : []
  ) {
    const files = [...alike].filter(({ inWorktree }) => inWorktree === index);
    const committed = await probe(() => blobsAt(primary, head, files.map(({ path }) => path)));
    for (const file of files) {
      if (committed.ok && committed.value.get(file.path) === file.blob) alike.delete(file);
    }
  }
  const stillAlike = new Set(Array.from(alike, ({ path, blob }) => `${blob} ${path}`));
  return ({ kind, path, blob }) =>
    kind !== "folder" && (stillAlike.has(`${blob} ${path}`) || isNamed(holder, paths, path));
}

/** Finds every content that has been at a path, or is there now. Read-only. */
export async function planForgetting(places: Places, path: string): Promise<Forgetting> {
  const blobs = new Set<string | undefined>();
  for (const format of ["sha1", "sha256"] as const) {
    const present = probeSync(() => blobIdOfFile(path, format));
    if (present.ok) blobs.add(present.value);
  }
  for await (const holder of readHolders(places)) {
    const { files } = holder.contents;
    const versions = files.filter(({ kind }) => kind === "file").map(({ path, blob }) =>
      [path, blob] as const
    );
    for (const [inner, blob] of [...versions, ...await listCommitted(holder) ?? []]) {
      if (isNamed(holder, [path], inner)) blobs.add(blob);
    }
  }
  return {
    paths: [path],
    blobs: [...blobs.difference(new Set(EMPTY()))].filter((id) => id !== undefined),
  };
}

/** Where it is, as far as the lists of files and commits tell. Read-only. */
export async function findHoldings(places: Places, forgetting: Forgetting): Promise<Holdings> {
  const conversations = await findConversations(places, forgetting);
  const found: Holdings = {
    whole: [],
    snapshots: [],
    parks: [],
    branches: [],
    isInCommits: false,
    conversations,
    names: [],
  };
  const ids = new Set<string | undefined>(forgetting.blobs);
  for await (const holder of readHolders(places)) {
    const { of, contents: { files } } = holder;
    const committed = (await listCommitted(holder))?.filter(([, blob]) => ids.has(blob));
    const names = [
      ...files.filter(await selects(holder, forgetting)).map(({ path }) => path),
      ...committed?.map(([path]) => path) ?? [],
    ];
    if (!("series" in of)) found.isInCommits ||= committed ? committed.length > 0 : ids.size > 0;
    if ("series" in of && isWhole(holder, forgetting.paths)) found.whole.push(of);
    else if (names.length === 0) continue;
    else if ("series" in of) found.snapshots.push(of);
    else if ("deleted" in of) found.branches.push(of.deleted.name);
    else found.parks.push(of);
    found.names = [...new Set([...found.names, ...names])];
  }
  return found;
}

/** The kept conversations of what is forgotten whole, and those that quote any version of it. */
export async function findConversations(
  places: Places,
  { paths, blobs }: Forgetting,
): Promise<KeptConversation[]> {
  if (listConversations(places).length === 0) return [];
  const versions = paths.flatMap((path) => {
    const present = probeSync(() => readBytes(path));
    return present.ok && present.value ? [present.value] : [];
  });
  const entries = blobs.map((blob): FileEntry => (
    { path: blob, kind: "file", mode: 0, mtime: 0, size: 0, blob }
  ));
  for (const repository of entries.length > 0 ? listRepositories(places) : []) {
    await readBlobs(inStore(places, { repository }), entries, () => {
      let start: Uint8Array = new Uint8Array();
      return {
        write(piece) {
          if (start.length < QUOTED_BYTES) start = concatBytes([start, piece]);
        },
        end: () => void versions.push(start),
      };
    });
  }
  const moved = listMoves(listSeries(places))
    .filter(({ to, reusedAt }) => !reusedAt && paths.some((path) => isWithin(path, to)));
  return findConversationsHolding(places, [...paths, ...moved.map(({ from }) => from)], versions);
}
