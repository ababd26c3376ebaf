/** What a resume stub says: how to have a session's work back once it has been cleared away. */

import { join } from "node:path";
import { agentNamed } from "../../adapters/agents/list.ts";
import { memoize } from "../../base/concurrency.ts";
import type { Retention } from "../../interfaces/agent.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import type { StubRequest } from "../../model/handoff/stub.ts";
import { transcriptRetention } from "../../model/session/transcripts.ts";
import { worktreesFolders } from "../../model/worktree/conventions.ts";
import type { Proof } from "../../safety/commits/kept.ts";
import { describeProof } from "../sweep/explain.ts";
import type { Row } from "../../safety/row.ts";
import type { SweepFacts } from "../../safety/session_facts.ts";
import type { Sweep } from "../../safety/sweep.ts";
import { DAY } from "../../base/clock.ts";
import { modifiedAt } from "../../base/files/read.ts";
import { type Places, repositoryHandoffs } from "../../base/places.ts";
import { codeBlock, codeSpan, shellCommand } from "../../base/text/escape.ts";
import { slugify } from "../../base/text/format.ts";

const EXPIRY_WARNING = 7 * DAY;

/** A stub for each SAFE row. */
export function planStubs(sweep: Sweep, places: Places, now: number): StubRequest[] {
  const retentionOf = memoize((agent: AgentName) => transcriptRetention(places, agent));
  return [...sweep.facts].filter(([row]) => row.safe).map(([row, facts]) => ({
    folder: row.primaryCheckout === null
      ? places.handoffs
      : repositoryHandoffs(row.primaryCheckout),
    base: row.primaryCheckout ?? places.config,
    sessionId: row.sessionId,
    title: row.title ?? row.sessionId,
    branch: row.branch,
    worktreePath: row.worktreePath,
    head: row.head,
    body: [
      `# Resume: ${codeSpan(row.title ?? row.sessionId)}`,
      describeSession(row, facts),
      `## Bring the work back\n\n${describeRestart(row, facts)}`,
      `## The transcript\n\n${describeTranscript(facts, retentionOf(facts.session.agent), now)}`,
    ].join("\n\n"),
  }));
}

function day(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

function describeSession(row: Row, { activeAt }: SweepFacts): string {
  const quoted = (text: string | null): string => text === null ? "none" : codeSpan(text);
  const links = row.pullRequests.map(({ number, url, state }) =>
    `${
      url && /^https:\/\/[\w./-]+$/.test(url) ? `<${url}>` : `#${number}`
    } (${state?.toLowerCase()})`
  );
  return [
    `- Session: ${codeSpan(row.sessionId)}`,
    `- Verdict: ${row.state}${activeAt === undefined ? "" : `, last active on ${day(activeAt)}`}`,
    `- Branch: ${quoted(row.branch)}`,
    `- Commit: ${quoted(row.head)}`,
    `- Worktree: ${quoted(row.worktreePath)}`,
    `- Pull requests: ${links.join(", ") || "none"}`,
  ].join("\n");
}

function describeRestart(row: Row, { work }: SweepFacts): string {
  if (row.parkedAs !== null) {
    const name = row.source === "worktree" ? row.worktreePath ?? row.name : row.sessionId;
    return `Its worktree is parked as ${
      codeSpan(row.parkedAs)
    }. This restores it, and goes on:\n\n${
      codeBlock(shellCommand("steward", "resume", name), "sh")
    }`;
  }
  const advice = "Start a new session from the repository rather than reopening the transcript, " +
    "which would load its whole history into context.";
  const { primaryCheckout: primary } = row;
  const tips = work?.ok && work.value.tips.ok ? work.value.tips.value : [];
  if (primary === null || tips.length === 0) {
    const folder = primary ?? row.cwd;
    const where = folder === null ? "" : ` It worked in ${codeSpan(folder)}.`;
    return `${advice} It had no branch of its own, so archiving it removes no work.${where}`;
  }
  const ways = tips.flatMap(({ branch, ref, id, fate }) => {
    if (!fate.kept) return [];
    const name = `resume-${slugify(branch ?? "head", 32)}-${id.slice(0, 7)}`;
    const commands = restartCommands(primary, name, fate.proof);
    return [
      `For ${codeSpan(branch ?? ref)}, ${describeProof(fate.proof)}:\n\n${
        codeBlock(commands, "sh")
      }`,
    ];
  });
  return [advice, ...ways].join("\n\n");
}

/** A new name and path, since the old branch and folder may be gone, or somebody else's by then. */
function restartCommands(primary: string, name: string, proof: Proof): string {
  const git = (...words: string[]): string => shellCommand("git", "-C", primary, ...words);
  const fetch = proof.how === "merged"
    ? [git("fetch", "--", proof.remote, `refs/pull/${proof.pullRequest}/head`)]
    : proof.how === "local" || proof.how === "parked"
    ? []
    : [git("fetch", "--all")];
  const [folder = primary] = worktreesFolders(primary);
  const path = join(folder, name);
  return [...fetch, git("worktree", "add", "-b", name, path, proof.commit)].join("\n");
}

function describeTranscript({ session }: SweepFacts, periods: Retention, now: number): string {
  const retention = periods[session.source === "desktop" ? "desktop" : "terminal"];
  const { title } = agentNamed(session.agent);
  const [transcript] = session.transcripts;
  const changedAt = transcript && modifiedAt(transcript.path);
  if (!transcript || changedAt === undefined) return "There is no transcript to go back to.";
  const pickup = codeSpan(
    shellCommand("steward", "pickup", "--from-session", transcript.sessionId),
  );
  if (retention === Infinity) {
    return `It is at ${codeSpan(transcript.path)}, and ${pickup} sums it up.`;
  }
  const expiresAt = changedAt + retention;
  const when = expiresAt > now ? `from ${day(expiresAt)}` : "at any moment";
  const expiry = expiresAt - now < EXPIRY_WARNING
    ? `**It will expire soon:** ${title} may delete it ${when}, so copy it if you want it.`
    : `${title} may delete it ${when}.`;
  return `It is at ${codeSpan(transcript.path)}. ${expiry} Until then ${pickup} sums it up.`;
}
