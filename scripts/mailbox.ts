#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-write=${HOME}/.claude/handoffs --allow-run=git
/**
 * `steward mailbox`: carries a note across `/clear` and `/compact`.
 *
 * @module
 */

import { MAX_CONTEXT_CHARACTERS } from "../lib/adapters/agents/hook.ts";
import { currentClient } from "../lib/model/session/client.ts";
import { fence } from "../lib/base/text/fence.ts";
import { reinit } from "../lib/commands/mailbox/deliver.ts";
import { parseNote, SECTIONS } from "../lib/model/handoff/note.ts";
import { deleteNotes, findExpiredNotes, KEPT_DAYS } from "../lib/commands/mailbox/prune.ts";
import {
  noteWarnings,
  renderExpired,
  renderNoteList,
  summarizeNote,
} from "../lib/commands/mailbox/report.ts";
import { consumeNote, listNotes, requireNote, stageNote } from "../lib/model/handoff/mailbox.ts";
import { MAX_DRAFT_BYTES } from "../lib/model/handoff/model.ts";
import { type StubRequest, writeStubs } from "../lib/model/handoff/stub.ts";
import { StewardError, UsageError } from "../lib/base/errors.ts";
import { readInput } from "../lib/base/files/read.ts";
import { findPlaces } from "../lib/base/places.ts";
import { harmless, harmlessLines } from "../lib/base/text/escape.ts";
import { plural } from "../lib/base/text/format.ts";
import {
  type BulkFlags,
  type Command,
  defineCommand,
  defineSubcommand,
  type JsonFlag,
  main,
  Option,
  parseAmount,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { inform, printJson, screenOf, warn } from "../lib/base/terminal/output.ts";
import { receivedStep } from "../lib/base/terminal/plan.ts";
import { requireConsent } from "../lib/base/terminal/prompts.ts";
import { findLocation } from "../lib/model/worktree/location.ts";

const NOTE_FORMAT = `
A note, in which written_at and branch are filled in if left out:
  ---
  title: One line
  goal: One line
  ---
  # Handoff: <title>
${SECTIONS.map((name) => `  ## ${name}`).join("\n")}
A section with nothing to say says "None."`;

export function program(): Command {
  const mailbox = defineCommand("mailbox", [
    "steward mailbox write note.md",
    "steward mailbox list",
    "steward mailbox consume 3f9a1c07",
  ]);
  defineSubcommand(mailbox, "write <file>", "Stage a note, from a file or - for standard input", [
    "steward mailbox write note.md",
  ]).addHelpText("after", NOTE_FORMAT).action(write);
  defineSubcommand(mailbox, "list", "List this repository's unread notes", [
    "steward mailbox list --all --consumed",
  ])
    .option("--all", "of every repository")
    .option("--consumed", "with those that were consumed")
    .action(list);
  defineSubcommand(mailbox, "show <token>", "Print a note, and leave it as it is", [
    "steward mailbox show 3f9a1c07",
  ]).action(showNote);
  defineSubcommand(mailbox, "consume <token>", "Print a note, and mark it as read", [
    "steward mailbox consume 3f9a1c07",
  ]).action(consume);
  defineSubcommand(mailbox, "reinit", "Load the note that this client staged, else give a menu", [
    "steward mailbox reinit",
  ])
    .addOption(
      new Option("--source <source>", "how the session began")
        .choices(["clear", "compact", "startup", "resume", "fork"]).default("clear"),
    )
    .action(load);
  withBulkFlags(
    defineSubcommand(mailbox, "prune", `Delete notes consumed over ${KEPT_DAYS} days ago`, [
      "steward mailbox prune --dry-run",
      "steward mailbox prune --unread 90 --yes",
    ]),
  )
    .option("--unread <days>", "also delete unread notes of at least this age", parseAmount)
    .action(prune);
  mailbox.command("stubs", { hidden: true }).action(stubs);
  return mailbox;
}

async function write(file: string, flags: JsonFlag): Promise<void> {
  const draft = readInput(file, MAX_DRAFT_BYTES);
  const note = parseNote(draft);
  const request = { cwd: Deno.cwd(), owner: currentClient(), now: Date.now() };
  const staged = summarizeNote(await stageNote(findPlaces(), note, request));
  const warnings = noteWarnings(note, draft);
  warnings.forEach(warn);
  show(flags, { ...staged, warnings }, ({ token, path }) => `Staged ${token}: ${harmless(path)}`);
}

async function list(flags: JsonFlag & { all?: boolean; consumed?: boolean }): Promise<void> {
  const { handoffs, unreadable } = await listNotes(
    findPlaces(),
    await findLocation(Deno.cwd()),
    flags,
  );
  for (const { reason } of unreadable) warn(reason);
  show(
    flags,
    handoffs.map(summarizeNote),
    (notes, screen) => renderNoteList(notes, screen, Date.now()),
  );
}

async function showNote(token: string, flags: JsonFlag): Promise<void> {
  const note = await requireNote(findPlaces(), token);
  show(flags, { ...summarizeNote(note), text: note.text }, ({ text }) => harmlessLines(text));
}

async function consume(token: string, flags: JsonFlag): Promise<void> {
  const places = findPlaces();
  const found = await requireNote(places, token);
  const note = await consumeNote(places, found, Date.now());
  if (!note) {
    throw new StewardError(`Cannot consume ${found.token}: it has been consumed already`, {
      fix: `To read it all the same, run steward mailbox show ${found.token}`,
    });
  }
  show(flags, { ...summarizeNote(note), text: note.text }, ({ text }) => fence(text));
}

async function load(flags: JsonFlag & { source: string }): Promise<void> {
  const result = await reinit(findPlaces(), {
    source: flags.source,
    client: currentClient(),
    cwd: Deno.cwd(),
    // Under the limit, with the line break that ends the output.
    budget: MAX_CONTEXT_CHARACTERS - 2,
    now: Date.now(),
  });
  const notes = result.notes.map(summarizeNote);
  show(flags, { ...result, notes }, ({ text }) => text || "No unread notes.");
}

async function prune(flags: JsonFlag & BulkFlags & { unread?: number }): Promise<void> {
  const places = findPlaces();
  let notes = await findExpiredNotes(places, Date.now(), flags.unread);
  if (!flags.dryRun && notes.length > 0) {
    if (!flags.yes) inform(renderExpired("Found", notes, screenOf(Deno.stderr)));
    await requireConsent(`Delete ${plural(notes.length, "note")}?`, flags.yes);
    notes = deleteNotes(places, notes);
  }
  const verb = flags.dryRun ? "Would delete" : "Deleted";
  show(
    flags,
    { dryRun: flags.dryRun ?? false, notes },
    (_, screen) => renderExpired(verb, notes, screen),
  );
}

async function stubs(): Promise<void> {
  const requests = receivedStep<StubRequest[]>()?.plan;
  if (!requests) {
    throw new UsageError(
      "Cannot write stubs: no sweep asked for any",
      "Run steward sweep --write-resume.",
    );
  }
  printJson(await writeStubs(requests, Date.now()));
}

if (import.meta.main) await main(program());
