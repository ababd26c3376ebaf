/** Following a path that a session has on record to where its checkout is now. */

import { isWithin } from "../../base/files/paths.ts";
import { join, relative } from "../../base/files/quick_path.ts";

/** A checkout that was renamed or moved. */
export interface CheckoutMove {
  from: string;
  to: string;
  /** When another checkout took the old path. What was done there since is that one's. */
  reusedAt?: number;
}

/** Where a real path is now, if it was last used at this time. The innermost checkout decides. */
export function followMoves(moves: readonly CheckoutMove[], path: string, usedAt = 0): string {
  const [move] = moves
    .filter(({ from, reusedAt = Infinity }) => usedAt < reusedAt && isWithin(from, path))
    .sort((a, b) => b.from.length - a.from.length);
  return move ? join(move.to, relative(move.from, path)) : path;
}
