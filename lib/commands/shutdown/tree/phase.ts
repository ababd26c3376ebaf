/** Phase 2: the working tree is committed and pushed. */

import type { GitConfig } from "../../../git/config.ts";
import { readRefs } from "../../../git/refs.ts";
import { describeFlaws } from "../../../git/remote/ownership.ts";
import { type PushDestination, upstreamOf } from "../../../git/remote/upstream.ts";
import { StewardError, UsageError } from "../../../base/errors.ts";
import { listSome, plural, slugify } from "../../../base/text/format.ts";
import type { ConfiguredCheckout } from "../../../model/worktree/repository.ts";
import { answerTo } from "../consent.ts";
import { journalFolder, type ShutdownJournal } from "../journal.ts";
import { failure, type PhaseOutcome, type Proposal, type Shutdown } from "../phase.ts";
import type { Answers, QuestionName } from "../questions.ts";
import { commitSelection, moveToBranch, pushBranch } from "./commit.ts";
import { decidePush, decideTree, type Decision } from "./decision.ts";
import type { Flagged } from "./hazards.ts";
import { checkCommits, findReasonsToAsk, type ReasonsToAsk } from "./reasons_to_ask.ts";
import { isLanded, readWork, type UnpushedWork } from "./unpushed_work.ts";

export async function proposeTree(shutdown: Shutdown): Promise<Proposal> {
  const proposal = await proposeCommitAndPush(shutdown);
  const flaws = describeFlaws(shutdown.ownership.denylist);
  const withFlaws = (outcome: PhaseOutcome): PhaseOutcome => ({
    ...outcome,
    details: [...flaws, ...outcome.details ?? []],
  });
  const { apply } = proposal;
  return { ...withFlaws(proposal), apply: apply && (async () => withFlaws(await apply())) };
}

async function proposeCommitAndPush(shutdown: Shutdown): Promise<Proposal> {
  const { location: { leftover }, repository: { git }, journal } = shutdown;
  if (!git) {
    const state = leftover ? `no longer a worktree (${leftover})` : "not in a working tree of git";
    return { status: "skipped", summary: `${state}: nothing is committed` };
  }
  const work = await readWork(shutdown, git);
  const { included, leftOut } = work.selection;
  const details = leftOut.map(describeLeftOut);
  if (included.length === 0 && (work.ahead === 0 || await isLanded(shutdown, work))) {
    const { unasked } = work.published;
    if (unasked) details.push(`only as last fetched: ${unasked}`);
    return { status: "nothing", summary: "nothing to commit or push", details };
  }

  const reasons = await findReasonsToAsk(shutdown, git, work);
  const decision = decideTree(work, reasons, answersTo(journal, reasons));
  const { move, commit, push, held, questions } = decision;
  const found = listSome([
    ...included.length > 0 ? [plural(included.length, "changed file")] : [],
    ...work.ahead > 0 ? [plural(work.ahead, "unpushed commit")] : [],
  ]);
  if (questions.length > 0) return { status: "asks", summary: found, details, questions };
  if (!move && !commit && !push) {
    return { status: "skipped", summary: `left ${found}. ${held}`, details };
  }
  const placed = move ? onBranch(work, await nameBranch(shutdown, work)) : work;
  const steps = [
    move && `move to ${placed.branch}`,
    commit && `commit ${plural(included.length, "file")}`,
    push && placed.destination && `push to ${describeDestination(placed.destination)}`,
  ];
  const paths = commit ? [`to commit: ${listSome(included.map(({ path }) => path), 12)}`] : [];
  return {
    status: "planned",
    summary: steps.filter(Boolean).join(", "),
    details: [...paths, ...details, ...held ? [`not to be pushed. ${held}`] : []],
    apply: () => commitAndPush(shutdown, git, placed, decision),
  };
}

/** The run's flags, with only those answers that hold for these very reasons. */
function answersTo(journal: ShutdownJournal, reasons: ReasonsToAsk): Answers {
  const answers = Object.entries(reasons).map(([name, reason]) => [
    name,
    reason && answerTo(journal, { phase: "tree", name: name as QuestionName, about: reason.about }),
  ]);
  return { ...journal.answers, ...Object.fromEntries(answers) };
}

