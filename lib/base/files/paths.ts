import { isAbsent } from "./read.ts";
import { basename, dirname, join, resolve, sep } from "./quick_path.ts";

// The usual file systems of macOS and Windows ignore letter case, and macOS also ignores the
// way in which an accent is encoded.
const FOLDS_CASE = Deno.build.os === "darwin" || Deno.build.os === "windows";

/** A spelling of a resolved path under which equal paths are equal strings. */
export function pathKey(path: string): string {
  return FOLDS_CASE ? path.normalize("NFC").toLowerCase() : path;
}

/** Whether `path` is `folder` or lies below it. Both must be resolved already. */
export function isWithin(folder: string, path: string): boolean {
  const outer = pathKey(folder);
  const inner = pathKey(path);
  return inner === outer || inner.startsWith(outer.endsWith(sep) ? outer : outer + sep);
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

/** The path with the home folder in place of a leading `~` or `$HOME`. */
export function expandHome(path: string, home: string): string {
  return path.replace(/^(~|\$HOME|\$\{HOME\})(?=[\\/]|$)/, () => home);
}

/** The path with `~` in place of the home folder, for reading and never for pasting. */
export function abbreviateHome(path: string, home: string): string {
  return isWithin(home, path) ? `~${path.slice(home.length)}` : path;
}
