/** Where on this machine a parcel's checkout is, or could be made. Read-only. */

import { StewardError } from "../../base/errors.ts";
import { expandHome, pathKey, realPath } from "../../base/files/paths.ts";
import { basename, dirname, join } from "../../base/files/quick_path.ts";
import { listFolder } from "../../base/files/read.ts";
import { refuseLinksBelow } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { type Checkout, locateAt, type RepositoryPaths } from "../../git/checkout.ts";
import { currentBranch } from "../../git/refs.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { listSessions } from "../../model/session/list.ts";
import { repositoryOf } from "../../model/session/session.ts";
import { worktreesFolders } from "../../model/worktree/conventions.ts";
import { findCheckout, requireCheckout } from "../../model/worktree/find_checkout.ts";
import { identifyProject, isOtherProject, isSameProject } from "../../store/checkouts/project.ts";
import { listSeries } from "../../store/checkouts/series.ts";
import { stampOf } from "../../store/checkouts/whereabouts.ts";
import { parkedWorktrees } from "../../store/parks/lookup.ts";
import type { Transfer } from "../../store/transfers/records.ts";
import { isVacant } from "../park/transit.ts";
import type { ParcelLabel } from "./parcel.ts";
import { toFolderName } from "./paths.ts";

/** How far below the home folder a clone is looked for, if no session has worked in it. */
const SEARCH = { depth: 3, folders: 2000 };
const NOT_SEARCHED = /^(\.|(node_modules|Library|AppData)$)/;

function checkoutAt(root: string): Checkout | undefined {
  const found = probeSync(() => locateAt(root));
  return found.ok && found.value.kind === "checkout" ? found.value.checkout : undefined;
}

/** The checkout that was sent or received before, even if git has moved it since. */
export async function findOwnCheckout(
  { root, gitDir, gitDirStamp, branch, pending }: Transfer,
  label: ParcelLabel,
): Promise<Checkout | undefined> {
  const moved = gitDir &&
    listLinkedWorktrees(dirname(dirname(gitDir))).find((one) => one.gitDir === gitDir)?.root;
  const found = [root, ...moved ? [moved] : []].flatMap((path) => checkoutAt(path) ?? []);
  const same = gitDirStamp && found.find((one) => stampOf(one.gitDir) === gitDirStamp);
  if (same) return same;

  // A restore makes it anew, but other work may also have taken its path.
  const [other] = found;
  if (!other || isOtherProject({ ...label.project, id: "" }, await identifyProject(other.root))) {
    return undefined;
  }
  const name = await currentBranch(other);
  return pending || name === label.branch || (branch && name === branch.here) ? other : undefined;
}

/** The clone that the user `named`, or else the likeliest one, or else where one would be made. */
export async function chooseClone(
  places: Places,
  label: ParcelLabel,
  named: string | undefined,
): Promise<RepositoryPaths & { isMissing: boolean }> {
  const project = { ...label.project, id: "" };
  const toBeMade = (primary: string) => (
    { primary, commonDir: join(primary, ".git"), isMissing: true }
  );
  if (named !== undefined) {
    const path = realPath(expandHome(named, places.home));
    if (isVacant(path)) return toBeMade(path);
    const { primary, commonDir } = requireCheckout(path, "--repo names no clone");
    if (!isOtherProject(project, await identifyProject(primary))) {
      return { primary, commonDir, isMissing: false };
    }
    throw new StewardError(`"${primary}" is a clone of another project`);
  }

  const names = label.projectPath.split("/").map(toFolderName);
  const usual = realPath(join(places.home, ...names));
  const seen = new Set<string>();
  for await (const folder of listCandidates(places, usual)) {
    const checkout = checkoutAt(folder);
    if (!checkout || seen.has(checkout.commonDir)) continue;
    const { primary, commonDir } = checkout;
    seen.add(commonDir);
    const other = await probe(() => identifyProject(folder));
    if (other.ok && isSameProject(project, other.value)) {
      return { primary, commonDir, isMissing: false };
    }
  }
  // Not within another checkout, where the sender could choose what its files are.
  const top = realPath(join(places.home, basename(usual)));
  const first = findCheckout(dirname(usual)) ? top : usual;
  return toBeMade(numbered(first).find(isVacant) ?? first);
}

async function* listCandidates(places: Places, usual: string): AsyncGenerator<string> {
  const here = probeSync(() => findCheckout("."));
  if (here.ok && here.value) yield here.value.root;
  yield usual;
  yield* listSeries(places).map(({ checkout }) => checkout.primary);
  const { sessions } = await listSessions(places);
  yield* sessions.flatMap((session) => repositoryOf(session)?.primary ?? []);

  const folders = [{ path: realPath(places.home), depth: 0 }];
  for (const { path, depth } of folders.values().take(SEARCH.folders)) {
    if (depth > 0 && checkoutAt(path)) yield path;
    else if (depth < SEARCH.depth) {
      const listed = probeSync(() => listFolder(path));
      for (const { name, isDirectory } of listed.ok ? listed.value : []) {
        if (!isDirectory || NOT_SEARCHED.test(name)) continue;
        folders.push({ path: join(path, name), depth: depth + 1 });
      }
    }
  }
}

/** `name`, `name-2`, `name-3` and so on. */
export function* numbered(name: string): Generator<string, undefined> {
  for (let count = 1;; count++) yield count === 1 ? name : `${name}-${count}`;
}

/** The path that a new worktree of this name would have, and the first such path that is free. */
export function findWorktreePath(
  places: Places,
  { primary, commonDir }: RepositoryPaths,
  name: string,
): { usual: string; free: string } {
  const usual = join(worktreesFolders(primary)[0] ?? primary, toFolderName(name));
  refuseLinksBelow(primary, dirname(usual));
  const taken = new Set([
    ...listLinkedWorktrees(commonDir).map(({ root }) => pathKey(root)),
    ...parkedWorktrees(places).keys(),
  ]);
  const free = numbered(usual).find((path) => isVacant(path) && !taken.has(pathKey(path)));
  return { usual, free: free ?? usual };
}
