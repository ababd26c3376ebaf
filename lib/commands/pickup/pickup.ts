/** Finding the handoff that a new session should go on from. */

import { basename, resolve } from "node:path";
import { findTranscript } from "../../model/session/transcripts.ts";
import { readConfig } from "../../git/config.ts";
import { listRemotes } from "../../git/remote/remotes.ts";
import { readMark } from "../../model/session/marks.ts";
import { memoize } from "../../base/concurrency.ts";
import { UsageError } from "../../base/errors.ts";
import { modifiedAt, unlessAbsent } from "../../base/files/read.ts";
import { type Places, repositoryHandoffs } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { slugify } from "../../base/text/format.ts";
import { readStart } from "../../model/transcript/summary.ts";
import { identifyRepository } from "../../model/worktree/repository.ts";
import { findLocation, type WorktreeLocation } from "../../model/worktree/location.ts";
import { choose, type HandoffChoice, rank } from "../../model/handoff/choose.ts";
import { listNotes } from "../../model/handoff/mailbox.ts";
import {
  type Handoff,
  type HandoffKind,
  handoffOrigin,
  type Listing,
} from "../../model/handoff/model.ts";
import { readHandoff } from "../../model/handoff/read.ts";
import { listRecords } from "../../model/handoff/records.ts";
import { listShutdownHandoffs } from "../../model/handoff/shutdown_handoffs.ts";
import { compare, type Comparison, notice, type PickupFinding } from "./compare.ts";

/** A handoff as a list shows it. */
export interface Candidate {
  path: string;
  kind: HandoffKind;
  title: string;
  branch: string | null;
  worktree: string | null;
  sessionId: string | null;
  writtenAt: string;
}

export interface Pickup {
  status: Comparison["status"] | "ambiguous" | "none";
  /** Null unless exactly one handoff was chosen. */
  path: string | null;
  findings: PickupFinding[];
  /** The one that was chosen, those to choose from, or for `none` those of other branches. */
  candidates: Candidate[];
  text: string | null;
}

/** Picks the handoff for `cwd`, or the one that a path or a slug names, and checks it. */
export async function pickUp(places: Places, cwd: string, wanted?: string): Promise<Pickup> {
  const here = await findLocation(cwd);
  const named = wanted === undefined ? undefined : readNamed(resolve(cwd, wanted), wanted);
  const { handoffs, unreadable } = named
    ? { handoffs: [named], unreadable: [] }
    : await listAll(places, here, wanted !== undefined);
  const markOf = memoize((id: string | undefined) =>
    id === undefined ? undefined : readMark(places, id)
  );
  const pool = named || wanted === undefined ? handoffs : withName(handoffs, wanted);
  const { chosen, passedOver } = wanted === undefined
    ? chooseHere(places, pool, handoffOrigin(here), (one) => markOf(one.sessionId)?.role)
    : chooseNamed(places, pool, (one) => markOf(one.sessionId)?.role);
  const findings = unreadable.map(({ reason }) => notice(reason));

  const [only] = chosen;
  // A newer file that cannot be read may be the right handoff.
  const doubted = wanted === undefined &&
    unreadable.some(({ path }) => (modifiedAt(path) ?? 0) >= (only?.writtenAt ?? 0));
  if (!only || chosen.length > 1 || doubted) {
    const status = only || doubted ? "ambiguous" : "none";
    const candidates = (only ? chosen : rank(handoffs, handoffOrigin(here))).map(toCandidate);
    return { status, path: null, findings, candidates, text: null };
  }
  const mark = markOf(only.sessionId);
  if (mark && mark.role !== "canonical") {
    const instead = mark.canonical ? `: the work goes on in ${mark.canonical}` : "";
    findings.push(notice(`Its session was set aside with steward health mark${instead}`));
  }
  if (only.branch !== undefined && only.branch !== here.branch) {
    findings.push(
      notice(
        `It was written on ${only.branch}, and this checkout is on ${here.branch ?? "no branch"}`,
      ),
    );
  }
  findings.push(...passedOver.slice(0, 3).map(({ path }) => notice(`Passed over: ${path}`)));
  const comparison = await compare(only, here, places.home);
  return {
    status: comparison.status,
    path: only.path,
    findings: [...comparison.findings, ...findings],
    candidates: [toCandidate(only)],
    text: only.text,
  };
}

