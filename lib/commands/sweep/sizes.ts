import { isWithin } from "../../base/files/paths.ts";
import { probeSync } from "../../base/probe.ts";
import { measureFolders } from "../../model/worktree/size.ts";
import type { Row } from "../../safety/row.ts";

/** Fills in each row's `sizeBytes`. */
export function addSizes(
  rows: readonly Row[],
  onProgress?: (done: number, total: number) => void,
): void {
  const byWorktree = Map.groupBy(rows, (row) => row.worktreeExists ? row.worktreePath : null);
  let done = 0;
  for (const [root, sharing] of byWorktree) {
    const size = probeSync(() => root === null ? 0 : measureFolders([root]).bytes);
    for (const row of sharing) row.sizeBytes = size.ok ? size.value : null;
    onProgress?.(++done, byWorktree.size);
  }
}

/** The bytes in the rows' worktrees, counting a shared or a nested one once. */
export function totalWorktreeSize(rows: readonly Row[]): number {
  const sizes = new Map(
    rows.map(({ worktreePath, sizeBytes }) => [worktreePath ?? "", sizeBytes ?? 0]),
  );
  const roots = [...sizes.keys()].filter(Boolean);
  return roots.filter((root) => !roots.some((outer) => outer !== root && isWithin(outer, root)))
    .reduce((bytes, root) => bytes + (sizes.get(root) ?? 0), 0);
}
