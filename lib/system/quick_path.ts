/**
 * The part of `node:path` that the hooks and the launcher need. Loading that module takes half as
 * long again as starting Deno, so it is loaded only for a path that is not plain.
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
  const joined = parts.join("/");
  return parts[0] !== "" && isPlain(joined) ? joined : nodePath().join(...parts);
}

export function resolve(...parts: string[]): string {
  const last = parts.at(-1) ?? "";
  return isPlain(last) ? last : nodePath().resolve(...parts);
}

export function dirname(path: string): string {
  if (path === "/") return path;
  return isPlain(path) ? path.slice(0, path.lastIndexOf("/")) || "/" : nodePath().dirname(path);
}

export function basename(path: string): string {
  return isPlain(path) ? path.slice(path.lastIndexOf("/") + 1) : nodePath().basename(path);
}

export function relative(from: string, to: string): string {
  return nodePath().relative(from, to);
}
