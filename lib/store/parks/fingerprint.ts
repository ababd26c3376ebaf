/**
 * A quick way to tell that a large restored worktree and its park are both as they were when they
 * were last compared in full. Git looks at the files, several times faster than Deno can, through
 * an index that is kept for nothing else. Any doubt leads to the full comparison. Read-only.
 */

import { join } from "node:path";
import type { Checkout } from "../../git/checkout.ts";
import { readConfig, withoutFilters } from "../../git/config.ts";
import type { GitArguments } from "../../git/environment.ts";
import { readBlobs } from "../../git/objects.ts";
import { readGit } from "../../git/read.ts";
import { readRefs, resolveCommit } from "../../git/refs.ts";
import { readIndex } from "../../git/index.ts";
import { listNames } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { parseAs, v } from "../../base/records/schema.ts";
import { defineRecord, type RecordFile } from "../../base/records/versioned.ts";
import { checksumOfFile, startHash } from "../files/checksum.ts";
import { listEntries, pathIn, readEntry } from "../files/manifest.ts";
import { BOOKKEEPING, type Park, parkPath, parkStoreFolder } from "./records.ts";
import { pinPrefix } from "./verify.ts";

/** `fingerprint.json`, beside `fingerprint.index`. */
export interface Fingerprint {
  root: string;
  /** Every folder, with its `ctime`, which changes when a name in it is added or removed. */
  folders: [path: string, ctime: number][];
  /** What the park leaves to git. */
  blobs: { id: string; size: number }[];
  /** Of all else that the full comparison reads: see {@linkcode digestTheRest}. */
  digest: string;
}

const SCHEMA: v.GenericSchema<unknown, Fingerprint> = v.object({
  root: v.string(),
  folders: v.array(v.tuple([v.string(), v.number()])),
  blobs: v.array(v.object({ id: v.string(), size: v.number() })),
  digest: v.string(),
});

export const FINGERPRINT: RecordFile<Fingerprint> = defineRecord({
  version: 1,
  parse: (fields, path) => parseAs(SCHEMA, fields, `"${path}"`),
});

export function fingerprintPath(places: Places, id: string, part: "json" | "index"): string {
  return parkPath(places, id, `fingerprint.${part}`);
}

/** Has git use the fingerprint's index and heed every time in it, whatever the user's settings. */
export async function withFingerprintIndex(
  places: Places,
  id: string,
  root: string,
): Promise<GitArguments & { env: Record<string, string> }> {
  return {
    env: { GIT_INDEX_FILE: fingerprintPath(places, id, "index") },
    config: {
      ...withoutFilters(await readConfig(root)),
      "core.trustctime": "true",
      "core.checkStat": "default",
      "core.ignoreStat": "false",
      "core.fsmonitor": "false",
      "core.splitIndex": "false",
      "core.sparseCheckout": "false",
      "core.safecrlf": "false",
      "core.hooksPath": parkPath(places, id, "no-hooks"),
    },
  };
}

/** Whether the park has a fingerprint of this worktree, and nothing has changed since it was taken. */
export async function matchesFingerprint(
  places: Places,
  park: Park,
  checkout: Checkout,
): Promise<boolean> {
  const { root } = checkout;
  const saved = FINGERPRINT.read(fingerprintPath(places, park.id, "json"));
  if (saved?.root !== root) return false;
  if (saved.folders.some(([path, ctime]) => readEntry(root, path).ctime !== ctime)) return false;
  const options = await withFingerprintIndex(places, park.id, root);
  const [touched, digest] = await Promise.all([
    readGit(root, "diff-files", { ...options, flags: ["--name-only"] }),
    digestTheRest(places, park, checkout, saved.blobs),
  ]);
  return touched.stdout === "" && digest === saved.digest;
}

/** One checksum of the worktree's HEAD, index and git folder, and of every byte and ref of the park. */
export async function digestTheRest(
  places: Places,
  { id }: Park,
  { root, gitDir, primary }: Checkout,
  blobs: Fingerprint["blobs"],
): Promise<string> {
  const [head, index, pins] = await Promise.all([
    resolveCommit(root, "HEAD"),
    readIndex(root),
    readRefs(primary, [pinPrefix(id)]),
  ]);
  const gitFiles = listEntries(gitDir)
    .filter(({ kind, path }) => kind !== "folder" && path !== "index" && !BOOKKEEPING.test(path))
    .map(({ kind, path, mode, target }) => [
      path,
      mode,
      kind === "file" ? checksumOfFile(pathIn(gitDir, path)) : target,
    ]);
  const store = parkStoreFolder(places, id);
  const copies = [
    parkPath(places, id, "contents.json"),
    fingerprintPath(places, id, "index"),
    ...listNames(store).map((name) => join(store, name)),
  ].map((path) => [path, checksumOfFile(path)]);
  const hash = startHash().update(JSON.stringify([head, index, [...pins], gitFiles, copies]));
  for await (const [, bytes] of readBlobs(primary, blobs)) hash.update(bytes);
  return hash.digest("hex");
}
