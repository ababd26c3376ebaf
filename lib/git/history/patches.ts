/** Telling whether two commits make the same change, as a rebased or squashed one does. */

import { StewardError } from "../../base/errors.ts";
import { readGit } from "../read.ts";

/** The difference from one commit to another. */
export interface Span {
  from: string;
  to: string;
}

/** For each span, the paths that it changes, as one string. Empty if it changes nothing. */
export async function changedPaths(root: string, spans: readonly Span[]): Promise<string[]> {
  const diffs = await diffEach(root, spans, ["--raw"]);
  return diffs.map((lines) => lines.map((line) => line.slice(line.indexOf("\t") + 1)).join("\n"));
}

/**
 * For each span, its patch with the line numbers taken out.
 *
 * `git patch-id` would do, but that it ignores white space, which can be all that the work was.
 * The context, and the name of the function, tell the same lines in two places apart.
 */
export async function placelessPatches(root: string, spans: readonly Span[]): Promise<string[]> {
  const diffs = await diffEach(root, spans, ["--patch", "--unified=3", "--full-index"]);
  return diffs.map((lines) =>
    lines
      // The ids are all that there is of a binary file.
      .filter((line, index) => !line.startsWith("index ") || !lines[index + 1]?.startsWith("--- "))
      .map((line) => line.replace(/^@@ [^@]+ @@/, "@@"))
      .join("\n")
  );
}

async function diffEach(
  root: string,
  spans: readonly Span[],
  flags: string[],
): Promise<string[][]> {
  if (spans.length === 0) return [];
  const { bytes } = await readGit(root, "diff-tree", {
    flags: ["--stdin", "--always", "-r", "--no-renames", "--ignore-submodules=none", ...flags],
    input: spans.map(({ from, to }) => `${to} ${from}\n`).join(""),
  });
  const diffs: string[][] = [];
  // A character a byte, so that two different invalid sequences stay different.
  for (const line of new TextDecoder("latin1").decode(bytes).split("\n")) {
    if (line === spans[diffs.length]?.to) diffs.push([]);
    else if (line !== "") diffs.at(-1)?.push(line);
  }
  if (diffs.length === spans.length) return diffs;
  throw new StewardError("git diff-tree did not answer for every commit");
}
