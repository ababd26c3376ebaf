/**
 * The part of `node:path` that the hooks and the launcher need. Loading that module makes the hook
 * at each prompt take a third longer, so it is loaded only on Windows, or for an unusual path.
 */

import type NodePath from "node:path";

const WINDOWS = Deno.build.os === "windows";

export const sep: string = WINDOWS ? "\\" : "/";

function nodePath(): typeof NodePath {
  return process.getBuiltinModule("node:path");
}

/** Absolute, with nothing to normalise: no empty, `.` or `..` segment. */
function isPlain(path: string): boolean {
  return !WINDOWS && path.startsWith("/") && !/\/\.{0,2}(\/|$)/.test(path);
}

export function join(...parts: string[]): string {
  // A search for a repository may climb to the root.
  const joined = (parts[0] === "/" ? ["", ...parts.slice(1)] : parts).join("/");
  return parts[0] !== "" && isPlain(joined) ? joined : nodePath().join(...parts);
}

export function resolve(...parts: string[]): string {
  const start = parts.findLastIndex((part) => part.startsWith("/"));
  if (WINDOWS || start < 0) return nodePath().resolve(...parts);
  const segments: string[] = [];
  for (const segment of parts.slice(start).join("/").split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return `/${segments.join("/")}`;
}

export function dirname(path: string): string {
  if (path === "/") return path;
  return isPlain(path) ? path.slice(0, path.lastIndexOf("/")) || "/" : nodePath().dirname(path);
}

export function basename(path: string): string {
  return WINDOWS ? nodePath().basename(path) : path.split("/").findLast(Boolean) ?? "";
}

export function matchesGlob(path: string, pattern: string): boolean {
  return nodePath().matchesGlob(path, pattern);
}

export function relative(from: string, to: string): string {
  return nodePath().relative(from, to);
}
