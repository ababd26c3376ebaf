/** Finding the other checkouts of a project. */

import { type Checkout, locateAt } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { pathKey } from "../../base/files/paths.ts";
import { hasFiles, listOtherClones, type LocalRepository } from "./repository.ts";

/** The other clones, then the repository's other worktrees. */
export function listSiblingCheckouts(repository: LocalRepository): Checkout[] {
  const own = repository.git?.checkout;
  if (!own) return [];
  const linked = listLinkedWorktrees(own.commonDir).map(({ root }) => root);
  return [...new Set([...listOtherClones(repository), own.primary, ...linked])]
    .filter((root) => pathKey(root) !== pathKey(own.root))
    .map(locateAt)
    .flatMap((found) => found.kind === "checkout" ? found.checkout : [])
    .filter(hasFiles);
}
