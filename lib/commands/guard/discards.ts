/** Which files within checkouts a shell command would delete, or put back as git has them. */

import { basename, dirname, join } from "node:path";
import type { Checkout } from "../../git/checkout.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";
import { lstat } from "../../base/files/read.ts";
import { ancestry, isWithin, pathKey, realPath } from "../../base/files/paths.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { readDeletion } from "./deletions.ts";
import { mayActOn, splitFind } from "./find.ts";
import { matches } from "./targets.ts";
import { type Call, from, HOLE, literal, pathOf, type Value } from "./values.ts";

/** What one call does away with in one checkout. */
export interface Discard {
  checkout: Checkout;
  /** The real paths of the files and folders that it reaches into. */
  paths: string[];
  /** Whether it destroys a file that lies there. */
  destroys(file: SnapshotFile): boolean;
}

/** What `rm`, `Remove-Item` or `find -delete` deletes. */
export function discardsByDeleting(call: Call): Discard[] {
  if (call.program === "find") {
    return call.args.some(({ text }) => text === "-delete") ? discardsByFind(call, false) : [];
  }
  const deletion = readDeletion(call);
  if (!deletion) return [];
  const { operands, isRecursive, selects } = deletion;
  const paths = operands.flatMap((operand) => pathsOf(operand, call.cwd))
    .filter((path) => isRecursive || !lstat(path)?.isDirectory);
  const found = operands.flatMap(({ shape, sources }) => {
    const [source, ...more] = sources.flat();
    const isFromFind = shape === HOLE && source?.program === "find" && more.length === 0;
    return isFromFind ? discardsByFind(source, isRecursive) : [];
  });
  // A repository that goes whole is judged as one.
  const named = deleting(paths, selects).filter(({ checkout: { root, commonDir }, paths }) =>
    !(paths.includes(root) && isWithin(root, commonDir))
  );
  return [...named, ...found];
}

function discardsByFind({ args, cwd }: Call, isRecursive: boolean): Discard[] {
  const { starts, expression } = splitFind(args);
  return starts.flatMap((start) =>
    pathsOf(start, cwd).flatMap((path) =>
      deleting(
        [path],
        (file) => mayActOn(expression, { path, printed: start.text }, file, isRecursive),
      )
    )
  );
}

/** The deletion of what is at or below some real paths, as far as `selects` agrees. */
export function deleting(
  paths: readonly string[],
  selects: (path: string) => boolean = () => true,
): Discard[] {
  const byFolder = Map.groupBy(paths, (path) => lstat(path)?.isDirectory ? path : dirname(path));
  return [...byFolder].flatMap(([folder, paths]) => {
    const checkout = findCheckout(folder);
    if (!checkout) return [];
    const isReached = isAmong(paths);
    const destroys = (file: SnapshotFile): boolean => {
      const path = join(checkout.root, file.path);
      // The index keeps its copy.
      return !file.isStaged && isReached(path) && selects(path);
    };
    return [{ checkout, paths, destroys }];
  });
}

/** A test of whether a path is one of these, or lies below one. */
function isAmong(paths: readonly string[]): (path: string) => boolean {
  const [only] = paths;
  if (only && paths.length === 1) return (path) => isWithin(only, path);
  const keys = new Set(paths.map(pathKey));
  return (path) => ancestry(path).some((one) => keys.has(pathKey(one)));
}

/** What an argument names on disk. A link is itself, unless a slash follows it. */
function pathsOf(operand: Value, cwd: Value): string[] {
  // In `models/$name` the name may be any. Of a bare `$name` nothing is known.
  const isInNamedFolder = /^[^\0]*[^\0./\\][\\/]/.test(operand.shape);
  const pattern = isInNamedFolder ? literal(operand.shape.replaceAll(HOLE, "*")) : operand;
  const path = pathOf(from(cwd, pattern));
  if (!path) return [];
  return matches(path, pattern.text, pathOf(cwd)).flatMap((match) => {
    const info = lstat(match);
    if (!info) return [];
    const staysLink = info.isSymlink && !/[\\/]$/.test(pattern.text);
    return [staysLink ? join(realPath(dirname(match)), basename(match)) : realPath(match)];
  });
}
