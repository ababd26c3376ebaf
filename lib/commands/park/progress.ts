/** Saying how far a long park or restore has come. */

import type { Manifest } from "../../store/files/manifest.ts";

/** Told what is being done now, as a short phrase. */
export type OnStep = (step: string) => void;

const FILES_A_REPORT = 100;

/** Starts a step over the files of some folders. Call the result after each file. */
export function countFiles(
  verb: string,
  trees: readonly Pick<Manifest, "entries">[],
  onStep?: OnStep,
): () => void {
  const total =
    trees.flatMap(({ entries }) => entries).filter(({ kind }) => kind === "file").length;
  let done = 0;
  onStep?.(verb);
  return () => {
    if (++done % FILES_A_REPORT === 0) onStep?.(`${verb} file ${done} of ${total}`);
  };
}
