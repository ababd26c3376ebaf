/** The worktrees that `codex --worktree` makes: `worktrees/<4 hex digits>/<repository>`. */

import { listNames } from "../../../base/files/read.ts";
import type { Places } from "../../../base/places.ts";
import { join } from "../../../base/files/quick_path.ts";

/** Such as `codex-604d`, if Codex made the worktree. Its folder has only the repository's name. */
export function codexWorktreeName(root: string): string | undefined {
  const id = /(?<!\.claude)[\\/]worktrees[\\/]([\da-f]{4})[\\/][^\\/]+$/.exec(root)?.[1];
  return id && `codex-${id}`;
}

export function listCodexWorktrees(places: Places): string[] {
  const top = join(places.codex, "worktrees");
  return listNames(top).flatMap((id) =>
    listNames(join(top, id)).map((name) => join(top, id, name))
  );
}
