/** Copies of the branches that `clean` deletes, kept for as long as the run can be undone. */

import { randomToken } from "../../base/files/hash.ts";
import type { Places } from "../../base/places.ts";
import { identifyProject } from "../checkouts/project.ts";
import type { DeletedBranch } from "../journal/run.ts";
import { entryOfPack, type HistoryPack, readContentsOf } from "../objects/contents.ts";
import { inStore, readBlobs, requireNone } from "../objects/read.ts";
import {
  chooseRepository,
  type Copy,
  deleteRefsEverywhere,
  listRepositories,
  readRecordOf,
  readStoreRefs,
  repositoryPath,
} from "../objects/repository.ts";
import { writeCopy } from "../objects/write.ts";
import { saveHistory } from "./history.ts";

/** A deleted branch in the store. */
export interface BranchCopy {
  deleted: DeletedBranch;
  ref: string;
  copy: Copy;
  packs: HistoryPack[];
}

const BRANCH_REFS = "refs/branches/";

const prefixOf = (runId: string): string => `${BRANCH_REFS}${runId}/`;

/** Saves a branch's commits, and reads them back. */
export async function saveBranch(
  places: Places,
  runId: string,
  branch: DeletedBranch,
): Promise<void> {
  const { id, format } = await identifyProject(branch.primary);
  const target = {
    repository: chooseRepository(places, id),
    format,
    ref: `${prefixOf(runId)}${branch.id}/${randomToken()}`,
  };
  const written = await writeCopy(places, target, async (writer) => {
    const packs = await saveHistory(
      places,
      branch.primary,
      { tips: [branch.id], objects: [] },
      writer,
    );
    return packs.length > 0 ? { contents: { files: [], packs }, record: branch } : undefined;
  });
  if (written) {
    requireNone(
      await readBlobs(inStore(places, written.copy), written.contents.packs.map(entryOfPack)),
    );
  }
}

/** All the copies, or those of one branch that a run deleted. Without `onDamaged`, damage throws. */
export async function* readBranchCopies(
  places: Places,
  only?: { runId: string; id: string },
  onDamaged?: (name: string) => void,
): AsyncGenerator<BranchCopy> {
  const prefix = only ? `${prefixOf(only.runId)}${only.id}/` : BRANCH_REFS;
  for (const repository of listRepositories(places)) {
    for (const [ref, commit] of await readStoreRefs(repositoryPath(places, repository), prefix)) {
      const copy = { repository, commit };
      let deleted: DeletedBranch | undefined;
      try {
        deleted = await readRecordOf<DeletedBranch>(places, copy);
        const { packs } = await readContentsOf(places, copy, "a branch");
        yield { deleted, ref, copy, packs };
      } catch (error) {
        if (!onDamaged) throw error;
        onDamaged(deleted?.name ?? ref);
      }
    }
  }
}

/** Deletes the copies of some of a run's branches. */
export async function dropBranches(
  places: Places,
  runId: string,
  branches: readonly DeletedBranch[],
): Promise<void> {
  await deleteRefsEverywhere(places, branches.map(({ id }) => `${prefixOf(runId)}${id}/`));
}
