/** The last step: ending the client, once it is certain that this is safe and whose it is. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { MINUTE, SECOND } from "../../base/clock.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { run } from "../../base/process/run.ts";
import { readProcessTable } from "../../base/process/table.ts";
import type { Client } from "../../interfaces/client.ts";
import { readRegistry } from "../../model/session/client.ts";
import { findFolders } from "../../model/worktree/location.ts";
import { readRepository } from "../../model/worktree/repository.ts";
import { fingerprintTree, JOURNAL, journalPath } from "./journal.ts";
import { stops } from "./phase.ts";

// A client registers soon after it starts. Elsewhere, doubt makes a session count as live; here it
// forbids the signal, so these are stricter than `isRunning`.
const CLOCK_SLACK = 10 * SECOND;
const SLOWEST_START = 10 * MINUTE;

/** Windows does not tell when a process started, so there a reused pid would pass for the client. */
export function canEndClient(os: string = Deno.build.os): boolean {
  return os !== "windows";
}

/** What to do instead, if the session runs in the background, where a signal only restarts it. */
export function howToEndInBackground(places: Places, { agent, pid }: Client): string | undefined {
  const background = readRegistry(places).find((entry) => entry.pid === pid)?.background;
  return background && agentNamed(agent).cli.howToStopJob?.(background.jobId);
}

/** The pid of the client that may now be ended. Otherwise it throws, saying why not. */
export async function findClientToEnd(
  places: Places,
  client: Client,
  os?: string,
): Promise<number> {
  const instead = howToEndInBackground(places, client);
  if (instead) {
    throw new StewardError(
      "Cannot end the session: it runs in the background, where Claude Code would restart it",
      { fix: `The session stays open. ${instead}` },
    );
  }
  try {
    const { sharesProcess, title } = agentNamed(client.agent);
    if (sharesProcess) {
      throw new Error(`it is a ${title} session, whose process may be running others too`);
    }
    await requireFinished(places, client);
    if (!canEndClient(os)) {
      throw new Error("on Windows, Steward cannot check that a process is this session's client");
    }
    return await identifyClient(places, client);
  } catch (error) {
    throw refusal(error);
  }
}

/** Asks the client to end as it does on `/exit`, running its SessionEnd hooks. POSIX only. */
export async function endClient(pid: number): Promise<void> {
  await run("kill", ["-s", "TERM", String(pid)]).catch((error: unknown) => {
    throw refusal(error);
  });
}

function refusal(cause: unknown): StewardError {
  return new StewardError(`Cannot end the session: ${messageOf(cause)}`, {
    fix: "The session stays open. To end it, run /exit.",
    cause,
  });
}

async function requireFinished(places: Places, client: Client): Promise<void> {
  if (!client.sessionId) throw new Error("CLAUDE_CODE_SESSION_ID is not set");
  const journal = JOURNAL.read(await journalPath(places, client, ""));
  if (!journal) throw new Error("steward sds run has not been run in it");
  const stopped = journal.phases.find(stops);
  if (stopped) throw new Error(`its shutdown stopped at ${stopped.name}: ${stopped.summary}`);
  if (!journal.finished) throw new Error("its shutdown has not finished");
  if (journal.answers.noExit) throw new Error("--no-exit was given");
  if (client.pid && journal.finished.pid !== client.pid) {
    throw new Error("its shutdown was run under another client");
  }
  const repository = await readRepository(findFolders(journal.root));
  if (journal.finished.tree !== await fingerprintTree(repository)) {
    throw new Error("the working tree has changed since its shutdown");
  }
}

async function identifyClient(places: Places, { pid, sessionId }: Client): Promise<number> {
  if (!pid) throw new Error("CLAUDE_PID names no process");
  const entry = readRegistry(places).find((each) => each.pid === pid);
  if (!entry) throw new Error(`the live registry has no process ${pid}`);
  if (entry.sessionId !== sessionId) throw new Error(`process ${pid} is not this session's`);
  const process = (await readProcessTable()).get(pid);
  if (!process) throw new Error(`process ${pid} is not running`);
  if (entry.startedAt === undefined || process.startedAt === undefined) {
    throw new Error(`when process ${pid} started is not known`);
  }
  const delay = entry.startedAt - process.startedAt;
  if (delay < -CLOCK_SLACK || delay > SLOWEST_START) {
    throw new Error(`process ${pid} did not start when this session's client did`);
  }
  return pid;
}
