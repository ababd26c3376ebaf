/** Moving a parcel between two stores as one of git's packs, and checking the one that arrives. */

import { StewardError } from "../../base/errors.ts";
import { randomToken } from "../../base/files/hash.ts";
import { resolve } from "../../base/files/quick_path.ts";
import { exists } from "../../base/files/read.ts";
import { removeTree } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { inputLines, outputLines } from "../../git/read.ts";
import { totalSize } from "../../store/files/manifest.ts";
import { CONTENTS_FILE, listBlobs } from "../../store/objects/contents.ts";
import { HARMLESS_FINDINGS } from "../../store/objects/repack.ts";
import {
  type Copy,
  createRepository,
  readStoreRefs,
  removeUnfinishedPacks,
  repositoryPath,
  storeGit,
  streamStoreGit,
} from "../../store/objects/repository.ts";
import {
  parcelRepository,
  transferFolder,
  withTransferLock,
} from "../../store/transfers/records.ts";
import {
  MAX_PARCEL_BYTES,
  type ParcelContents,
  type ParcelLabel,
  parseContents,
  requireWithinLimits,
} from "./parcel.ts";

const PARCEL_REFS = "refs/parcels/";
const MOST_OFFERED = 20;
const MAX_CONTENTS_BYTES = 50_000_000;

/** A larger file goes whole, since a delta needs both of its versions in memory. */
const BOUNDED = { "core.bigFileThreshold": "32m", "core.deltaBaseCacheLimit": "32m" };

type ParcelName = Pick<ParcelLabel, "workId" | "commit">;

export function copyOf({ workId, commit }: ParcelName): Copy {
  return { repository: parcelRepository(workId), commit };
}

function folderOf(places: Places, workId: string): string {
  return resolve(repositoryPath(places, parcelRepository(workId)));
}

export function newParcelRef(): string {
  return `${PARCEL_REFS}${Date.now()}-${randomToken()}`;
}

/** The commits of the latest parcels that are here, the newest first. */
export async function listParcels(places: Places, workId: string): Promise<string[]> {
  const refs = await probe(() => readStoreRefs(folderOf(places, workId), PARCEL_REFS));
  return refs.ok ? [...refs.value.values()].reverse().slice(0, MOST_OFFERED) : [];
}

/** Gives `use` a pack with what the parcel adds to the newest of `theirs` that is here too. */
export async function readPack<T>(
  places: Places,
  { workId, commit }: ParcelName,
  theirs: readonly string[],
  use: (pack: AsyncIterable<Uint8Array>) => Promise<T>,
): Promise<T> {
  const folder = folderOf(places, workId);
  const base = (await listParcels(places, workId)).find((one) => theirs.includes(one));
  // Parcels have no parents. This flag still names the base, whose files then serve for deltas.
  const { bytes: objects } = await storeGit(folder, "rev-list", {
    flags: ["--objects-edge-aggressive"],
    names: [commit, ...base ? [`^${base}`] : []],
  });
  const options = {
    flags: ["--stdout", "--quiet", "--delta-base-offset", `--window=${base ? 4 : 0}`],
    config: BOUNDED,
  };
  return await streamStoreGit(folder, "pack-objects", options, async ({ stdin, stdout }) => {
    await stdin.write(objects);
    await stdin.close();
    return await use(stdout);
  });
}

/** Takes a parcel into the store, where git checks every object. A failure leaves nothing of it. */
export async function storePack(
  places: Places,
  label: ParcelLabel,
  pack: AsyncIterable<Uint8Array>,
): Promise<void> {
  const { workId, commit, project } = label;
  const folder = folderOf(places, workId);
  const isFirst = !exists(transferFolder(places, workId));
  const harmless = HARMLESS_FINDINGS.map((id) => `${id}=ignore`).join();
  const options = {
    flags: [
      "--stdin",
      "--fix-thin",
      `--strict=${harmless}`,
      `--max-input-size=${MAX_PARCEL_BYTES}`,
    ],
    config: BOUNDED,
  };
  try {
    await withTransferLock(places, workId, async () => {
      await createRepository(folder, project.format);
      removeUnfinishedPacks(folder);
      await streamStoreGit(folder, "index-pack", options, async ({ stdin, stdout }) => {
        for await (const chunk of pack) await stdin.write(chunk);
        await stdin.close();
        await new Response(stdout).text();
      });
      await readParcel(places, label);
      await storeGit(folder, "update-ref", { names: [newParcelRef(), commit] });
    });
  } catch (error) {
    if (isFirst) removeTree(transferFolder(places, workId));
    else if (exists(folder)) removeUnfinishedPacks(folder);
    throw error;
  }
}

/** A parcel's contents, once it is sure that each file is there and has the size that they state. */
export async function readParcel(places: Places, label: ParcelLabel): Promise<ParcelContents> {
  const folder = folderOf(places, label.workId);
  const describe = async (names: readonly string[]): Promise<string[]> =>
    outputLines(
      (await storeGit(folder, "cat-file", {
        flags: ["--batch-check=%(objecttype) %(objectsize)", "--buffer"],
        input: inputLines(names),
      })).stdout,
    );
  const name = `${label.commit}:${CONTENTS_FILE}`;
  const size = Number(/^blob (\d+)$/.exec((await describe([name])).join())?.[1]);
  if (!(size <= MAX_CONTENTS_BYTES)) {
    throw new StewardError("its list of files is missing or too large");
  }
  const contents = parseContents(
    (await storeGit(folder, "cat-file", { names: ["blob", name] })).stdout,
  );
  const blobs = Array.from(listBlobs(contents), ([, entry]) => entry);
  requireWithinLimits({ size: totalSize(blobs), files: contents.files.length });
  const found = await describe(blobs.map(({ blob = "" }) => blob));
  const wrong = blobs.find(({ size }, index) => found[index] !== `blob ${size}`);
  if (wrong) throw new StewardError(`"${wrong.path}" is missing from it, or has another size`);
  return contents;
}
