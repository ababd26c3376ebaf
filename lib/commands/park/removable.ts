/** Whether a worktree may be parked at all. No flag overrides any of this. Read-only. */

import type { Checkout } from "../../git/checkout.ts";
import type { Inventory } from "../../store/parks/inventory.ts";
import type { Risk, RiskKind } from "../../safety/risk.ts";
import type { Row } from "../../safety/row.ts";
import { type Sweep, sweep, type SweepOptions } from "../../safety/sweep.ts";
import { StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { isWithin, pathKey, realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { locate } from "../../model/worktree/find_checkout.ts";
import type { OccupancyOptions } from "./occupants.ts";

/** The risks that no copy answers. What could not be read may have been one of the others. */
const IN_THE_WAY: Partial<Record<RiskKind, string>> = {
  "in-use": "is in use",
  locked: "is locked",
  damaged: "may be in use",
  unreadable: "cannot be checked",
};

/** The linked worktree whose top folder is at `path`. */
export function requireWorktree(places: Places, path: string): Checkout {
  if (!exists(path)) {
    throw new StewardError("there is no such folder, and no worktree goes by that name", {
      fix: "steward status --all lists the names.",
    });
  }
  const found = locate(path);
  if (found.kind === "outside") throw new StewardError("it is not in a git repository");
  if (found.kind === "leftover") {
    throw new StewardError(`git cannot say what is in it: ${found.reason}`, {
      fix: `In its repository, try: ${shellCommand("git", "worktree", "repair", found.folder)}`,
    });
  }
  const { checkout } = found;
  const isTop = pathKey(checkout.root) === pathKey(realPath(path));
  if (!checkout.linked) {
    throw new StewardError(`it is ${isTop ? "" : "in "}a primary checkout, not a linked worktree`);
  }
  if (!isTop) {
    throw new StewardError("it is only a part of a worktree", {
      fix: `To park the whole: ${shellCommand("steward", "park", checkout.root)}`,
    });
  }
  if (isWithin(checkout.root, realPath(places.steward))) {
    throw new StewardError("the folder for its copy is inside it", {
      fix: "Set CLAUDE_CONFIG_DIR to a folder outside the worktree.",
    });
  }
  if (isWithin(checkout.root, checkout.commonDir)) {
    throw new StewardError("its repository is inside it");
  }
  return checkout;
}

/** How a command that parks on its own judgement has that judgement made again, at the last moment. */
export interface ParkConditions extends OccupancyOptions {
  /** In place of an offline sweep with the user's settings. */
  sweep?: Pick<SweepOptions, "offline" | "thresholds" | "caches">;
  /** Throws to refuse a worktree that could otherwise go. */
  require?(rows: readonly Row[]): void;
}

/** A sweep, as of now, for some surveyed worktrees and those within them. */
export async function sweepWorktrees(
  places: Places,
  surveys: readonly Inventory[],
  conditions: ParkConditions = {},
): Promise<Sweep> {
  const worktrees = surveys.flatMap(linkedRoots);
  return await sweep({ places, offline: true, ...conditions.sweep, only: { worktrees } });
}

function linkedRoots({ checkouts }: Inventory): string[] {
  return checkouts.filter(({ checkout }) => checkout.linked).map(({ checkout }) => checkout.root);
}

/** Those of the rows that are for the worktree at `root`. */
export function rowsAt(rows: readonly Row[], root: string): Row[] {
  return rows.filter(({ worktreePath }) => pathKey(worktreePath ?? "") === pathKey(root));
}

/** Throws if the worktree, or one within it, is in use, locked or excluded, or may be. */
export function requireRemovable(found: Inventory, rows: readonly Row[]): void {
  if (rowsAt(rows, found.root).length === 0) {
    throw new StewardError("the sweep does not find it, so cannot tell whether it is in use");
  }
  for (const root of linkedRoots(found)) {
    const subject = root === found.root ? "it" : `the worktree "${root}" within it`;
    const here = rowsAt(rows, root);
    for (const row of here) {
      const { excludedBecause, risks } = row;
      if (excludedBecause !== null) {
        throw new StewardError(`${subject} is excluded: ${excludedBecause}`);
      }
      const risk = risks.find((one) =>
        one.kind in IN_THE_WAY && !isWorktreeWithoutSession(one) &&
        !isSameTerminalAfterClear(one, row, here)
      );
      if (!risk) continue;
      throw new StewardError(`${subject} ${IN_THE_WAY[risk.kind]}: ${risk.detail}`, {
        fix: `Try: ${risk.fix}`,
      });
    }
  }
}

/** The sweep counts a young worktree within as at work there, though it has no session. */
function isWorktreeWithoutSession({ cause }: Risk): boolean {
  return cause?.sharer?.source === "worktree";
}

/**
 * Each `/clear` leaves a terminal one more session in its worktree, and each counts the others as
 * at work there. Whether any of them really is, its own row says.
 */
function isSameTerminalAfterClear({ cause }: Risk, row: Row, here: readonly Row[]): boolean {
  return row.source === "terminal" && cause?.sharer?.source === "terminal" &&
    here.some(({ sessionId }) => sessionId === cause.sharer?.id);
}
