/**
 * Carrying out a placement. The parcel stays in the store and the sender keeps its copy, so a run
 * that was killed is finished by running it again.
 */

import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { codeSpan, harmless } from "../../base/text/escape.ts";
import { cut } from "../../base/text/format.ts";
import type { Checkout } from "../../git/checkout.ts";
import { currentBranch } from "../../git/refs.ts";
import { writeArrival } from "../../model/worktree/arrivals.ts";
import { shortId } from "../../model/session/names.ts";
import { requireCheckout } from "../../model/worktree/find_checkout.ts";
import { worktreeName } from "../../model/worktree/name.ts";
import { stampOf } from "../../store/checkouts/whereabouts.ts";
import { inStore } from "../../store/objects/read.ts";
import { addNotice, takeNotices } from "../../store/prompts/notices.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";
import type { Skipped } from "../../store/snapshots/records.ts";
import {
  emptyRecord,
  readTransfer,
  type Transfer,
  withTransferLock,
  writeTransfer,
} from "../../store/transfers/records.ts";
import { buildInTransit, cloneProject } from "../park/clone.ts";
import { remakeCheckout, restage } from "../recover/worktree.ts";
import { writeFiles } from "../recover/write_files.ts";
import { bringCommits, claimBranch } from "./commits.ts";
import { writeConversation } from "./conversation.ts";
import { writeHandoffs } from "./handoffs.ts";
import { judge, type Placement, type PresentWork, requireNotRunning } from "./incoming.ts";
import { copyOf, readParcel } from "./objects.ts";
import { withPoint } from "./packing.ts";
import type { ParcelContents } from "./parcel.ts";
import { findUnfitPaths } from "./paths.ts";
import type { Received } from "./report.ts";
import { savePresent, saveUpdated, updateCheckout } from "./update.ts";
import { digestWork, hashFiles, surveyWork, writeKnownFiles } from "./work.ts";

export async function unpackParcel(places: Places, placement: Placement): Promise<Received> {
  const { label, action, root, sessionId } = placement;
  const done = action === "none"
    ? { skipped: [] }
    : await withTransferLock(places, label.workId, () => unpack(places, placement));
  const checkout = requireCheckout(root, "it has no worktree");
  return {
    sessionId,
    name: checkout.linked ? worktreeName(root) : shortId(sessionId),
    cwd: root,
    branch: await currentBranch(checkout) ?? null,
    action,
    snapshotId: null,
    ...done,
  };
}

async function unpack(
  places: Places,
  placement: Placement,
): Promise<{ skipped: Skipped[]; snapshotId: string | null }> {
  const { label, action, root, primary, workId, sessionId } = placement;
  const all = await readParcel(places, label);
  if (placement.isMissing) {
    await buildInTransit(primary, (folder) => cloneProject({ ...label.project, id: "" }, folder));
  }
  await bringCommits(places, placement, all);
  const present = await checkAgain(places, placement, all);

  const unfit = findUnfitPaths(all.files.map(({ path }) => path));
  const guarded = new Set([
    ...present?.withheld ?? [],
    ...present?.skipped.map(({ path }) => path) ?? [],
  ]);
  const notTaken = [
    ...unfit,
    ...all.files.filter(({ path }) => guarded.has(path))
      .map(({ path }) => ({ path, reason: "the one here was never sent, and so it stays" })),
  ];
  const refused = new Set(notTaken.map(({ path }) => path));
  const contents = { ...all, files: all.files.filter(({ path }) => !refused.has(path)) };
  const snapshot = present && await savePresent(places, present, contents);

  const before = readTransfer(places, workId) ?? { ...emptyRecord(root), workId };
  const pending = {
    heads: [label.head, present?.survey.head ?? label.head, ...before.pending?.heads ?? []],
    blobs: [...contents.files, ...present?.files ?? []].flatMap(({ blob }) => blob ?? []),
  };
  writeTransfer(places, { ...before, root, pending });
  const branch = await chooseBranch(placement, before, present);
  const store = inStore(places, copyOf(label));
  const staying = new Set([...guarded, ...contents.leftOut]);
  if (present) {
    await updateCheckout(places, present, { store, contents, head: label.head, branch, staying });
  }
  const failed = present ? [] : await makeCheckout(places, placement, contents, branch);

  const checkout = requireCheckout(root, "it has no worktree");
  const { cwd: formerCwd, worktree: formerWorktree } = label.transcript;
  writeArrival(places, sessionId, { root, formerCwd, formerWorktree });
  tellModel(places, placement);
  const others = await writeConversation(places, label, contents, placement);
  await writeHandoffs(places, checkout, contents.handoffs);

  const isAlias = branch !== undefined && label.branch !== undefined && action !== "beside";
  const after: Transfer = {
    ...before,
    ...{ root, gitDir: checkout.gitDir, gitDirStamp: stampOf(checkout.gitDir) },
    branch: isAlias ? { here: branch, there: label.branch ?? branch } : undefined,
    sentTo: undefined,
    pending: undefined,
  };
  await recordArrival(places, placement, checkout, after, { all, failed, guarded });
  // The work is here, so a failure to note that is no failure of the receive.
  if (snapshot) await probe(() => saveUpdated(places, snapshot));
  const kept = others.map((path) => ({ path, reason: "another one of that name is here" }));
  return { skipped: [...notTaken, ...failed, ...kept], snapshotId: snapshot?.id ?? null };
}

