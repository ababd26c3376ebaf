/** Copies of the branches that `clean` deletes, kept for as long as the run can be undone. */

import { randomToken } from "../../base/files/hash.ts";
import type { Places } from "../../base/places.ts";
import { identifyProject } from "../checkouts/project.ts";
import type { DeletedBranch } from "../journal/run.ts";
import { entryOfPack, readContentsOf } from "../objects/contents.ts";
import { inStore, readBlobs, requireNone } from "../objects/read.ts";
import {
  chooseRepository,
  deleteRefsEverywhere,
  listRepositories,
  readStoreRefs,
  repositoryPath,
} from "../objects/repository.ts";
import { returnHistory } from "../objects/return_history.ts";
import { writeCopy } from "../objects/write.ts";
import { saveHistory } from "./history.ts";

const prefixOf = (runId: string): string => `refs/branches/${runId}/`;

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

/** Gives the repository whatever it has lost of a branch's commits. */
export async function returnBranchCommits(
  places: Places,
  runId: string,
  { primary, id }: DeletedBranch,
): Promise<void> {
  for (const repository of listRepositories(places)) {
    const refs = await readStoreRefs(
      repositoryPath(places, repository),
      `${prefixOf(runId)}${id}/`,
    );
    for (const copy of refs.values().map((commit) => ({ repository, commit }))) {
      await returnHistory(
        places,
        copy,
        (await readContentsOf(places, copy, "a branch")).packs,
        primary,
      );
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
