/** Judging the paths that come from another machine. Pure. */

import { parentPath } from "../../store/files/manifest.ts";
import type { Skipped } from "../../store/snapshots/records.ts";

/** The characters that macOS passes over when it compares names. */
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** Each way of spelling `.git` on some system, and the folder in which Steward makes files. */
const RESERVED = /^(\.git|git~\d|\.steward-partial)[. ]*(:.*)?$/is;

const NOT_ON_WINDOWS = /[<>:"|?*\\\p{Cc}]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)/iu;
const MAX_NAME_BYTES = 255;

/** Whether a path stays below its folder, and out of any `.git`, on every system. */
export function isSafePath(path: string): boolean {
  return path.isWellFormed() && !path.includes("\0") &&
    path.split("/").every((name) => name !== "") &&
    path.split(/[\\/]/).every((name) =>
      !/^\.\.?$/.test(name) && !RESERVED.test(name.replace(IGNORED_BY_MACOS, ""))
    );
}

/** Those of some files that cannot exist on a system, or not beside the ones before them. */
export function findUnfitPaths(paths: Iterable<string>, os: string = Deno.build.os): Skipped[] {
  const keyOf = (path: string): string =>
    os === "darwin" || os === "windows" ? path.normalize("NFC").toLowerCase() : path;
  const [files, folders] = [new Map<string, string>(), new Map<string, string>()];
  const admit = (path: string): string | undefined => {
    const isImpossible = path.split("/").some((name) =>
      new TextEncoder().encode(name).length > MAX_NAME_BYTES ||
      (os === "windows" && NOT_ON_WINDOWS.test(name))
    );
    if (isImpossible) return "this system allows no such name";
    const key = keyOf(path);
    const above: string[] = [];
    for (let step = parentPath(key); step !== ""; step = parentPath(step)) above.push(step);
    const other = folders.get(key) ?? [key, ...above].map((one) => files.get(one)).find(Boolean);
    if (other) return `its name collides here with "${other}"`;
    files.set(key, path);
    for (const folder of above) folders.set(folder, path);
    return undefined;
  };
  return [...new Set(paths)].flatMap((path) => {
    const reason = admit(path);
    return reason ? [{ path, reason }] : [];
  });
}

/** A name of a folder that every system allows, and that is not hidden. */
export function toFolderName(name: string): string {
  const plain = name.replace(/[^\p{L}\p{N}_.+@-]+/gu, "-").replace(/^[.-]+/, "")
    .slice(0, 60).toWellFormed().replace(/[.-]+$/, "");
  return isSafePath(plain) && !NOT_ON_WINDOWS.test(plain) ? plain : "received";
}