/** Gives the files that could not be written. */
function makeCheckout(
  places: Places,
  placement: Placement,
  contents: ParcelContents,
  branch: string | undefined,
): Promise<Skipped[]> {
  const { id, head } = placement.label;
  const copy = copyOf(placement.label);
  const store = inStore(places, copy);
  const files = contents.files.filter(({ status }) => status !== "staged");
  const job = {
    snapshot: { id, head, copy, checkout: placement },
    // The commits have been checked and added already.
    contents: { packs: [], removals: contents.removals },
    remake: { branch, isNewBranch: false },
    toRestore: files.map(({ path }) => path),
  };
  return remakeCheckout(places, job, async (folder) => {
    const writes = files.map((file) => ({ file, replaces: undefined }));
    const { restored, failed } = await writeFiles(folder, store, writes);
    await restage(folder, store, contents, restored);
    return failed;
  });
}

/** It hears this at its next prompt, in place of any notice that it has yet to hear. */
function tellModel(places: Places, { label, root, sessionId }: Placement): void {
  const quote = (path: string): string => codeSpan(harmless(cut(path, 500)));
  const { cwd } = label.transcript;
  const former = cwd && cwd !== root ? `, and no longer ${quote(cwd)}` : "";
  takeNotices(places, sessionId);
  addNotice(
    places,
    sessionId,
    `This session has come from another machine. Its folder is now ${quote(root)}${former}. ` +
      "Its commits, index and files came with it. Dependencies, build output and running " +
      "processes did not. Read a file again before you edit it.",
  );
}

/** Time has passed since the plan. Gives the checkout that is to be updated, if one is. */
async function checkAgain(
  places: Places,
  placement: Placement,
  contents: ParcelContents,
): Promise<PresentWork | undefined> {
  const { label, action, root } = placement;
  await requireNotRunning(places, placement, contents);
  if (action === "beside") return undefined;
  const checkout = action === "update" ? requireCheckout(root, "it has no worktree") : undefined;
  const { verdict, present } = await judge(places, label, contents, checkout);
  if (verdict === "ahead") return present;
  throw new StewardError("the work here has changed meanwhile", {
    fix: "Nothing was overwritten. Run this again.",
  });
}

async function chooseBranch(
  placement: Placement,
  { branch: alias }: Transfer,
  present: PresentWork | undefined,
): Promise<string | undefined> {
  const { branch } = placement.label;
  const wanted = branch === alias?.there ? alias?.here : branch;
  if (wanted === undefined || wanted === present?.survey.branch) return wanted;
  return await claimBranch(placement, wanted);
}

/** Notes what the checkout is like now, by which the next parcel tells whether it has changed. */
async function recordArrival(
  places: Places,
  { label, workId, sessionId }: Placement,
  checkout: Checkout,
  transfer: Transfer,
  { all, failed, guarded }: { all: ParcelContents; failed: Skipped[]; guarded: Set<string> },
): Promise<void> {
  const unwritten = new Set([...guarded, ...failed.map(({ path }) => path)]);
  const written = new Map(
    all.files.filter(({ path, status }) => status !== "staged" && !unwritten.has(path))
      .map((file) => [file.path, file]),
  );
  const work = await surveyWork(places, checkout, []);
  const known: SnapshotFile[] = [];
  for (const file of work.files) {
    const source = written.get(file.path);
    if (file.blob || source?.kind !== file.kind || source.size !== file.size) continue;
    file.blob = source.blob;
    known.push(file);
  }
  const files = work.files.filter(({ path }) => !guarded.has(path));
  hashFiles({ ...work, files }, label.project.format);
  const here = new Set(work.files.map(({ path }) => path));
  const absent = all.files.map(({ path }) => path).filter((path) => !here.has(path));
  const point = {
    parcelId: label.id,
    carried: label.digest,
    local: await digestWork(work.survey.head, { files, removals: work.survey.removals }),
    withheld: [...guarded],
  };
  writeTransfer(places, {
    ...withPoint(transfer, { ...label, sessionId }, point),
    leftOut: [...new Set([...all.leftOut, ...absent])],
  });
  if (workId === label.workId) writeKnownFiles(places, workId, known);
}
