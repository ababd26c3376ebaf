/** What a session did, without entering it. Read-only. */

import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import { currentBranch } from "../../git/refs.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import { sessionName, sessionTitle } from "../../model/session/names.ts";
import { repositoryOf, type Session, worktreeOf } from "../../model/session/session.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import type { FileChange, StateComparison } from "../../store/changes/compare.ts";
import { compareWithBase, isIgnored, readMergeTarget } from "../../store/changes/work.ts";
import { seriesAt } from "../../store/checkouts/series.ts";
import type { LoggedPrompt } from "../../store/prompts/turns.ts";
import type { SessionWithPrompts } from "./subject.ts";
import { compareTurns, listConflicts, readLastState } from "./work.ts";

/** What `steward show --json` prints. Secrets are masked. */
export interface SessionReport {
  sessionId: string;
  name: string;
  title: string | null;
  agent: AgentName;
  cwd: string | null;
  branch: string | null;
  /** The branch that `changes` are against. */
  base: string | null;
  /** Whether its checkout is there, and so can be rewound. */
  isPresent: boolean;
  prompts: PromptReport[];
  changes: { path: string; change: "added" | "modified" | "deleted"; uncommitted: boolean }[];
  conflicts: { name: string; paths: string[] }[];
  /** What could not be read, each as a sentence. */
  problems: string[];
}

/** One prompt of a {@linkcode SessionReport}. */
export interface PromptReport {
  number: number;
  at: string | null;
  text: string;
  reply: string | null;
  /** Of the files when it was sent. Null if there is none, and then `files` is not known. */
  snapshotId: string | null;
  files: string[];
}

/** Where a session's work is. */
export interface Workplace extends RepositoryPaths {
  root: string;
}

/** Undefined outside git. The checkout may have gone, or have been moved since. */
export function findWorkplace(
  places: Places,
  { session, prompts }: SessionWithPrompts,
): Workplace | undefined {
  const logged = prompts.flatMap(({ turns }) => turns).at(-1)?.series.checkout;
  const root = worktreeOf(session)?.root ?? (session.cwd && findCheckout(session.cwd)?.root);
  if (!root) return logged;
  const repository = repositoryOf(session) ?? seriesAt(places, root)[0]?.checkout;
  return repository ? { ...repository, root } : logged;
}

export async function describeSession(
  places: Places,
  subject: SessionWithPrompts,
): Promise<SessionReport> {
  const { session, prompts } = subject;
  const workplace = findWorkplace(places, subject);
  const [turns, work] = await Promise.all([
    probe(() => compareTurns(places, prompts.flatMap(({ turns }) => turns))),
    probe(() => describeWork(places, session, workplace)),
  ]);
  const describe = (prompt: LoggedPrompt): PromptReport => {
    const known = prompt.turns.filter((turn) => turns.ok && turns.value.has(turn));
    const changes = known.flatMap((turn) => turns.ok && turns.value.get(turn)?.changes || []);
    return {
      number: prompt.number,
      at: prompt.at === undefined ? null : new Date(prompt.at).toISOString(),
      text: redactSecrets(prompt.text),
      reply: prompt.reply ? redactSecrets(prompt.reply) : null,
      snapshotId: known.at(-1)?.start.snapshotId ?? null,
      files: [...new Set(changes.filter((one) => !isLitter(one)).map(({ path }) => path))],
    };
  };
  const { problems = [], ...ofWork } = work.ok ? work.value : {};
  if (!work.ok) problems.push(`Cannot read its changes: ${work.reason}`);
  if (!turns.ok) problems.push(`Cannot read the files of its prompts: ${turns.reason}`);
  return {
    sessionId: session.id,
    name: sessionName(session),
    title: sessionTitle(session) ?? null,
    agent: session.agent,
    cwd: session.cwd ?? null,
    branch: session.summary?.branch ?? session.branches[0] ?? null,
    base: null,
    isPresent: false,
    prompts: prompts.map(describe),
    changes: [],
    conflicts: [],
    ...ofWork,
    problems,
  };
}

async function describeWork(
  places: Places,
  session: Session,
  workplace: Workplace | undefined,
): Promise<Partial<SessionReport>> {
  if (!workplace) return {};
  const { root, commonDir } = workplace;
  const [target, state] = await Promise.all([
    readMergeTarget(commonDir),
    readLastState(places, workplace, root),
  ]);
  if (!state) return { problems: [`Nothing is left of the worktree of ${sessionName(session)}`] };
  const comparison = await compareWithBase(target, state);
  const changes = listChanges(comparison);
  const checkout = state.folder ? findCheckout(root) : undefined;
  return {
    ...checkout && { branch: await currentBranch(checkout) ?? null, isPresent: true },
    ...changes.length > 0 && await listConflicts(places, workplace, target, { root, comparison }),
    base: target.name ?? null,
    changes,
  };
}

function listChanges({ changes, to }: StateComparison): SessionReport["changes"] {
  return changes.filter(({ after }) => !isIgnored(after)).map(({ path, before, after }) => ({
    path,
    change: !before ? "added" : after ? "modified" : "deleted",
    uncommitted: to.files.has(path) && after?.status !== "committed",
  }));
}

/** Whether it is to a file that nobody would miss, such as a log. */
export function isLitter({ before, after }: FileChange): boolean {
  return (after ?? before)?.status === "litter";
}