function readNamed(path: string, wanted: string): Handoff | undefined {
  if (unlessAbsent(() => Deno.statSync(path))?.isFile) return readHandoff(path);
  if (!/[\\/].*\.md$/i.test(wanted)) return undefined;
  throw new UsageError(
    `Cannot pick up "${wanted}": there is no such file`,
    "Run steward pickup for the list.",
  );
}

/** The mailbox's unread notes count if one may be named, or if nothing else is for this checkout. */
async function listAll(places: Places, here: WorktreeLocation, isNamed: boolean): Promise<Listing> {
  const { checkout, primary } = here;
  const remotes = checkout ? listRemotes(await readConfig(checkout.root)) : [];
  const listings: Listing[] = checkout
    ? [
      listRecords(repositoryHandoffs(primary)),
      listShutdownHandoffs(places, identifyRepository(checkout, remotes)),
    ]
    // The stubs of sessions that had no repository.
    : [listRecords(places.handoffs)];
  const { chosen } = choose(listings.flatMap(({ handoffs }) => handoffs), handoffOrigin(here));
  if (isNamed || chosen.every(({ kind }) => kind === "stub")) {
    listings.push(await listNotes(places, here));
  }
  return {
    handoffs: listings.flatMap(({ handoffs }) => handoffs),
    unreadable: listings.flatMap(({ unreadable }) => unreadable),
  };
}

/** The handoffs that go by a name, from the first of these ways that finds any. */
function withName(handoffs: readonly Handoff[], wanted: string): Handoff[] {
  const whole = (text = ""): string => slugify(text, Infinity);
  const slug = whole(wanted.replace(/\.md$/i, ""));
  const ways: ((handoff: Handoff, file: string) => boolean)[] = [
    (_, file) => file.split("_").some((part) => slugify(part) === slugify(slug)),
    ({ title, worktree, branch }) => [title, worktree, branch].map(whole).includes(slug),
    (_, file) => whole(file).includes(slug),
    ({ title }) => whole(title).includes(slug),
  ];
  return ways.values()
    .map((fits) => handoffs.filter((one) => slug !== "" && fits(one, basename(one.path, ".md"))))
    .find((found) => found.length > 0) ?? [];
}

type RoleOf = Parameters<typeof choose<Handoff>>[2];

/** Another tool's record does not say when its session began, but its transcript may. */
function chooseHere(
  places: Places,
  pool: readonly Handoff[],
  here: Pick<Handoff, "branch" | "worktree">,
  roleOf: RoleOf,
): HandoffChoice<Handoff> {
  const { chosen, passedOver } = choose(pool, here);
  const rivals = [...chosen, ...passedOver].map((one) => {
    if (one.startedAt !== undefined || !one.sessionId || passedOver.length === 0) return one;
    const transcript = findTranscript(places, one.sessionId);
    const start = probeSync(() => transcript && readStart(transcript));
    return { ...one, startedAt: start.ok ? start.value : undefined };
  });
  return choose(rivals, here, roleOf);
}

/** Of those that a name matches, one supersedes another only if all come from one place. */
function chooseNamed(
  places: Places,
  pool: readonly Handoff[],
  roleOf: RoleOf,
): HandoffChoice<Handoff> {
  const [first] = pool;
  const choice = first && chooseHere(places, pool, first, roleOf);
  return choice && choice.chosen.length + choice.passedOver.length === pool.length
    ? choice
    : { chosen: [...pool], passedOver: [] };
}

function toCandidate(handoff: Handoff): Candidate {
  const { path, kind, title, branch = null, worktree = null, sessionId = null } = handoff;
  return {
    path,
    kind,
    title,
    branch,
    worktree,
    sessionId,
    writtenAt: new Date(handoff.writtenAt).toISOString(),
  };
}
