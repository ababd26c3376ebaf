/** Looking up the files that a record cites. */

import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { listKnownPaths, listPastPaths } from "../../../git/history/log.ts";
import { memoize } from "../../../base/concurrency.ts";
import { lstat } from "../../../base/files/read.ts";
import { sha256OfFile } from "../../../base/files/hash.ts";
import { isWithin } from "../../../base/files/paths.ts";
import { probe, probeSync } from "../../../base/probe.ts";
import { secretByName } from "../../../base/text/secrets.ts";
import type { WorktreeLocation } from "../../worktree/location.ts";
import { type CitedPath, citedPaths, names } from "./citations.ts";
import type { Statement } from "./statements.ts";

/** At most this many different paths of one record are looked up. */
const MAX_CITED_FILES = 2000;

/** A larger file has no fingerprint. */
export const MAX_HASHED_BYTES = 50_000_000;
const COMMITS_SEARCHED = 5000;

/** A cited path, and where it was found. */
export interface CitedFile extends CitedPath {
  /** The first line that cites it. */
  line: number;
  onDisk: boolean;
  /** From the root, if it is one certain thing in this checkout. */
  resolved?: string;
}

function infoOf(path: string): Deno.FileInfo | undefined {
  // Any word may be tried as a path, and the system refuses some outright.
  const info = probeSync(() => lstat(path));
  return info.ok ? info.value : undefined;
}

/** What a record cites, each path once, with what its close-out deleted marked as absent. */
export async function findCitedFiles(
  statements: readonly Statement[],
  here: WorktreeLocation,
  home: string,
): Promise<CitedFile[]> {
  const cited = new Map<string, CitedPath & { line: number }>();
  for (const { text, line } of statements) {
    for (const one of citedPaths(text)) {
      const known = cited.get(one.path) ?? { ...one, line };
      if (cited.size >= MAX_CITED_FILES) break;
      cited.set(one.path, {
        ...known,
        certain: known.certain || one.certain,
        absent: known.absent || one.absent,
      });
    }
  }
  const root = here.root;
  const known = here.checkout && cited.size > 0
    ? await probe(() => listKnownPaths(root))
    : undefined;
  const matching = pathFinder(known?.ok ? known.value : []);
  const released = releasedBy(statements);
  return [...cited.values()].map((one) => {
    const direct = one.path.startsWith("~/")
      ? join(home, one.path.slice(2))
      : resolve(root, one.path);
    const candidates = infoOf(direct)
      ? [direct]
      : matching(one.certain ? one.path : "").map((path) => join(root, path)).filter(infoOf);
    const [only] = candidates.length === 1 ? candidates : [];
    const inPrimary = !isAbsolute(one.path) && infoOf(join(here.primary, one.path)) !== undefined;
    return {
      ...one,
      absent: one.absent || released(one.path),
      onDisk: candidates.length > 0 || inPrimary,
      resolved: only && only !== root && isWithin(root, only)
        ? relative(root, only).replaceAll(sep, "/")
        : undefined,
    };
  });
}

/** Finds the paths that a citation could mean, without comparing it with all of them. */
function pathFinder(paths: readonly string[]): (cited: string) => string[] {
  const lastPart = (path: string): string => path.slice(path.lastIndexOf("/") + 1).normalize("NFC");
  const byName = Map.groupBy(paths, lastPart);
  return (cited) =>
    (cited.endsWith("/") ? paths : byName.get(lastPart(cited)) ?? []).filter((path) =>
      names(cited, path)
    );
}

/** Tells whether git has had a file that a citation could mean, on any branch. */
export function pastFiles(root: string): (cited: string) => Promise<boolean> {
  const finder = memoize(async (of: string) =>
    pathFinder(await listPastPaths(of, COMMITS_SEARCHED))
  );
  return async (cited) => {
    const path = isAbsolute(cited) ? relative(root, cited).replaceAll(sep, "/") : cited;
    return (await finder(root))(path).length > 0;
  };
}

/** Tells whether the record's close-out deleted a path, or a folder that it was in. */
export function releasedBy(statements: readonly Statement[]): (path: string) => boolean {
  const released = statements.filter(({ part, text }) =>
    part === "close-out" && !/\bstill\b/i.test(text)
  )
    .flatMap(({ text }) => citedPaths(text)).map(({ path }) => path).slice(0, MAX_CITED_FILES);
  return (path) =>
    released.some((gone) => names(gone.replace(/^\//, ""), path) || names(path, gone));
}

/**
 * What a stamp keeps of a file: its SHA-256, or undefined if it is gone. It is empty for a folder,
 * a link, a huge or unreadable file, and a secret, which its hash could give away.
 */
export async function fingerprint(root: string, path: string): Promise<string | undefined> {
  const absolute = resolve(root, path);
  const info = isWithin(root, absolute) ? infoOf(absolute) : undefined;
  if (!info) return undefined;
  if (!info.isFile || info.size > MAX_HASHED_BYTES || secretByName(path)) return "";
  const hash = await probe(() => sha256OfFile(absolute));
  return hash.ok ? hash.value : "";
}
