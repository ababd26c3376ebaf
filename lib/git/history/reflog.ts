/** What a reflog's file remembers. A repository that keeps none has nothing to tell. */

import { join } from "node:path";
import { readText } from "../../system/files.ts";

const MAX_REFLOG_BYTES = 256_000_000;

function readReflog(path: string): { from: string; message: string }[] {
  return (readText(path, MAX_REFLOG_BYTES) ?? "").split("\n").filter(Boolean).map((line) => ({
    from: line.slice(0, line.indexOf(" ")),
    message: line.slice(line.indexOf("\t") + 1),
  }));
}

/**
 * Commits that were made on a detached HEAD and then switched away from. Unless a branch was put
 * on them, this reflog is all that has them. What was amended or reset away is not among them.
 */
export function listLeftBehind(gitDir: string): string[] {
  const entries = readReflog(join(gitDir, "logs", "HEAD"));
  const left = entries.filter(({ message }, index) =>
    /^checkout: moving from [0-9a-f]{40,64} to /.test(message) &&
    /^(commit|cherry-pick|revert)\b/.test(entries[index - 1]?.message ?? "")
  );
  return [...new Set(left.map(({ from }) => from))];
}

/** The names that a branch had before it was renamed. */
export function listFormerNames(commonDir: string, branch: string): string[] {
  return readReflog(join(commonDir, "logs", "refs", "heads", branch))
    .flatMap(({ message }) => /^Branch: renamed refs\/heads\/(\S+) to /.exec(message)?.[1] ?? []);
}
