/** `steward resume`: what must be brought back for a session, and the command that goes on with it. */

import { agentNamed, DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import type { AgentCli } from "../../interfaces/agent.ts";
import type { LiveSession } from "../../interfaces/client.ts";
import { attachCommand, describeClient, pidInPane, readClients } from "../../model/session/live.ts";
import { sessionName, sessionTitle, shortId } from "../../model/session/names.ts";
import { checkoutRootOf, type Session, worktreeOf } from "../../model/session/session.ts";
import { findTranscript } from "../../model/session/transcripts.ts";
import { returnEarlierTurns } from "../../store/transcripts/keep.ts";
import { isKeptCopy } from "../../store/transcripts/list.ts";
import {
  foldersToWrite,
  listSessionFiles,
  putSessionFiles,
  type SessionFiles,
} from "../../store/transcripts/session_files.ts";
import { formatDuration } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import { dirname } from "../../base/files/quick_path.ts";
import { exists } from "../../base/files/read.ts";
import { realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { findPane, paneCommand } from "../../base/process/tmux.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { formatTokens } from "../../base/text/format.ts";
import { readContextSize } from "../../model/transcript/context_size.ts";
import type { AgentName, TranscriptFile } from "../../interfaces/entry.ts";
import { RECENT_BYTES } from "../../model/transcript/read.ts";
import { isInCheckout } from "../../model/worktree/find_checkout.ts";
import { composeHandoff, type HandoffFile, writeHandoffFile } from "./handoff.ts";
import { describeRevival, planRepair, planRevival, type Revival, revive } from "./worktree.ts";

/** Reading fewer tokens than this afresh is not worth a word. */
const LARGE_CONTEXT = 100_000;

/** It must survive JSON, and be small. */
export interface ResumePlan {
  /** The id of the transcript. Null if there is none, and a new session is started. */
  sessionId: string | null;
  name: string;
  /** The session's own, which the command need not start. */
  agent: AgentName;
  cwd: string;
  command: string[];
  /** What is done before the command, each as a sentence less its stop. */
  steps: string[];
  /** What the user should know first. */
  notes: string[];
  /** Going on would be costly, and a handoff is worth offering. */
  costly: boolean;
  /** Its client is still open, but has stopped on an error, and the other agent takes over. */
  takesOver?: boolean;
  /** It is running, and the command goes to it. */
  attaches?: boolean;
  revival?: Revival;
  /** Steward's copy of the session, if the client has deleted its own. */
  kept?: SessionFiles;
  handoff?: HandoffFile;
}

export interface ResumeOptions {
  /** Start a new session from a handoff, in place of loading the history. */
  fresh?: boolean;
  /** The agent to go on in. One that is not the session's own starts from a handoff. */
  agent?: AgentName;
  /** For the agent. */
  args: readonly string[];
  now: number;
  /** Whether there is a terminal in which to show a tmux pane. */
  hasTerminal?: boolean;
}

/** Read-only. Throws if the session is running out of reach, or its folder cannot be had. */
export async function planResume(
  places: Places,
  session: Session,
  options: ResumeOptions,
): Promise<ResumePlan> {
  const { agent = session.agent, fresh = false, args, now } = options;
  const { cli, title, transcripts: { archive } } = agentNamed(agent);
  const changesAgent = agent !== session.agent;
  const takesOver = changesAgent && hasStoppedOnError(session);
  if (session.client && !takesOver) {
    const isAsItIs = !fresh && !changesAgent && args.length === 0;
    const command = isAsItIs && await findWayIn(session.client, options);
    return command ? planAttaching(places, session, command) : refuseRunning(session.client);
  }
  refuseUnfit(session);
  const worktree = worktreeOf(session);
  const revival = worktree?.state === "gone"
    ? await planRevival(places, session, worktree.root)
    : planRepair(session);
  const cwd = folderOf(session);
  const steps = revival ? [describeRevival(revival, places.home)] : [];
  const plan = {
    name: sessionName(session),
    agent: session.agent,
    cwd,
    steps,
    revival,
    costly: false,
  };

  const [file] = session.transcripts;
  if (!file) {
    const notes = ["There is no transcript to go on from, so this starts a new session there."];
    return { ...plan, sessionId: null, notes, command: cli.start(undefined, cwd, args) };
  }
  const { sessionId } = file;
  if (fresh || changesAgent) {
    const notes = takesOver
      ? ["Its own client is still open. Quit that, so that two agents do not edit the same files."]
      : [];
    const { prompt, file: handoff } = await composeHandoff(places, file, sessionTitle(session));
    const command = cli.start(prompt, cwd, args);
    return { ...plan, sessionId, notes, takesOver, command, handoff };
  }
  if (archive?.holds(places, file)) {
    throw new StewardError(`${title} has archived it`, {
      fix: `Add --fresh, or first run: ${shellCommand(...archive.undoCommand(sessionId))}`,
    });
  }

  const kept = isKeptCopy(places, file) ? listSessionFiles(places, file) : undefined;
  const cost = describeCost(file, now - (session.lastActiveAt ?? now), cli);
  return {
    ...plan,
    sessionId,
    command: cli.resume(sessionId, cwd, args),
    steps: [...steps, ...kept ? ["Put back its transcript, which the client has deleted"] : []],
    notes: cost ? [cost] : [],
    costly: cost !== undefined,
    kept,
  };
}

async function findWayIn(
  client: LiveSession,
  { hasTerminal }: ResumeOptions,
): Promise<string[] | undefined> {
  const pid = hasTerminal ? pidInPane(client) : undefined;
  const pane = pid === undefined ? undefined : await findPane(pid);
  return pane ? paneCommand(pane) : attachCommand(client);
}

function planAttaching({ home }: Places, session: Session, command: string[]): ResumePlan {
  const { agent, cwd, transcriptIds: [sessionId = null] } = session;
  return {
    ...{ sessionId, name: sessionName(session), agent, command, steps: [], notes: [] },
    cwd: cwd && exists(cwd) ? cwd : home,
    costly: false,
    attaches: true,
  };
}

/** As when its limit has run out. It does nothing more until the user types there. */
function hasStoppedOnError({ client, transcripts: [latest] }: Session): boolean {
  return client?.status === "idle" && latest?.lastWord?.failed === true;
}

function refuseUnfit({ site, records: [record] }: Session): void {
  if (record?.machine) {
    throw new StewardError(`its files are on another machine (${record.machine})`);
  }
  if (!site.ok) throw new StewardError(site.reason);
  const { worktree } = site.value;
  if (worktree?.state !== "leftover" || worktree.isUnlinked) return;
  throw new StewardError(
    `git no longer knows its worktree "${worktree.root}": ${worktree.reason}`,
    {
      fix: `In its repository, try: ${shellCommand("git", "worktree", "repair", worktree.root)}`,
    },
  );
}

function refuseRunning(client: LiveSession): never {
  const attach = attachCommand(client);
  const { afterQuitting } = agentNamed(client.agent).cli;
  const delay = afterQuitting ? ` ${afterQuitting}` : "";
  const doubt = client.doubt ?? (client.sessionId ? undefined : "that client names no session");
  const state = doubt ? `may be running (${doubt})` : "is already running";
  throw new StewardError(
    `it ${state} in ${describeClient(client)}${client.cwd ? `, at ${client.cwd}` : ""}`,
    {
      fix: attach
        ? `To go there: ${shellCommand(...attach)}`
        : `Go to that window, or quit it first.${delay}`,
    },
  );
}

/** The folder that it was started in, if that is part of where its work is. A shell's `cd` moves `cwd`. */
function folderOf(session: Session): string {
  const top = checkoutRootOf(session);
  const candidates = [session.summary?.originalCwd, session.cwd].flatMap((path) =>
    path && exists(path) ? realPath(path) : []
  );
  const isInTop = (path: string): boolean => top === undefined || isInCheckout(top, path);
  const folder = candidates.find(isInTop) ?? top;
  if (folder !== undefined) return folder;
  throw new StewardError(`its folder${session.cwd ? ` "${session.cwd}"` : ""} is gone`, {
    fix: `Make that folder again, or read what it did: ${
      shellCommand("steward", "pickup", "--from-session", shortId(session.id))
    }`,
  });
}

function describeCost(
  file: TranscriptFile,
  idle: number,
  { cacheLife, uncachedCost }: AgentCli,
): string | undefined {
  const tokens = idle > cacheLife ? readContextSize(file, RECENT_BYTES)?.tokens ?? 0 : 0;
  if (tokens < LARGE_CONTEXT) return undefined;
  return `After ${formatDuration(idle)} its cache has expired, so the first prompt reads all ${
    formatTokens(tokens)
  } tokens ` +
    `again, at about ${uncachedCost} times the cached price. With --fresh, a new session starts from a short handoff.`;
}

/** What preparing may write, besides Steward's own folder. */
export function resumeGrants(places: Places, { revival, kept, cwd }: ResumePlan): string[] {
  const own = kept && findTranscript(places, kept.sessionId);
  // Git makes a worktree by itself, and needs no grant.
  return [
    ...revival && "grants" in revival ? revival.grants : [],
    ...kept ? foldersToWrite(places, kept, cwd) : [],
    ...own ? [dirname(own.path)] : [],
  ];
}

/** A client that names no session may be running this one, unless it stands elsewhere. */
function mayRun(
  { agent = DEFAULT_AGENT.name, sessionId, cwd, background }: LiveSession,
  plan: ResumePlan,
): boolean {
  if (sessionId !== undefined) return sessionId === plan.sessionId;
  // An agent itself refuses to resume what it runs in the background.
  return !background && plan.sessionId !== null && agent === plan.agent &&
    (cwd === undefined || cwd === plan.cwd);
}

/** Takes the plan's steps, and gives what the user should know of them. */
export async function prepareResume(
  places: Places,
  plan: ResumePlan,
): Promise<string[]> {
  const { attaches, takesOver, revival, kept, cwd } = plan;
  if (attaches) return [];
  // A question may have been open for a long time.
  const client = (await readClients(places)).find((one) => mayRun(one, plan));
  if (client && !(takesOver && client.status === "idle")) refuseRunning(client);
  const notes = revival ? await revive(places, revival) : [];
  if (kept) putBack(places, kept, cwd);
  if (plan.handoff) writeHandoffFile(places, plan.handoff, Date.now());
  return notes;
}

/** If the client has begun a new transcript since it deleted the old one, its lines stay. */
function putBack(places: Places, kept: SessionFiles, cwd: string): void {
  const own = findTranscript(places, kept.sessionId);
  const [copy, ...others] = kept.files;
  putSessionFiles(places, own ? { ...kept, files: others } : kept, cwd);
  if (own && copy) returnEarlierTurns(places, own, copy.path);
}
