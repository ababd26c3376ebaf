/** Finding out what would be sent of a session. Read-only. */

import { StewardError } from "../../base/errors.ts";
import { randomToken } from "../../base/files/hash.ts";
import { isWithin, pathKey, realPathOrSame } from "../../base/files/paths.ts";
import { join } from "../../base/files/quick_path.ts";
import type { Places } from "../../base/places.ts";
import { plural } from "../../base/text/format.ts";
import type { Checkout } from "../../git/checkout.ts";
import { operationUnderWay } from "../../git/operation.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { ambiguousName, sessionName, shortId } from "../../model/session/names.ts";
import { repositoryOf, type Session, worktreeOf } from "../../model/session/session.ts";
import { isSessionFile } from "../../model/worktree/conventions.ts";
import { requireCheckout } from "../../model/worktree/find_checkout.ts";
import { worktreeName } from "../../model/worktree/name.ts";
import { stampOf } from "../../store/checkouts/whereabouts.ts";
import { totalSize } from "../../store/files/manifest.ts";
import {
  type CommitGraph,
  estimatePack,
  planPacks,
  readGraph,
} from "../../store/objects/history.ts";
import type { Skipped } from "../../store/snapshots/records.ts";
import { branchOf } from "../../store/snapshots/refs.ts";
import { listSessionFiles } from "../../store/transcripts/session_files.ts";
import { emptyRecord, listTransfers, type Transfer } from "../../store/transfers/records.ts";
import { candidatesFor, listResumable } from "../resume/choose.ts";
import { type ParcelSummary, requireWithinLimits } from "./parcel.ts";
import { findSecretFiles } from "./secrets.ts";
import { type CheckoutWork, readKnownFiles, surveyWork } from "./work.ts";

export interface Outgoing {
  transfer: Transfer;
  transcript: TranscriptFile;
  /** Less the files that stay here, which are among its `skipped`. */
  work: CheckoutWork;
  head: string;
  /** The commits of HEAD that no remote has. */
  graph: CommitGraph;
  summary: ParcelSummary;
  /** What the user should know besides, each as a sentence. */
  notes: string[];
}

export interface OutgoingOptions {
  /** Whether the likely secrets go too. */
  secrets: boolean;
  /** The file that the parcel goes into, which may be in the worktree. */
  file?: string;
}

/** Past this many, a list names folders. */
const MOST_NAMED = 20;

export async function planOutgoing(
  places: Places,
  name: string,
  options: OutgoingOptions,
): Promise<Outgoing> {
  const session = await chooseSession(places, name);
  const [transcript] = session.transcripts;
  if (!transcript) throw new StewardError("it has no conversation yet");
  const checkout = await requireSendable(places, session);
  const { root } = checkout;
  const transfer = findTransfer(places, checkout, transcript.sessionId);
  const all = await surveyWork(places, checkout, readKnownFiles(places, transfer.workId));
  const { head, branch, repositories, rebuildable, refs } = all.survey;
  if (!head) throw new StewardError("its branch has no commit yet", { fix: "Commit first." });

  const graph = await readGraph(root, [head], ["--not", "--remotes"]);
  const conversation = listSessionFiles(places, transcript).files
    .map(({ path }) => Deno.statSync(path));
  const otherBytes = totalSize(conversation) + await estimatePack(root, planPacks(graph, []));
  requireWithinLimits({ size: totalSize(all.files) + otherBytes, files: all.files.length });

  const secrets = await findSecretFiles(root, all.files, { isThorough: !options.secrets });
  const held = new Map<string, string>();
  for (const path of options.secrets ? [] : secrets.paths) held.set(path, "a likely secret");
  for (const { path } of all.files) {
    if (join(root, path) === options.file) held.set(path, "the file that is being written");
  }
  const files = all.files.filter(({ path }) => !held.has(path));
  const skipped = [...all.skipped, ...Array.from(held, ([path, reason]) => ({ path, reason }))];
  const ignored = files.filter(({ status }) => status === "ignored").map(({ path }) => path);
  const stashes = refs.filter((ref) => ref.kind === "stash" && branchOf(ref) === branch);
  const ownName = checkout.linked ? worktreeName(root) : branch ?? shortId(transcript.sessionId);
  return {
    ...{ transfer, transcript, head, graph },
    work: { ...all, files, skipped },
    summary: {
      sessionId: transcript.sessionId,
      name: ownName,
      files: new Set(files.map(({ path }) => path)).size,
      commits: graph.size,
      size: totalSize(files) + otherBytes,
      ignored: ignored.length > MOST_NAMED ? [...new Set(ignored.map(topOf))] : ignored,
      secrets: options.secrets ? [...secrets.paths].sort() : [],
      skipped: [
        ...skipped,
        ...because("a repository of its own", repositories.filter((one) => !isSessionFile(one))),
        ...because("a stash", stashes.map(({ name }) => name)),
        ...because("dependencies or build output", rebuildable.slice(0, MOST_NAMED)),
      ],
    },
    notes: [
      ...secrets.unsearched > 0
        ? [`Not searched for secrets: the ${plural(secrets.unsearched, "largest file")}.`]
        : [],
      ...options.secrets ? [] : ["The conversation and the commits go whole, whatever they hold."],
      ...session.client ? ["It is still running here. What it does from now on does not go."] : [],
    ],
  };
}

function topOf(path: string): string {
  return path.replace(/\/.*/s, "/");
}

function because(reason: string, paths: readonly string[]): Skipped[] {
  return paths.map((path) => ({ path, reason }));
}

async function chooseSession(places: Places, name: string): Promise<Session> {
  const candidates = await candidatesFor(places, await listResumable(places, Deno.cwd()), name);
  const [session, ...others] = candidates;
  if (!session) throw new StewardError("it has no conversation yet");
  if (others.length > 0) throw ambiguousName(name, candidates);
  return session;
}

async function requireSendable(places: Places, session: Session): Promise<Checkout> {
  if (!session.site.ok) throw new StewardError(session.site.reason);
  const worktree = worktreeOf(session);
  if (worktree?.state === "gone") {
    throw new StewardError("its worktree is gone or parked", {
      fix: `Bring it back first: steward resume ${sessionName(session)}`,
    });
  }
  const root = worktree?.root ?? repositoryOf(session)?.primary;
  if (root === undefined) throw new StewardError("it does not work in a git repository");
  const checkout = requireCheckout(root, "it has no checkout");
  if (isWithin(root, realPathOrSame(places.home))) {
    throw new StewardError("its checkout is your home folder, which has your keys and logins");
  }
  const operation = await operationUnderWay(checkout.gitDir);
  if (!operation) return checkout;
  throw new StewardError(`a ${operation} is under way, which cannot be moved`, {
    fix: `Finish or abort the ${operation} first.`,
  });
}

/** The record of this very checkout: not of one that had its path before. */
function findTransfer(places: Places, { root, gitDir }: Checkout, sessionId: string): Transfer {
  const gitDirStamp = stampOf(gitDir);
  const known = listTransfers(places).find((one) =>
    (gitDirStamp !== undefined && one.gitDirStamp === gitDirStamp) ||
    (pathKey(one.root) === pathKey(root) && one.sessionIds.includes(sessionId))
  );
  const transfer = known ?? { ...emptyRecord(root), workId: randomToken(16) };
  return { ...transfer, root, gitDir, gitDirStamp, pending: undefined };
}
