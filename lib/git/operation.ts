import { exists, listNames, readText } from "../base/files/read.ts";
import { join } from "../base/files/quick_path.ts";
import { lookUpObjects } from "./objects.ts";
import { keepsRefsInFiles } from "./refs.ts";

/** Something that git has begun and not finished. */
export type Operation = "merge" | "rebase" | "am" | "cherry-pick" | "revert" | "bisect";

/** Git has no command that names the operation. These are files under every format of refs. */
const MARKER_FILES: readonly (readonly [string, Operation])[] = [
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["rebase-merge", "rebase"],
  ["MERGE_HEAD", "merge"],
];

const MARKER_REFS: readonly (readonly [string, Operation])[] = [
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
];

/** The operation under way in the checkout that owns `gitDir`, if any. */
export async function operationUnderWay(gitDir: string): Promise<Operation | undefined> {
  // One listing costs less than a single look for a file that is not there.
  const names = new Set(listNames(gitDir));
  const hasFile = (name: string): boolean =>
    names.has(name.replace(/\/.*/, "")) && exists(join(gitDir, name));
  const refs = keepsRefsInFiles(gitDir)
    ? undefined
    : await lookUpObjects(gitDir, MARKER_REFS.map(([name]) => name));
  const marked = MARKER_FILES.find(([name]) => hasFile(name)) ??
    MARKER_REFS.find(([name]) => refs ? refs.get(name) !== "missing" : hasFile(name));
  if (marked) return marked[1];
  if (hasFile("BISECT_LOG")) return "bisect";
  // Between two commits of a series, only the list of the rest is there.
  if (!hasFile("sequencer")) return undefined;
  return readText(join(gitDir, "sequencer", "todo"))?.startsWith("revert")
    ? "revert"
    : "cherry-pick";
}
