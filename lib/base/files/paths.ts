import { isAbsent } from "./read.ts";
import { basename, dirname, join, resolve } from "./quick_path.ts";

/**
 * A spelling of a resolved path under which equal paths are equal strings. The usual file systems of
 * macOS and Windows ignore letter case, and macOS also ignores the way in which an accent is encoded.
 */
export function pathKey(path: string): string {
  return keyOn(Deno.build.os, path);
}

function keyOn(os: string, path: string): string {
  return os === "darwin" || os === "windows" ? path.normalize("NFC").toLowerCase() : path;
}

/** Whether `path` is `folder` or lies below it. Both must be resolved, but for Windows' two slashes. */
export function isWithin(folder: string, path: string, os: string = Deno.build.os): boolean {
  const spell = (one: string): string =>
    keyOn(os, os === "windows" ? one.replaceAll("\\", "/") : one);
  const [outer, inner] = [spell(folder), spell(path)];
  return inner === outer || inner.startsWith(outer.endsWith("/") ? outer : `${outer}/`);
}

/** The absolute path with every link resolved, as far as the path exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  try {
    return Deno.realPathSync(absolute);
  } catch (error) {
    if (!isAbsent(error)) throw error;
    const parent = dirname(absolute);
    return parent === absolute ? absolute : join(realPath(parent), basename(absolute));
  }
}

/** The real path, or the path as given where it cannot be resolved. For comparing, not for acting. */
export function realPathOrSame(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}

/** The path itself, then each folder above it. */
export function* ancestry(path: string): Generator<string> {
  for (let current = path;; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}

/** The path as the system spells it. Git Bash writes `C:\code` as `/c/code`. */
export function nativePath(path: string, os: string = Deno.build.os): string {
  if (os !== "windows") return path;
  return path.replace(/^(?:\/cygdrive)?\/([a-z])\//i, (_, drive) => `${drive.toUpperCase()}:/`);
}

/** A path as typed in a shell, natively spelt and with the home folder for a leading `~` or `$HOME`. */
export function expandHome(path: string, home: string, os: string = Deno.build.os): string {
  return nativePath(path, os).replace(/^(~|\$HOME|\$\{HOME\})(?=[\\/]|$)/, () => home);
}

/** The path with `~` in place of the home folder, for reading and never for pasting. */
export function abbreviateHome(path: string, home: string): string {
  return isWithin(home, path) ? `~${path.slice(home.length)}` : path;
}
