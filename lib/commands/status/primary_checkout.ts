/** The unsaved work in a primary checkout, which the sweep passes over since nothing removes it. */

import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { isGitDirectory } from "../../git/checkout.ts";
import { counted, type Risk, risk } from "../../safety/risk.ts";
import { readUnsaved } from "../../safety/unsaved.ts";

/** Uncommitted files, and commits that no remote had when it was last fetched. */
export async function readPrimaryRisks(places: Places, primary: string): Promise<Risk[]> {
  const fix = shellCommand("git", "-C", primary, "status");
  if (isGitDirectory(primary)) return [];
  const found = await probe(async () => {
    const checkout = { root: primary, primary, linked: false };
    const { branch, uncommitted, unpushed } = await readUnsaved(places, checkout);
    return [
      ...counted("dirty", "modified, staged or untracked", fix, uncommitted),
      ...counted(
        "unpushed",
        `on ${branch ?? "HEAD"}, and on no remote`,
        fix,
        unpushed.map(({ id, subject }) => `${id.slice(0, 8)} ${subject}`),
      ),
    ];
  });
  return found.ok ? found.value : [risk("unreadable", found.reason, fix)];
}
