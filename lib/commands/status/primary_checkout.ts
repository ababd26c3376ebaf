/** The unsaved work in a primary checkout, which the sweep passes over since nothing removes it. */

import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { isGitDirectory } from "../../git/checkout.ts";
import { counted, type Risk, risk } from "../../safety/risk.ts";
import { readUnsaved } from "../../safety/unsaved.ts";

/** What a primary checkout holds. */
export interface PrimaryWork {
  /** Uncommitted files, and commits that no remote had when it was last fetched. */
  risks: Risk[];
  head?: string;
  dirty?: string[];
}

export async function readPrimaryWork(places: Places, primary: string): Promise<PrimaryWork> {
  const fix = shellCommand("git", "-C", primary, "status");
  if (isGitDirectory(primary)) return { risks: [] };
  const found = await probe(async () => {
    const checkout = { root: primary, primary, linked: false };
    const { head, branch, uncommitted, unpushed } = await readUnsaved(places, checkout);
    const risks = [
      ...counted("dirty", "modified, staged or untracked", fix, uncommitted),
      ...counted(
        "unpushed",
        `on ${branch ?? "HEAD"}, and on no remote`,
        fix,
        unpushed.map(({ id, subject }) => `${id.slice(0, 8)} ${subject}`),
      ),
    ];
    return { risks, head, dirty: uncommitted };
  });
  return found.ok ? found.value : { risks: [risk("unreadable", found.reason, fix)] };
}
