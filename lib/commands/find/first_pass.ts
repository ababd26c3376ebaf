/**
 * Ruling out the transcripts that lack a phrase, on two threads. For a rare phrase that is nearly
 * all of a search: without this pass the find benchmark takes a fifth longer on two idle cores.
 */

import { memoize } from "../../base/concurrency.ts";
import { linesFound } from "../../base/files/lines.ts";
import { probeSync } from "../../base/probe.ts";
import { onTwoThreads } from "../../base/two_threads.ts";
import { byteSearchFor } from "./byte_search.ts";

const searchFor = memoize(byteSearchFor);

/** A file that cannot be read is not ruled out, so that the search proper reports it. */
const lackPhrase = onTwoThreads(import.meta.url, 50, ([path, phrase]: [string, string]) => {
  const found = probeSync(() => linesFound(path, searchFor(phrase)).some(() => true));
  return found.ok && !found.value;
});

/** Those of the files in which the phrase is sure not to be. */
export async function findFilesWithout(phrase: string, paths: string[]): Promise<Set<string>> {
  const lacks = await lackPhrase(paths.map((path) => [path, phrase]));
  return new Set(paths.filter((_, index) => lacks[index]));
}
