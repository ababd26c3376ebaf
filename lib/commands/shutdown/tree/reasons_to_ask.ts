/** Why a checkout's work should not simply be committed and pushed. It only reads. */

import { posix } from "node:path";
import { agentNamed } from "../../../adapters/agents/list.ts";
import { FORGE } from "../../../adapters/forges/forge.ts";
import { setting } from "../../../git/config.ts";
import { resolveCommit } from "../../../git/refs.ts";
import { whyThirdParty } from "../../../git/remote/ownership.ts";
import { addressOf, type PushDestination, upstreamOf } from "../../../git/remote/upstream.ts";
import type { LiveSession } from "../../../interfaces/client.ts";
import { describeState } from "../../../interfaces/forge.ts";
import { readTranscriptsAndClients } from "../../../model/session/activity.ts";
import { findWorkers, readPresence } from "../../../model/session/presence.ts";
import { HOUR } from "../../../base/clock.ts";
import { messageOf } from "../../../base/errors.ts";
import { listSome } from "../../../base/text/format.ts";
import { isInCheckout } from "../../../model/worktree/find_checkout.ts";
import type { ConfiguredCheckout } from "../../../model/worktree/repository.ts";
import type { Shutdown } from "../phase.ts";
import type { QuestionName } from "../questions.ts";
import { MAX_NEW_FILES } from "./hazards.ts";
import { ownDataFinder } from "./own_data.ts";
import { isMissing, isNew } from "./selection.ts";
import { screenCommits } from "./unpushed_commits.ts";
import type { UnpushedWork } from "./unpushed_work.ts";

export interface ReasonToAsk {
  /** A sentence with no full stop. */
  why: string;
  /** What an answer would hold for. */
  about: string[];
  /** Set if no answer can allow it. */
  isFinal?: boolean;
}

/** Even where another branch is the default, one of these names is what gets released. */
const MAIN_BRANCHES = ["main", "master", "trunk"];

/** From this many missing files on, it asks if they are most of the checkout. */
const SEVERAL_MISSING = 10;
/** From this many on, it asks however large the checkout is. */
const MANY_MISSING = 500;

export type ReasonsToAsk = { [Name in Exclude<QuestionName, "tasks">]?: ReasonToAsk };

export async function findReasonsToAsk(
  shutdown: Shutdown,
  git: ConfiguredCheckout,
  work: UnpushedWork,
): Promise<ReasonsToAsk> {
  const pending = work.selection.included.filter(isNew);
  const [onDefault, onShared, onMerged, onRisky] = await Promise.all([
    checkBranch(shutdown, work),
    checkOtherSessions(shutdown),
    checkPullRequest(shutdown, git, work),
    checkCommits(shutdown, git, work, pending.map(({ path }) => path)),
  ]);
  const onMissing = checkMissingFiles(git, work);
  const onThirdParty = checkOwner(shutdown, git, work);
  return { onDefault, onShared, onMissing, onMerged, onRisky, onThirdParty };
}

function plainReason(why: string): ReasonToAsk {
  return { why, about: [why] };
}

async function checkBranch(
  { lookups }: Shutdown,
  work: UnpushedWork,
): Promise<ReasonToAsk | undefined> {
  if (work.branch === undefined) return plainReason("HEAD is detached");
  const branch = work.destination?.branch ?? work.branch;
  const names = await lookups.defaultBranches(work.destination?.name);
  if (names.length > 0 && !names.includes(branch)) {
    if (!MAIN_BRANCHES.includes(branch)) return undefined;
    return {
      why: `${branch} is a main branch, though ${names[0]} is the default`,
      about: [branch],
    };
  }
  const why = names.length > 0
    ? `${branch} is the default branch`
    : `${branch} may be the default branch: git knows of no other`;
  return { why, about: [branch] };
}

/** A removal or a checkout that was interrupted looks to git like a deletion. */
function checkMissingFiles(
  { checkout: { root } }: ConfiguredCheckout,
  { selection: { included, tracked } }: UnpushedWork,
): ReasonToAsk | undefined {
  const byName = Map.groupBy(included.filter(isNew), ({ path }) => posix.basename(path));
  // Each new file of the same name accounts for one that was moved.
  const missing = included.filter((change) => isMissing(root, change)).map(({ path }) => path)
    .filter((path) => !byName.get(posix.basename(path))?.pop());
  const isMost = missing.length >= SEVERAL_MISSING && missing.length > tracked / 2;
  if (!isMost && missing.length < MANY_MISSING) return undefined;
  return { why: `${missing.length} of ${tracked} tracked files are missing`, about: missing };
}

