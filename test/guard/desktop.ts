// A desktop session with a worktree, finished unless `fields` says otherwise.

import { join } from "node:path";
import { DAY } from "../../lib/system/clock.ts";
import { write } from "../support/world.ts";

/** Gives the worktree's path. The session's id is `local_<name>`, its transcript's `cli-<name>`. */
export function desktopSession(world, repo, name, fields = {}) {
  const path = fields.worktreePath ?? world.worktree(repo, name);
  const record = {
    sessionId: `local_${name}`,
    cliSessionId: `cli-${name}`,
    title: name,
    cwd: path,
    worktreePath: path,
    originCwd: repo.path,
    branch: `claude/${name}`,
    lastActivityAt: Date.now() - 20 * DAY,
    ...fields,
  };
  world.env.SESSION_SWEEP_STORE = join(world.root, "app", "claude-code-sessions");
  const folder = join(world.env.SESSION_SWEEP_STORE, "account", "org");
  write(join(folder, `local_${name}.json`), JSON.stringify(record));
  return path;
}
