/** Deleting the refs under `refs/steward/` by which earlier releases kept commits. */

import { locateAt } from "../../git/checkout.ts";
import { readRefs } from "../../git/refs.ts";
import { updateRefs } from "../../git/write.ts";
import type { Park } from "../parks/park.ts";
import { oldRefPrefix } from "./parks.ts";

/** A repository that is gone has none. */
async function deleteRefs(
  primary: string,
  prefix: string,
  except: readonly string[] = [],
): Promise<void> {
  if (locateAt(primary).kind !== "checkout") return;
  const refs = [...await readRefs(primary, [prefix])].filter(([, { id }]) => !except.includes(id));
  await updateRefs(primary, refs.map(([name]) => `delete ${name}`));
}

export async function deleteOldParkRefs({ id, worktrees }: Park): Promise<void> {
  for (const primary of new Set(worktrees.map(({ primary }) => primary))) {
    await deleteRefs(primary, oldRefPrefix(id));
  }
}

/** Those of the branches that a run of `clean` deleted, but for the commits in `except`. */
export function deleteOldBranchRefs(
  primary: string,
  runId: string,
  except: readonly string[],
): Promise<void> {
  return deleteRefs(primary, `refs/steward/cleaned/${runId}/`, except);
}