/** Only a running session can be in the middle of a change, so one that may be over is not named. */
async function checkOtherSessions(
  { places, location, client, now }: Shutdown,
): Promise<ReasonToAsk | undefined> {
  const when = { now, window: HOUR };
  const presence = readPresence(places, await readTranscriptsAndClients(places), when);
  const isHere = (path: string): boolean => isInCheckout(location.root, path);
  const { clients, traces } = findWorkers(presence, { ...when, isHere, askerId: client.sessionId });
  const wroteHere = ({ sessionId }: LiveSession): boolean =>
    traces.some((trace) => trace.sessionId === sessionId && trace.kind !== "transcript");
  const isSelf = ({ pid, sessionId }: LiveSession): boolean =>
    client.pid ? pid === client.pid : sessionId !== undefined && sessionId === client.sessionId;
  const others = presence.live.filter((other) =>
    wroteHere(other) || (!isSelf(other) && (other.cwd === undefined || clients.includes(other)))
  );
  if (others.length === 0) return undefined;
  const names = others.map((other) => {
    const where = other.pid === undefined
      ? `in ${agentNamed(other.agent).title}`
      : `pid ${other.pid}`;
    return isSelf(other)
      ? "a subagent of this one"
      : other.name
      ? `"${other.name}", ${where}`
      : where;
  });
  const certain = others.some(({ cwd, doubt }) => cwd && !doubt);
  return {
    why: `Another session ${certain ? "works" : "may work"} in this tree (${names.join("; ")})`,
    about: others.map(({ pid, sessionId }) => sessionId ?? `pid ${pid}`),
  };
}

async function checkPullRequest(
  { lookups, location: { root } }: Shutdown,
  { config }: ConfiguredCheckout,
  { branch, destination, published }: UnpushedWork,
): Promise<ReasonToAsk | undefined> {
  if (!branch || !destination) return undefined;
  try {
    const found = await lookups.pullRequest(branch);
    const merging = found?.state === "MERGED" || (found?.state === "OPEN" && found.mergesItself);
    if (!merging) return undefined;
    return plainReason(`Pull request #${found.number} is ${describeState(found)}`);
  } catch (error) {
    // A branch that was never pushed has no pull request. One that is gone may have been merged.
    const there = `${destination.name}/${destination.branch}`;
    const everPushed = published.tips.has(`refs/heads/${destination.branch}`) ||
      upstreamOf(config, branch) === there ||
      (destination.configured && await resolveCommit(root, `refs/remotes/${there}`));
    if (FORGE.whyUnavailable(error) || !everPushed) return undefined;
    const why = "The pull request may be merged or set to merge itself";
    return { why: `${why}: ${messageOf(error)}`, about: [why] };
  }
}

function checkOwner(
  { location: { root, primary }, ownership }: Shutdown,
  { config }: ConfiguredCheckout,
  { branch, destination }: UnpushedWork,
): ReasonToAsk | undefined {
  if (!destination) return undefined;
  const { label, configured, targets } = destination;
  const about = targets.map(addressOf);
  const reason = targets.map((target) => whyThirdParty(ownership, [target], [root, primary]))
    .find(Boolean);
  if (reason) return { why: `The remote ${label} is somebody else's: ${reason}`, about };
  const vouchedFor = ownership.owners.length > 0 && targets.every(({ hosted }) => hosted);
  if (!configured && !vouchedFor) {
    return { why: `${label} may be somebody else's: it is none of this clone's remotes`, about };
  }
  // So `gh pr checkout` leaves a branch whose fork may not be pushed to.
  const number = /^refs\/pull\/(\d+)\//.exec(setting(config, `branch.${branch}.merge`) ?? "")?.[1];
  if (!number) return undefined;
  const why = `${branch} follows pull request #${number}, which may be somebody else's, ` +
    `and a push would only copy it to ${label}`;
  return { why, about };
}

/** What a push would publish that it should not, counting `pending` files not yet committed. */
export async function checkCommits(
  { journal, places }: Shutdown,
  { checkout }: ConfiguredCheckout,
  { destination, published }: UnpushedWork,
  pending: readonly string[] = [],
): Promise<ReasonToAsk | undefined> {
  if (!destination) return undefined;
  const tip = await resolveCommit(checkout.root, "HEAD");
  const { flagged, added, written } = tip
    ? await screenCommits(checkout, { tip, beyond: [...published.tips.values()] })
    : { flagged: [], added: [], written: [] };
  const findOwnData = ownDataFinder(places, checkout.root);
  const own = [...new Set(written.flatMap((path) => findOwnData(path) ?? []))];
  if (own.length > 0) {
    const why = `Unpushed commits hold Steward's own data (${listSome(own)}), which may have ` +
      "copies of secrets. Take it out of them: steward doctor says how";
    return { why, about: own, isFinal: true };
  }
  const hazards = flagged.filter(({ path }) => !journal.answers.include?.includes(path));
  const newFiles = [...added, ...pending];
  const tooMany = newFiles.length > MAX_NEW_FILES ? newFiles : [];
  const named = new Map(hazards.map(({ path, reason }) => [path, `${path} (${reason})`]));
  const found = [...tooMany.length > 0 ? [`${tooMany.length} new files`] : [], ...named.values()];
  if (found.length === 0) return undefined;
  const things = new Set([
    ...hazards.map(({ path, id }) => `${path} as ${id}`),
    ...tooMany.map((path) => `new files in ${/^[^/]+\//.exec(path)?.[0] ?? "./"}`),
  ]);
  return { why: `The push would publish ${listSome(found)}`, about: sentTo(destination, things) };
}

function sentTo({ targets }: PushDestination, things: Iterable<string>): string[] {
  return [...things].flatMap((thing) => targets.map((each) => `${thing} to ${addressOf(each)}`));
}
