/** The checkouts that have been renamed or moved, whether or not a hook has run in the new place. */

import { join } from "../../base/files/quick_path.ts";
import { exists, lstat } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import { locateAt } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import type { KnownCheckout } from "../../model/session/join.ts";
import { type CheckoutMove, followMoves } from "../../model/worktree/moves.ts";
import { rootsOf, type Series } from "./series.ts";

/** Every former path of a checkout, or of its project, with the path that it has now. */
export function listMoves(all: readonly Series[]): CheckoutMove[] {
  return all.flatMap((series) => {
    const { root, primary } = series.checkout;
    return [
      ...rootsOf(series).map((from) => ({ from, to: root })),
      { from: series.record?.checkout.primary ?? primary, to: primary },
    ];
  }).filter(({ from, to }) => from !== to).map((move) => {
    const other = probeSync(() => lstat(join(move.from, ".git")));
    return other.ok && other.value ? { ...move, reusedAt: Number(other.value.birthtime) } : move;
  });
}

/** The worktrees that are whole, but need `git worktree repair` since their repository has moved. */
export function listUnlinked(
  all: readonly Series[],
  moves: readonly CheckoutMove[],
): KnownCheckout[] {
  const moved = all.map(({ checkout }) => checkout)
    .filter(({ primary }) => moves.some(({ to }) => to === primary));
  return [...new Map(moved.map((one) => [one.commonDir, one])).values()].flatMap(
    ({ commonDir, primary }) => {
      const found = probeSync(() =>
        listLinkedWorktrees(commonDir).map(({ root }) => followMoves(moves, root))
          .filter((root) => exists(join(root, ".git")) && locateAt(root).kind !== "checkout")
      );
      return found.ok ? found.value.map((root) => ({ root, primary, isUnlinked: true })) : [];
    },
  );
}
