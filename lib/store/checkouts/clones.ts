/** Choosing the clone that takes back some saved work. Read-only. */

import { exists } from "../../base/files/read.ts";
import { isWithin } from "../../base/files/paths.ts";
import { basename, dirname, join } from "../../base/files/quick_path.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { identifyProject, isOtherProject, isSameProject, type Project } from "./project.ts";
import { listSeries } from "./series.ts";
import { findMovedRepository, stampOf } from "./whereabouts.ts";

/** What is on record of the repository that some work came from. */
export interface WorkOrigin {
  /** A park is always of a linked worktree. */
  checkout: RepositoryPaths & { linked?: boolean };
  commonDirStamp?: string;
  project?: Project;
}

/**
 * The first of these: the very repository, wherever it has moved; a new clone at its path; the clone
 * of the same project that the user is in; for a linked worktree, the only clone that is known.
 * With none, it gives where a new one would be made.
 */
export async function findClone(
  places: Places,
  origin: WorkOrigin,
): Promise<RepositoryPaths & { isMissing: boolean }> {
  const { checkout, commonDirStamp, project } = origin;
  const found = ({ primary, commonDir }: RepositoryPaths) => ({
    primary,
    commonDir,
    isMissing: false,
  });
  const moved = findMovedRepository(origin, places.home);
  if (moved) return found(moved);
  if (exists(checkout.commonDir)) {
    const isSame = !project || stampOf(checkout.commonDir) === commonDirStamp;
    if (isSame || !isOtherProject(project, await identifyProject(checkout.commonDir))) {
      return found(checkout);
    }
  }
  const here = probeSync(() => findCheckout("."));
  if (project && here.ok && here.value) {
    const { root } = here.value;
    const other = await probe(() => identifyProject(root));
    if (other.ok && isSameProject(project, other.value)) return found(here.value);
  }
  const [only, ...others] = project && checkout.linked !== false ? listClones(places, project) : [];
  if (only && others.length === 0) return found(only);
  // On another machine, the folder above it may never have been.
  const isUsable = exists(dirname(checkout.primary)) || isWithin(places.home, checkout.primary);
  const primary = isUsable ? checkout.primary : join(places.home, basename(checkout.primary));
  return { primary, commonDir: join(primary, ".git"), isMissing: true };
}

function listClones(places: Places, project: Project): RepositoryPaths[] {
  const known = listSeries(places)
    .filter(({ presence, record }) =>
      presence === "present" && record && isSameProject(project, record.project)
    );
  return [...new Map(known.map(({ checkout }) => [checkout.commonDir, checkout])).values()];
}
