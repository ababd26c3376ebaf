/** Finding the checkout that a path is in, from the files alone: no process is started. */

import { type Checkout, locateAt, type Location } from "../../git/checkout.ts";
import { StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { ancestry, pathKey, realPath } from "../../base/files/paths.ts";
import { probeSync } from "../../base/probe.ts";
import { isManagedWorktreePath } from "./conventions.ts";

/** Finds what a path is in, the same from a subfolder or through a link. */
export function locate(path: string): Location {
  for (const folder of ancestry(realPath(path))) {
    const found = locateAt(folder);
    if (found.kind !== "outside") return found;
    if (isManagedWorktreePath(folder)) {
      return { kind: "leftover", folder, reason: exists(folder) ? "it has no .git" : "it is gone" };
    }
  }
  return { kind: "outside" };
}

/** The checkout that a path is in, if any. */
export function findCheckout(path: string): Checkout | undefined {
  const found = locate(path);
  return found.kind === "checkout" ? found.checkout : undefined;
}

/** The checkout that a path is in. `action` begins the error if there is none: `Cannot park`. */
export function requireCheckout(path: string, action: string): Checkout {
  const found = locate(path);
  if (found.kind === "checkout") return found.checkout;
  const state = found.kind === "leftover"
    ? `"${found.folder}" is no longer a worktree: ${found.reason}`
    : `"${path}" is not in a git repository`;
  throw new StewardError(`${action}: ${state}`, { fix: "Run it in a checkout of a repository." });
}

/** Whether a path is in this very checkout, and not in a worktree below it. */
export function isInCheckout(root: string, path: string): boolean {
  const found = probeSync(() => findCheckout(path)?.root);
  return found.ok && pathKey(found.value ?? "") === pathKey(root);
}
