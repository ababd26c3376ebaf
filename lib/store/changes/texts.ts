/** Reading versions of files as text, from a folder, the store or the project. Read-only. */

import { concatBytes, readBytes } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { pathIn } from "../files/manifest.ts";
import { inProject, inStore, readBlobs, type Sink } from "../objects/read.ts";
import type { CheckoutState, VersionOfFile } from "./state.ts";

const MAX_BYTES = 4_000_000;

/** A version's text, or why there is none to show. */
export type VersionText = string | { lacks: "binary" | "too large" | "no longer kept" };

/** Reads some versions of one state. `folder` is the project's repository. A link's text is its target. */
export async function readTexts(
  places: Places,
  folder: string,
  { folder: present, repository }: CheckoutState,
  versions: readonly VersionOfFile[],
): Promise<Map<VersionOfFile, VersionText>> {
  const texts = new Map<VersionOfFile, VersionText>();
  for (const version of versions) {
    const { path, target, size, status, isSubmodule, blob } = version;
    if (target !== undefined) texts.set(version, target);
    else if (isSubmodule) texts.set(version, `Subproject commit ${blob}\n`);
    else if (size > MAX_BYTES) texts.set(version, { lacks: "too large" });
    else if (present && status !== "committed") {
      const read = probeSync(() => readBytes(pathIn(present, path), MAX_BYTES));
      if (read.ok && read.value) texts.set(version, toText(read.value));
    }
  }
  const collect = (version: VersionOfFile): Sink => {
    const pieces: Uint8Array[] = [];
    let size = 0;
    return {
      write(piece) {
        if ((size += piece.length) <= MAX_BYTES) pieces.push(piece);
      },
      end(isWhole) {
        if (!isWhole) return;
        texts.set(version, size > MAX_BYTES ? { lacks: "too large" } : toText(concatBytes(pieces)));
      },
    };
  };
  for (
    const source of [...repository ? [inStore(places, { repository })] : [], inProject(folder)]
  ) {
    await readBlobs(source, versions.filter((one) => one.blob && !texts.has(one)), collect);
  }
  for (const version of versions) {
    if (!texts.has(version)) texts.set(version, { lacks: "no longer kept" });
  }
  return texts;
}

function toText(bytes: Uint8Array): VersionText {
  if (bytes.includes(0)) return { lacks: "binary" };
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}
