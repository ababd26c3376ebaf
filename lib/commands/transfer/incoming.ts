/** Deciding what becomes of a parcel that is in the store. Read-only. */

import { StewardError } from "../../base/errors.ts";
import { randomToken } from "../../base/files/hash.ts";
import { abbreviateHome } from "../../base/files/paths.ts";
import { type Places, repositoryHandoffs } from "../../base/places.ts";
import { listSome } from "../../base/text/format.ts";
import type { Checkout, RepositoryPaths } from "../../git/checkout.ts";
import { operationUnderWay } from "../../git/operation.ts";
import { readGit } from "../../git/read.ts";
import { describeClient, readClients } from "../../model/session/live.ts";
import { isInCheckout } from "../../model/worktree/find_checkout.ts";
import { blobsAt } from "../../store/losses/holders.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";
import { readTransfer, type Transfer } from "../../store/transfers/records.ts";
import { grantsForClone } from "../park/clone.ts";
import { worktreesFolder } from "../recover/worktree.ts";
import { compareConversations, grantsForConversation } from "./conversation.ts";
import { chooseClone, findOwnCheckout, findWorktreePath } from "./destination.ts";
import { readParcel } from "./objects.ts";
import type { ParcelContents, ParcelLabel } from "./parcel.ts";
import {
  type CheckoutWork,
  describeVersion,
  digestWork,
  hashFiles,
  readKnownFiles,
  surveyWork,
} from "./work.ts";

/** It must survive JSON. */
export interface Placement extends RepositoryPaths {
  label: ParcelLabel;
  /** `none` is for a parcel that has nothing new. */
  action: "create" | "beside" | "update" | "none";
  root: string;
  /** Whether the repository has to be cloned first. */
  isMissing: boolean;
  /** The parcel's own, unless it goes beside them. */
  workId: string;
  sessionId: string;
  /** What carrying it out may write, besides the store. */
  grants: string[];
}

/** Something that only the user can decide. Without a yes, `message` is the error. */
export interface TransferQuestion {
  about: "clone" | "beside";
  message: string;
  question: string;
}

export interface IncomingOptions {
  repo?: string;
  /** Returns only if the answer is yes. */
  agree(question: TransferQuestion): Promise<void>;
}

export async function planIncoming(
  places: Places,
  label: ParcelLabel,
  options: IncomingOptions,
): Promise<Placement> {
  await requireBranchName(places, label);
  const contents = await readParcel(places, label);
  const placement = await choosePlace(places, label, contents, options);
  const { action, root, primary, isMissing } = placement;
  if (action === "none") return placement;
  await requireNotRunning(places, placement, contents);
  const grants = [
    ...action === "update" ? [root] : [...grantsForClone(root), worktreesFolder(placement)],
    ...isMissing ? grantsForClone(primary) : [],
    ...contents.handoffs.length > 0 ? [repositoryHandoffs(primary)] : [],
    ...grantsForConversation(places, label, contents, placement),
  ];
  return { ...placement, grants };
}

async function choosePlace(
  places: Places,
  label: ParcelLabel,
  contents: ParcelContents,
  { repo, agree }: IncomingOptions,
): Promise<Placement> {
  const transfer = readTransfer(places, label.workId);
  const checkout = transfer && await findOwnCheckout(transfer, label);
  const { primary, commonDir, isMissing } = checkout
    ? { ...checkout, isMissing: false }
    : await chooseClone(places, label, repo);
  const repository = { primary, commonDir, isMissing };
  const { usual, free } = findWorktreePath(places, repository, label.name);
  const { verdict, differences, hasSession } = await judge(places, label, contents, checkout);
  const home = (path: string): string => abbreviateHome(path, places.home);
  if (isMissing) {
    const [[, url] = []] = label.project.remotes;
    await agree({
      about: "clone",
      message: `there is no clone of ${url ?? label.projectPath}`,
      question: `${url ? "Clone it" : "Make one from the commits that came"} at ${home(primary)}?`,
    });
  }

  const own = {
    label,
    ...repository,
    workId: label.workId,
    sessionId: label.sessionId,
    grants: [],
  };
  const isTaken = !transfer && free !== usual;
  if (verdict !== "conflict" && !isTaken) {
    return checkout
      ? { ...own, action: verdict === "behind" ? "none" : "update", root: checkout.root }
      : { ...own, action: "create", root: free };
  }
  const root = findWorktreePath(places, repository, `${label.name}-incoming`).free;
  await agree({
    about: "beside",
    message: verdict === "conflict"
      ? ["both sides have changed", ...differences].join("\n  ")
      : `other work is at ${home(usual)}`,
    question: `Put the incoming one beside it, at ${home(root)}?`,
  });
  return {
    ...own,
    action: "beside",
    root,
    workId: hasSession || checkout ? randomToken(16) : label.workId,
    sessionId: hasSession ? newSessionId(label.sessionId) : label.sessionId,
  };
}

/** A random id of the same form and length. */
function newSessionId(like: string): string {
  const id = crypto.randomUUID();
  return id.length === like.length ? id : like.replace(/\w/g, () => randomToken(1));
}

async function requireBranchName({ home }: Places, label: ParcelLabel): Promise<void> {
  if (label.branch === undefined) return;
  const names = [`refs/heads/${label.branch}`];
  if ((await readGit(home, "check-ref-format", { names, accept: [1] })).code === 0) return;
  throw new StewardError(`git allows no branch "${label.branch}"`);
}