function onBranch(work: UnpushedWork, branch: string): UnpushedWork {
  return { ...work, branch, destination: work.destination && { ...work.destination, branch } };
}

function describeDestination({ label, configured, branch }: PushDestination): string {
  return configured ? `${label}/${branch}` : `${branch} of ${label}`;
}

function describeLeftOut({ path, reason }: Flagged): string {
  return `left out ${path}: ${reason}`;
}

/** A name that no branch has, here or on a remote: the push must not add to somebody's. */
async function nameBranch(
  { location, journal, lookups }: Shutdown,
  work: UnpushedWork,
): Promise<string> {
  const subject = slugify(journal.words.message?.replace("WIP: ", "") ?? "", 32) || "work";
  const name = journal.answers.branch ?? `wip/${subject}-${journal.id.slice(0, 4)}`;
  const refs = await readRefs(location.root);
  const taken = refs.has(`refs/heads/${name}`) ||
    work.published.tips.has(`refs/heads/${name}`) ||
    (await lookups.defaultBranches(work.destination?.name)).includes(name);
  if (!taken) return name;
  throw new StewardError(`Cannot move to ${name}: there is such a branch already`, {
    fix: "Give --branch a new name.",
  });
}

async function commitAndPush(
  shutdown: Shutdown,
  git: ConfiguredCheckout,
  work: UnpushedWork,
  decision: Decision,
): Promise<PhaseOutcome> {
  const { checkout, config } = git;
  const { places, journal, save } = shutdown;
  const { branch, destination, selection } = work;
  const { message = "", handoff } = journal.words;
  const missing = [decision.commit && !message && "--message", !handoff && "--handoff"].filter(
    Boolean,
  );
  if (missing.length > 0) {
    throw new UsageError(
      `Cannot shut down: there is work to wrap up, and no ${missing.join(" or ")}`,
      "Run steward sds run --help for their form.",
    );
  }

  const done: string[] = [];
  const details = selection.leftOut.map(describeLeftOut);
  try {
    if (decision.move && branch) {
      await moveToBranch(checkout.root, branch);
      journal.branch = branch;
      save();
      done.push(`moved to ${branch}`);
    }
    if (decision.commit) {
      const scratch = journalFolder(places);
      const { commit, stagedRef } = await commitSelection(checkout, work, {
        message,
        scratch,
      });
      const files = plural(selection.included.length, "file");
      done.push(commit ? `committed ${files} as ${commit.slice(0, 7)}` : "found nothing to commit");
      if (stagedRef) details.push(`staged versions that later edits replaced are in ${stagedRef}`);
    }
    const { push, held, questions } = decision.push && decision.commit
      ? await reconsiderPush(shutdown, git, work)
      : decision;
    if (push && destination && branch) {
      const setUpstream = destination.configured &&
        await lacksOwnUpstream(shutdown, config, branch, destination);
      await pushBranch(checkout.root, config, { branch, destination, setUpstream });
      done.push(`pushed to ${describeDestination(destination)}`);
    } else done.push("not pushed");
    if (held) details.push(held);
    const status = questions.length > 0 ? "asks" : "done";
    return { status, summary: done.join(", "), details, questions };
  } catch (error) {
    const failed = failure(error);
    const summary = [...done, failed.summary].join(", then ");
    return { ...failed, summary, details: [...failed.details, ...details] };
  }
}

/** A hook may have added to the commit, or a file changed after it was searched. */
async function reconsiderPush(
  shutdown: Shutdown,
  git: ConfiguredCheckout,
  work: UnpushedWork,
): Promise<ReturnType<typeof decidePush>> {
  const { journal } = shutdown;
  // An answer that came before its question was for what there was before the commit.
  delete journal.answers.onRisky;
  const reasons = { onRisky: await checkCommits(shutdown, git, work) };
  return decidePush(work, reasons, answersTo(journal, reasons));
}

/** Following the default branch is only what `git switch --create` leaves. Any other was chosen. */
async function lacksOwnUpstream(
  { lookups }: Shutdown,
  config: GitConfig,
  branch: string,
  { name }: PushDestination,
): Promise<boolean> {
  const upstream = upstreamOf(config, branch);
  return !upstream ||
    (await lookups.defaultBranches(name)).some((each) => upstream === `${name}/${each}`);
}
