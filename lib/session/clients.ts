/** Which running clients work in a checkout. */

import type { LiveSession } from "../claude/registry.ts";
import { pathKey } from "../system/paths.ts";
import { probeSync } from "../system/probe.ts";
import { findCheckout } from "../worktree/find_checkout.ts";

/** Whether a session is in this very checkout, and not in a worktree below it. */
export function worksIn({ cwd }: LiveSession, root: string): boolean {
  const found = probeSync(() => cwd && findCheckout(cwd)?.root);
  return found.ok && pathKey(found.value ?? "") === pathKey(root);
}
