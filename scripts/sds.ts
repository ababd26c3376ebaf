#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/**
 * `steward sds`: shuts a session down in one go.
 *
 * @module
 */

import { basename, dirname, join, relative, sep } from "node:path";
import { currentClient } from "../lib/model/session/client.ts";
import { eventLogPath } from "../lib/model/handoff/event_log.ts";
import { HANDOFF_OUTLINE, MAX_WORDS_BYTES, toWords } from "../lib/commands/shutdown/drafts.ts";
import { endClient, findClientToEnd } from "../lib/commands/shutdown/exit.ts";
import { leaveSummary } from "../lib/commands/shutdown/journal.ts";
import { type Answers, flagOf, QUESTIONS } from "../lib/commands/shutdown/questions.ts";
import { renderShutdown } from "../lib/commands/shutdown/report.ts";
import {
  planShutdown,
  runShutdown,
  type ShutdownResult,
} from "../lib/commands/shutdown/sequence.ts";
import { readInput } from "../lib/base/files/read.ts";
import { realPath } from "../lib/base/files/paths.ts";
import { findPlaces } from "../lib/base/places.ts";
import {
  collect,
  type Command,
  defineCommand,
  defineSubcommand,
  type JsonFlag,
  main,
  Option,
  show,
} from "../lib/base/terminal/command.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { findFolders } from "../lib/model/worktree/location.ts";
import { readRepository } from "../lib/model/worktree/repository.ts";

interface RunFlags extends JsonFlag, Omit<Answers, "noPush" | "noExit"> {
  message?: string;
  handoff?: string;
  issueNote?: string[];
  learning?: string[];
  push: boolean;
  exit: boolean;
  dryRun?: boolean;
}

const RUN_HELP = `
A handoff, of about 200 words:
${HANDOFF_OUTLINE.replace(/^/gm, "  ")}

A run that has to ask stops, and names the flag for each answer. Run again with
that flag, and it resumes: the words are remembered, and so is each answer, for
what it was asked about.`;

export function program(): Command {
  const running = 'steward sds run --message "Parse dates" --handoff handoff.md';
  const sds = defineCommand("sds", ["steward sds plan", running, "steward sds exit"]);
  defineSubcommand(sds, "plan", "Show what each phase would do, and change nothing", [
    "steward sds plan",
  ]).action(plan);
  const run = defineSubcommand(sds, "run", "Commit, push, update issues and leave a handoff", [
    running,
    "steward sds run --on-default branch",
  ])
    .option("-m, --message <text>", "the commit's message, which gets WIP: before it")
    .option("--handoff <file>", "the handoff, or - for standard input")
    .option("--issue-note <note>", "such as '12: what is next'; may be repeated", collect)
    .option(
      "--learning <text>",
      "such as 'pitfall 8 #ci: what was learnt'; may be repeated",
      collect,
    )
    .option("--include <path>", "commit a file that would be left out; may be repeated", collect)
    .option("--no-push", "commit, and push nothing")
    .option("--no-exit", "forbid sds exit")
    .option("--dry-run", "show what would be done, and change nothing")
    .addHelpText("afterAll", RUN_HELP)
    .action(shutDown);
  for (const [name, { when, choices }] of Object.entries(QUESTIONS)) {
    run.addOption(
      new Option(`${flagOf(name)} <answer>`, `if ${when}`).choices(Object.keys(choices)),
    );
  }
  run.addOption(
    new Option("--branch <name>", "the new branch for --on-default branch, which it implies")
      .implies({ onDefault: "branch" }),
  );
  defineSubcommand(sds, "exit", "End this session's client, if its shutdown has finished", [
    "steward sds exit",
  ]).action(exit);
  return sds;
}

async function thisSession() {
  const location = findFolders(Deno.cwd());
  const repository = await readRepository(location);
  return { location, repository, client: currentClient(), now: Date.now() };
}

async function plan(flags: JsonFlag): Promise<void> {
  const call = { ...await thisSession(), words: {}, answers: {} };
  show(flags, await planShutdown(findPlaces(), call), renderShutdown);
}

async function shutDown(flags: RunFlags): Promise<void> {
  const { json: _json, dryRun, message, handoff, issueNote, learning, push, exit, ...chosen } =
    flags;
  const places = findPlaces();
  const session = await thisSession();
  const fromRoot = (path: string): string =>
    relative(session.location.root, join(realPath(dirname(path)), basename(path))).replaceAll(
      sep,
      "/",
    );
  const answers: Answers = {
    ...chosen,
    include: chosen.include?.map(fromRoot),
    noPush: !push || undefined,
    noExit: !exit || undefined,
  };
  const draft = handoff === undefined || handoff === "-" ? undefined : fromRoot(handoff);
  const call = { ...session, draft, answers };
  const report = (result: ShutdownResult): void => {
    show(flags, result, renderShutdown);
    if (!result.ok) Deno.exitCode = 1;
  };
  await planThenApply("sds", {
    async plan() {
      const text = handoff === undefined ? undefined : readInput(handoff, MAX_WORDS_BYTES);
      const words = toWords({ message, handoff: text, issueNote, learning });
      if (!dryRun) return words;
      show(flags, await planShutdown(places, { ...call, words }), renderShutdown);
      return undefined;
    },
    paths: () => [dirname(eventLogPath(places, session.repository))],
    async apply(words) {
      const result = await runShutdown(places, { ...call, words });
      report(result);
      const { sessionId } = call.client;
      if (!result.mayExit || !sessionId) return;
      leaveSummary(places, sessionId, renderShutdown(result, { width: 80, colour: false }));
    },
  });
}

async function exit(flags: JsonFlag): Promise<void> {
  const pid = await findClientToEnd(findPlaces(), currentClient());
  // First, since the client may take this process with it.
  show(flags, { pid }, () => "Ending the session.");
  await endClient(pid);
}

if (import.meta.main) await main(program());
