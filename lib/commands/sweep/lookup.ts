/** Sweeping one session, named as a user would name it. */

import type { Client } from "../../interfaces/client.ts";
import { currentClient } from "../../model/session/client.ts";
import { UsageError } from "../../base/errors.ts";
import { listChecks, type SweepCheck } from "./explain.ts";
import type { Row } from "../../safety/row.ts";
import { type Sweep, sweep, type SweepOptions } from "../../safety/sweep.ts";

/** Rows with every check behind them, and what went unchecked. */
export interface Explained {
  rows: (Row & { checks: SweepCheck[] })[];
  notes: string[];
}

/** The rows of the session that a name fits, or of all that share the worktree that it names. */
export async function explainSession(name: string, options: SweepOptions): Promise<Explained> {
  const found = explained(await sweep({ ...options, only: { name } }));
  if (found.rows.length > 0) return found;
  throw new UsageError(
    `Cannot explain "${name}": no unarchived session or linked worktree goes by that name`,
    "Give an id as the sweep shows it, a worktree, a branch or a title.",
  );
}

/** The row of the session that this runs in, as if it had been idle for long enough. */
export async function explainSelf(
  options: SweepOptions,
  asker: Client = currentClient(),
): Promise<Explained> {
  if (asker.sessionId === undefined) {
    throw new UsageError(
      "Cannot check this session: CLAUDE_CODE_SESSION_ID is not set",
      "Run it from inside Claude Code, or use --explain with an id or a path.",
    );
  }
  const only = { ids: [asker.sessionId] };
  const found = explained(await sweep({ ...options, only, asker, ignoreClocks: true }));
  if (found.rows.length > 0) return found;
  throw new UsageError(
    `Cannot check this session: ${asker.sessionId} has no record, transcript or live process`,
    "Check CLAUDE_CONFIG_DIR and SESSION_SWEEP_STORE with steward doctor.",
  );
}

function explained({ facts, notes }: Sweep): Explained {
  const rows = [...facts].map(([row, known]) => ({ ...row, checks: listChecks(row, known) }));
  return { rows, notes };
}
