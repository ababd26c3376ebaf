/** Telling which deleted files were renamed, whether or not with `git mv`. */

import { join, posix } from "node:path";
import { readBlobs } from "../../../git/objects.ts";
import { nulFields, readGit } from "../../../git/read.ts";
import { decodeText, lstat, readBytes } from "../../../base/files/read.ts";
import { probeSync } from "../../../base/probe.ts";
import { splitLines } from "../../../base/text/format.ts";
import { MAX_FILE_BYTES } from "./hazards.ts";

/** What a file is compared by. One that is huge or cannot be read has no lines. */
interface Outline {
  path: string;
  size: number;
  lines: Set<string>;
}

/**
 * For each of the `deleted` paths that seems to have become one of `added`, that new path. Git
 * cannot be asked: it pairs only files that are staged.
 */
export async function findRenames(
  root: string,
  deleted: readonly string[],
  added: readonly string[],
): Promise<Map<string, string>> {
  const renames = new Map<string, string>();
  if (deleted.length === 0 || added.length === 0) return renames;
  const targets = added.map((path) => outlineFile(root, path));
  for await (const source of outlineCommitted(root, deleted)) {
    const target = targets.find((each) => isAlike(source, each));
    if (target) renames.set(source.path, target.path);
  }
  return renames;
}

/** A wrong yes only keeps a deletion for later. A wrong no takes a file off the branch. */
function isAlike(source: Outline, target: Outline): boolean {
  if (posix.basename(source.path) === posix.basename(target.path)) return true;
  if (source.lines.size > 0 && target.lines.size > 0) {
    return source.lines.intersection(target.lines).size * 2 >= source.lines.size;
  }
  return source.size > 0 && Math.abs(source.size - target.size) <= source.size / 10;
}

function linesOf(text: string): Set<string> {
  return new Set(splitLines(text).map((line) => line.trim()).filter(Boolean));
}

function outlineFile(root: string, path: string): Outline {
  const content = probeSync(() => readBytes(join(root, path), MAX_FILE_BYTES));
  const text = content.ok && content.value ? decodeText(content.value) : "";
  return { path, size: lstat(join(root, path))?.size ?? 0, lines: linesOf(text) };
}

async function* outlineCommitted(root: string, paths: readonly string[]): AsyncGenerator<Outline> {
  const wanted = new Set(paths);
  const { stdout } = await readGit(root, "ls-tree", { flags: ["-r", "-z", "-l"], names: ["HEAD"] });
  const blobs = nulFields(stdout).flatMap((line) => {
    const [, id, size, path = ""] = /^\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    return id && wanted.has(path) ? [{ id, size: Number(size), path }] : [];
  });
  for (const blob of blobs) if (blob.size > MAX_FILE_BYTES) yield { ...blob, lines: new Set() };
  const small = blobs.filter(({ size }) => size <= MAX_FILE_BYTES);
  for await (const [{ path, size }, content] of readBlobs(root, small)) {
    const text = decodeText(content);
    const lfsSize = /^version https:.*\n(?:.*\n){1,9}size (\d+)\n$/.exec(text)?.[1];
    yield { path, size: Number(lfsSize ?? size), lines: linesOf(lfsSize ? "" : text) };
  }
}
