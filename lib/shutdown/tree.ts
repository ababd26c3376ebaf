/** Phase 2: the working tree is committed and pushed. */

import { readRefs } from "../git/refs.ts";
import { StewardError, UsageError } from "../system/errors.ts";
import { listSome, plural, slugify } from "../system/text.ts";
import { commitSelection, moveToBranch, pushBranch } from "./commit.ts";
import type { Flagged } from "./hazards.ts";
import type { Repository } from "./identity.ts";
import { journalFolder } from "./journal.ts";
import { failure, type Outcome, type Proposal, type Shutdown } from "./phase.ts";
import { decidePush, decideTree, type Decision } from "./tree_decision.ts";
import { doubtCommits, isLanded, readDoubts, readWork, type Work } from "./tree_facts.ts";

export async function proposeTree(shutdown: Shutdown): Promise<Proposal> {
  const { identity: { git, leftover }, journal } = shutdown;
  if (!git) {
    const state = leftover ? `no longer a worktree (${leftover})` : "not in a working tree of git";
    return { status: "skipped", summary: `${state}: nothing is committed` };
  }
  const work = await readWork(git, journal.answers.include);
  const { included, leftOut } = work.selection;
  const details = leftOut.map(describeLeftOut);
  if (included.length === 0 && (work.ahead === 0 || await isLanded(shutdown, work))) {
    return { status: "nothing", summary: "nothing to commit or push", details };
  }

  const decision = decideTree(work, await readDoubts(shutdown, work), journal.answers);
  const { move, commit, push, held, questions } = decision;
  const found = listSome([
    ...included.length > 0 ? [plural(included.length, "changed file")] : [],
    ...work.ahead > 0 ? [plural(work.ahead, "unpushed commit")] : [],
  ]);
  if (questions.length > 0) return { status: "asks", summary: found, details, questions };
  if (!move && !commit && !push) {
    return { status: "skipped", summary: `left ${found}. ${held}`, details };
  }
  const branch = move ? await nameBranch(shutdown, work) : work.branch;
  const steps = [
    move && `move to ${branch}`,
    commit && `commit ${plural(included.length, "file")}`,
    push && `push to ${work.remote?.name}/${branch}`,
  ];
  const paths = commit ? [`to commit: ${listSome(included.map(({ path }) => path), 12)}`] : [];
  return {
    status: "planned",
    summary: steps.filter(Boolean).join(", "),
    details: [...paths, ...details, ...held ? [`not to be pushed. ${held}`] : []],
    apply: () => wrapUp(shutdown, git, { ...work, branch }, decision),
  };
}

function describeLeftOut({ path, reason }: Flagged): string {
  return `left out ${path}: ${reason}`;
}

/** A name that no branch has, here or on a remote: the push must not add to somebody's. */
async function nameBranch({ identity, journal, lookups }: Shutdown, work: Work): Promise<string> {
  const subject = slugify(journal.words.message?.replace("WIP: ", "") ?? "", 32) || "work";
  const name = journal.answers.branch ?? `wip/${subject}-${journal.id.slice(0, 4)}`;
  const refs = await readRefs(identity.root);
  const taken = refs.has(`refs/heads/${name}`) ||
    refs.has(`refs/remotes/${work.remote?.name}/${name}`) ||
    (await lookups.defaultBranches(work.remote?.name)).includes(name);
  if (!taken) return name;
  throw new StewardError(`Cannot move to ${name}: there is such a branch already`, {
    fix: "Give --branch a new name.",
  });
}

async function wrapUp(
  shutdown: Shutdown,
  { checkout, config }: Repository,
  work: Work,
  decision: Decision,
): Promise<Outcome> {
  const { places, journal, save } = shutdown;
  const { branch, remote, selection } = work;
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
      const { commit, stagedRef } = await commitSelection(checkout, selection, {
        message,
        scratch,
      });
      const files = plural(selection.included.length, "file");
      done.push(commit ? `committed ${files} as ${commit.slice(0, 7)}` : "found nothing to commit");
      if (stagedRef) details.push(`staged versions that later edits replaced are in ${stagedRef}`);
    }
    // A hook may have added to the commit, or a file changed after it was searched.
    const { push, held, questions } = decision.push && decision.commit
      ? decidePush(work, { onRisky: await doubtCommits(shutdown) }, journal.answers)
      : decision;
    if (push && remote && branch) {
      await pushBranch(checkout.root, config, { remote: remote.name, branch });
      done.push(`pushed to ${remote.name}/${branch}`);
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
