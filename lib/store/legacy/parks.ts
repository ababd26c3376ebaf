/**
 * Reading parks of versions 1 and 2. Each folder has its own content store, and the commits were
 * kept by refs under `refs/steward/<id>/` in the project's repository.
 */

import { join } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { readBytes } from "../../base/files/read.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import { blobIdOf, formatOf, type ObjectFormat, startHash } from "../files/checksum.ts";
import type { FileEntry, Manifest } from "../files/manifest.ts";
import { type Park, type ParkContents, parsePark, type SavedWorktree } from "../parks/park.ts";
import { OldContentStore } from "./content.ts";

/** The longest string that V8 can hold, rounded down. */
const MAX_CONTENTS_BYTES = 500_000_000;

interface OldPark extends Omit<Park, "worktrees"> {
  contentsSha256: string;
  worktrees: (SavedWorktree & { pins: Record<string, string> })[];
}

/** `blob` was set only for a file that was left to the project's repository. */
type OldEntry = Omit<FileEntry, "blob"> & {
  sha256?: string;
  blob?: { id: string; worktree: number };
};

type OldManifest = Omit<Manifest, "entries"> & { entries: OldEntry[] };

interface OldParkContents extends Pick<ParkContents, "indexes"> {
  files: OldManifest;
  worktrees: { gitFolder: OldManifest; largeFiles: OldEntry[] }[];
}

const OLD_PARK = defineRecord<OldPark>({
  version: 2,
  parse: (fields, path) => parsePark(fields, path) as OldPark,
});

const isCommitPin = (name: string): boolean =>
  !/^refs\/steward\/[^/]+\/\d+\/(staged$|tags\/)/.test(name);

export function oldRefPrefix(id: string): string {
  return `refs/steward/${id}/`;
}

export function readOldPark(folder: string): Park | undefined {
  const old = OLD_PARK.read(join(folder, "park.json"));
  if (!old) return undefined;
  const { id, createdAt, root, sessionIds, bytes, worktreeBytes } = old;
  const worktrees = old.worktrees.map(({ pins, ...worktree }) => ({
    ...worktree,
    tips: Object.entries(pins).filter(([name]) => isCommitPin(name)).map(([, id]) => id),
    hasStaged: Object.keys(pins).some((name) => name.endsWith("/staged") && !isCommitPin(name)),
  }));
  return {
    id,
    createdAt,
    root,
    sessionIds,
    bytes,
    worktreeBytes,
    worktrees,
    packs: [],
    oldRefs: "needed",
  };
}

/** For each worktree, its tags and the commit that held what was staged. */
export function readOtherPins(folder: string): string[][] {
  return OLD_PARK.read(join(folder, "park.json"))?.worktrees.map(({ pins }) =>
    Object.entries(pins).filter(([name]) => !isCommitPin(name)).map(([, id]) => id)
  ) ?? [];
}

export function formatOfOldPark({ worktrees }: Pick<Park, "worktrees">): ObjectFormat {
  return formatOf(worktrees[0]?.head ?? "");
}

export function openOldParkContent(folder: string): OldContentStore {
  return new OldContentStore(join(folder, "files"));
}

/** A file whose copy cannot be read has no blob. `onStored` hears of each of the others. */
export function readOldParkContents(
  folder: string,
  onStored?: (sha256: string) => void,
): ParkContents {
  const [old, path] = [OLD_PARK.read(join(folder, "park.json")), join(folder, "contents.json")];
  const bytes = readBytes(path, MAX_CONTENTS_BYTES);
  if (!old || !bytes || startHash("sha256").update(bytes).digest("hex") !== old.contentsSha256) {
    throw new StewardError(`"${path}" is missing or damaged`);
  }
  const [store, format] = [openOldParkContent(folder), formatOfOldPark(old)];
  const convert = ({ sha256 = "", blob: inGit, ...entry }: OldEntry): FileEntry => {
    if (inGit) return { ...entry, blob: inGit.id, inWorktree: inGit.worktree };
    if (entry.kind !== "file") {
      return { ...entry, blob: entry.target && blobIdOf(entry.target, format) };
    }
    const blob = store.blobOf(sha256, format);
    if (blob) onStored?.(sha256);
    return { ...entry, blob };
  };
  const { files: { entries, ...leftOut }, worktrees, indexes }: OldParkContents = JSON.parse(
    new TextDecoder().decode(bytes),
  );
  return {
    ...leftOut,
    files: entries.map(convert),
    packs: [],
    worktrees: worktrees.map(({ gitFolder, largeFiles }) => ({
      gitFolder: { ...gitFolder, entries: gitFolder.entries.map(convert) },
      largeFiles: largeFiles.map(convert),
    })),
    indexes,
  };
}