/** Throws if a client may be running the session, or at work in its worktree. */
export async function requireNotRunning(
  places: Places,
  { root, sessionId, action }: Placement,
  { session }: ParcelContents,
): Promise<void> {
  const isWritten = (id: string): boolean =>
    id === sessionId || (action !== "beside" && session.some(({ path }) => path.includes(id)));
  const client = (await readClients(places)).find(({ sessionId, cwd }) =>
    (sessionId && isWritten(sessionId)) || (cwd && isInCheckout(root, cwd))
  );
  if (!client) return;
  const state = client.doubt ? `may be running (${client.doubt})` : "is running";
  throw new StewardError(`a session ${state} in it, in ${describeClient(client)}`, {
    fix: "Nothing was changed. Quit that session, and run this again.",
  });
}

/** A checkout as it is now, with every file's blob. */
export interface PresentWork extends CheckoutWork {
  /** The files that the sender has not seen. They are not among `files`. */
  withheld: Set<string>;
  surveyedAt: number;
}

interface Judgement {
  /** What the parcel is, against what is here. */
  verdict: "ahead" | "behind" | "conflict";
  differences: string[];
  hasSession: boolean;
  present?: PresentWork;
}

/** Compares both sides with the last parcel that both know. */
export async function judge(
  places: Places,
  label: ParcelLabel,
  contents: ParcelContents,
  checkout: Checkout | undefined,
): Promise<Judgement> {
  const said = await compareConversations(places, label, contents);
  const transfer = readTransfer(places, label.workId);
  const work = transfer && checkout &&
    await compareWork(places, label, contents, transfer, checkout);
  const here = said?.here || work?.here;
  const there = said?.there || !work || work.there;
  const sides = said?.here && said.there ? "on both sides" : said?.here ? "here" : "there";
  const change = said?.isReverted
    ? "went back to an earlier prompt, and so can only arrive as a new session"
    : `has more ${sides}`;
  return {
    verdict: !here ? "ahead" : there ? "conflict" : "behind",
    differences: [
      ...work?.differences ?? [],
      ...said?.here || said?.there ? [`the conversation ${change}`] : [],
    ],
    hasSession: said !== undefined,
    present: work?.present,
  };
}

async function compareWork(
  places: Places,
  label: ParcelLabel,
  contents: ParcelContents,
  transfer: Transfer,
  checkout: Checkout,
): Promise<{ here: boolean; there: boolean; differences: string[]; present: PresentWork }> {
  const known = new Set([...label.follows, label.id]);
  const common = transfer.points.findLast(({ parcelId }) => known.has(parcelId));
  const withheld = new Set(common?.withheld);
  const surveyedAt = Date.now();
  const all = await surveyWork(places, checkout, readKnownFiles(places, label.workId));
  const isShared = ({ path }: SnapshotFile): boolean => !withheld.has(path);
  const present = { ...all, files: all.files.filter(isShared), withheld, surveyedAt };
  hashFiles(present, label.project.format);

  const { head, removals } = present.survey;
  const digest = await digestWork(head, { files: present.files, removals });
  const incoming = contents.files.filter(isShared);
  const isSame = digest === await digestWork(label.head, { ...contents, files: incoming });
  const isKnown = transfer.follows.includes(label.id);
  const isLatest = common !== undefined && common === transfer.points.at(-1);
  const isUnchanged = (!isKnown || isLatest) &&
    (transfer.pending ? await isHalfReceived(present, transfer.pending) : digest === common?.local);
  const operation = await operationUnderWay(checkout.gitDir);

  const [ours, theirs] = [
    describeVersions(present.files, removals),
    describeVersions(incoming, contents.removals),
  ];
  const paths = new Set(
    Array.from(ours.symmetricDifference(theirs), (one) => one.split("\0")[0] ?? ""),
  );
  return {
    here: operation !== undefined || !(isSame || isUnchanged),
    there: !isSame && !isKnown && label.digest !== common?.carried,
    differences: [
      ...operation ? [`a ${operation} is under way here`] : [],
      ...head === label.head ? [] : [
        `the commit is ${head?.slice(0, 8) ?? "none"} here, and ${label.head.slice(0, 8)} there`,
      ],
      ...paths.size > 0 ? [`these files differ: ${listSome([...paths].sort(), 10)}`] : [],
    ],
    present,
  };
}

function describeVersions(
  files: readonly SnapshotFile[],
  removals: ParcelContents["removals"],
): Set<string> {
  return new Set([
    ...files.map((file) => `${file.path}\0${describeVersion(file)}`),
    ...removals.map(({ path }) => path),
  ]);
}

/** Whether a checkout has nothing but what a receive that was killed has found or put there. */
async function isHalfReceived(
  { survey: { head, checkout }, files }: CheckoutWork,
  { heads, blobs }: NonNullable<Transfer["pending"]>,
): Promise<boolean> {
  const known = new Set<string | undefined>(blobs);
  const others = files.filter(({ blob }) => !known.has(blob)).map(({ path }) => path);
  for (const commit of heads) {
    for (const blob of (await blobsAt(checkout.root, commit, others)).values()) known.add(blob);
  }
  return heads.includes(head ?? "") && files.every(({ blob }) => known.has(blob));
}
