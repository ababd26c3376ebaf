/** The shutdown sequence: each phase in turn, up to the first that fails or has to ask. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { currentBranch } from "../../git/refs.ts";
import { readOwnership } from "../../git/remote/ownership.ts";
import { UsageError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { withLock } from "../../base/files/write.ts";
import { agentOf } from "../../model/worktree/agent_name.ts";
import { readSiblings, type Sibling } from "../../safety/siblings.ts";
import { proposeBackground } from "./background.ts";
import { proposeBroadcast, proposeHandoff, proposeReflection } from "./closing_phases.ts";
import { dropUnasked } from "./consent.ts";
import { canEndClient, howToEndInBackground } from "./exit.ts";
import { proposeIssues } from "./issues/phase.ts";
import {
  continueJournal,
  fingerprintTree,
  JOURNAL,
  journalPath,
  type PhaseReport,
  pruneJournals,
  type ShutdownRequest,
} from "./journal.ts";
import { createLookups } from "./lookups.ts";
import { failure, type Phase, type PhaseOutcome, type Shutdown, stops } from "./phase.ts";
import { PHASE_NAMES, type PhaseName } from "./phase_names.ts";
import type { Question } from "./questions.ts";
import { proposeTree } from "./tree/phase.ts";

const PHASES: Record<PhaseName, Phase> = {
  background: proposeBackground,
  tree: proposeTree,
  issues: proposeIssues,
  reflect: proposeReflection,
  handoff: proposeHandoff,
  broadcast: proposeBroadcast,
};

/** What `sds plan` and `sds run` print. */
export interface ShutdownResult {
  /** No phase failed or has to ask. */
  ok: boolean;
  dryRun: boolean;
  agent: string;
  repo: string;
  branch: string | null;
  phases: PhaseReport[];
  questions: Question[];
  siblings: Sibling[];
  next: string | null;
  /** Whether `sds exit` is the next step. */
  mayExit: boolean;
}

/** Tells what each phase would do, and every question. Changes nothing. */
export async function planShutdown(places: Places, call: ShutdownRequest): Promise<ShutdownResult> {
  const shutdown = await begin(
    places,
    call,
    await journalPath(places, call.client, call.location.root),
  );
  const questions: Question[] = [];
  shutdown.journal.phases = [];
  for (const name of PHASE_NAMES) {
    const outcome = await attempt(() => PHASES[name](shutdown));
    shutdown.journal.phases.push(toReport(name, outcome));
    questions.push(...outcome.questions ?? []);
  }
  return await conclude(shutdown, shutdown.journal.phases, questions, true);
}

/** Runs the phases. Every one looks afresh, so a rerun does just what is left. */
export async function runShutdown(places: Places, call: ShutdownRequest): Promise<ShutdownResult> {
  const path = await journalPath(places, call.client, call.location.root);
  return await withLock(`${path}.lock`, async () => {
    pruneJournals(places, path, call.now);
    const shutdown = await begin(places, call, path);
    const { journal, save } = shutdown;
    save();
    for (const [index, name] of PHASE_NAMES.entries()) {
      const outcome = await attempt(async () => {
        const proposal = await PHASES[name](shutdown);
        return await proposal.apply?.() ?? proposal;
      });
      if (outcome.status !== "asks") dropUnasked(journal, name);
      // The summary is of the whole shutdown, however many runs that took.
      const doneEarlier = outcome.status === "nothing" && journal.phases[index]?.status === "done";
      if (!doneEarlier) journal.phases[index] = toReport(name, outcome);
      save();
      if (!stops(outcome)) continue;
      const unreached = PHASE_NAMES.slice(index + 1)
        .map((later) => toReport(later, { status: "not-run", summary: "not run" }));
      const phases = [...journal.phases.slice(0, index + 1), ...unreached];
      return await conclude(shutdown, phases, outcome.questions ?? [], false);
    }
    const tree = await fingerprintTree(call.repository);
    journal.finished = { at: call.now, pid: call.client.pid, tree };
    save();
    return await conclude(shutdown, journal.phases, [], false);
  });
}

async function begin(places: Places, call: ShutdownRequest, path: string): Promise<Shutdown> {
  const { location, repository, client, now } = call;
  const branch = repository.git && await currentBranch(repository.git.checkout);
  const journal = await continueJournal(JOURNAL.read(path), call, branch);
  let siblings: Promise<Sibling[]> | undefined;
  return {
    places,
    location,
    repository,
    agent: agentOf(location.root),
    client,
    now,
    journal,
    ownership: readOwnership(places),
    lookups: createLookups(location.root, repository),
    siblings: () => siblings ??= readSiblings(places, repository),
    save: () => JOURNAL.write(path, journal),
  };
}

async function attempt(work: () => Promise<PhaseOutcome> | PhaseOutcome): Promise<PhaseOutcome> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return failure(error);
  }
}

function toReport(name: PhaseName, { status, summary, details = [] }: PhaseOutcome): PhaseReport {
  return { name, status, summary, details };
}

async function conclude(
  { places, agent, repository: { repo }, client, journal, siblings }: Shutdown,
  phases: PhaseReport[],
  questions: Question[],
  dryRun: boolean,
): Promise<ShutdownResult> {
  const ok = !phases.some(stops);
  return {
    ok,
    dryRun,
    agent,
    repo,
    branch: journal.branch ?? null,
    phases,
    questions,
    siblings: await siblings(),
    next: journal.words.handoff?.next ?? null,
    mayExit: ok && !dryRun && !journal.answers.noExit && client.sessionId !== undefined &&
      !agentNamed(client.agent).sharesProcess && canEndClient() &&
      !howToEndInBackground(places, client),
  };
}
