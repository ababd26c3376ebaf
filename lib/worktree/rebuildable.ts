/** The short list of what a package manager or a build would write again. */

import { join } from "node:path";
import { readList } from "../git/remote/ownership.ts";
import type { Places } from "../system/places.ts";

/** One kind of rebuildable file or folder. It counts only where git ignores it. */
export interface Rebuildable {
  name: RegExp;
  is: "folder" | "file" | "either";
  /** A name that people also use counts only beside a file that explains it. */
  beside?: RegExp;
  /** Or only with this file in it. */
  holds?: string;
  /** Of the folder's children, those whose own children are packages. */
  groups?: RegExp;
}

const MANIFEST =
  /^(package\.json|deno\.jsonc?|pyproject\.toml|setup\.py|pubspec\.yaml|build\.gradle(\.kts)?|CMakeLists\.txt|go\.mod)$/;

const BUILT_IN: readonly Rebuildable[] = [
  { name: /^(node_modules|bower_components)$/, is: "folder", groups: /^@/ },
  { name: /^\.venv$/, is: "folder", groups: /^src$/ },
  { name: /^(venv|env)$/, is: "folder", holds: "pyvenv.cfg", groups: /^src$/ },
  {
    name: /^vendor$/,
    is: "folder",
    beside: /^(composer\.json|go\.mod|Gemfile)$/,
    groups: /./,
  },
  { name: /^Pods$/, is: "folder", beside: /^Podfile$/ },
  { name: /^(deps|_build)$/, is: "folder", beside: /^mix\.exs$/ },
  { name: /^(dist|build|coverage)$/, is: "folder", beside: MANIFEST },
  { name: /^target$/, is: "folder", beside: /^(Cargo\.toml|pom\.xml|build\.sbt)$/ },
  { name: /^(bin|obj)$/, is: "folder", beside: /\.(cs|fs|vb)proj$/ },
  { name: /^(__pycache__|\.(pytest|mypy|ruff)_cache|\.tox|.+\.egg-info)$/, is: "folder" },
  { name: /^\.(next|nuxt|svelte-kit|turbo|parcel-cache|gradle|dart_tool)$/, is: "folder" },
  { name: /^(\.DS_Store|Thumbs\.db|\.eslintcache|\.coverage|.+\.(pyc|tsbuildinfo))$/, is: "file" },
];

/** The file in which users add to the list: a name a line, in which `*` is any text. */
function rebuildableListPath(places: Places): string {
  return join(places.config, "session-sweep-rebuildable.txt");
}

/** The built-in list, and the user's additions. */
export function readRebuildable(places: Places): Rebuildable[] {
  const added = readList(rebuildableListPath(places)).map((line): Rebuildable => {
    const name = line.replace(/^[\\/]|[\\/]$/g, "");
    const pattern = name.replace(/[.+?^${}()|[\]\\]/g, "\\$&").replace(/\*+/g, ".*");
    return { name: new RegExp(`^${pattern}$`, "i"), is: /[\\/]$/.test(line) ? "folder" : "either" };
  });
  return [...added, ...BUILT_IN];
}
