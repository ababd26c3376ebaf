/** Files that git lists as untracked, though they are nobody's work. Paths are from the root. */

import { lstat } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";

/** At the top and in `.claude`, any name counts. Deeper down, only the known ones do. */
const GUARDED = [
  /^[^/]+$|(^|\/)\.claude\//,
  /\/\.((ba|z)sh\w+|z?profile|git(config|modules)|ripgreprc|mcp\.json|idea|vscode)$/,
  /\/(HEAD|objects|refs|hooks|config)$/,
];

/**
 * Whether Claude Code's sandbox put the file there, to keep a command from making one of that
 * name. It is empty and read-only or, seen from inside the sandbox, the null device.
 */
export function isSandboxPlaceholder(root: string, path: string): boolean {
  const info = GUARDED.some((names) => names.test(path)) ? lstat(join(root, path)) : undefined;
  if (info?.isCharDevice) return true;
  return info?.isFile === true && info.size === 0 && ((info.mode ?? 0o200) & 0o222) === 0;
}

/** A rule such as `node_modules/` matches only a folder, and so misses a link to a shared one. */
export function isLinkToPackages(root: string, path: string): boolean {
  return /(^|\/)(node_modules|\.venv)$/.test(path) && lstat(join(root, path))?.isSymlink === true;
}
