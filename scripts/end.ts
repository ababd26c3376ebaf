#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/**
 * `steward end`: gathers, checks and writes the record of a session.
 *
 * @module
 */

import { currentClient } from "../lib/model/session/client.ts";
import { MAX_DRAFT_BYTES } from "../lib/model/handoff/model.ts";
import { certainSessionId, readSession } from "../lib/commands/end/author.ts";
import { checkRecord, type Setting } from "../lib/commands/end/check.ts";
import { gatherEvidence } from "../lib/commands/end/evidence.ts";
import {
  describeFinding,
  renderEvidence,
  renderFindings,
  renderWritten,
  type Written,
} from "../lib/commands/end/report.ts";
import {
  type Amendment,
  amendRecord,
  isRecordIgnored,
  prepareAmendment,
  type PreparedRecord,
  prepareRecord,
  readCloseOut,
} from "../lib/commands/end/record.ts";
import { storeRecord } from "../lib/model/handoff/records.ts";
import { parseTime } from "../lib/base/clock.ts";
import { readInput } from "../lib/base/files/read.ts";
import { findPlaces, repositoryHandoffs } from "../lib/base/places.ts";
import { type Probe, probe, probeSync } from "../lib/base/probe.ts";
import { harmless } from "../lib/base/text/escape.ts";
import {
  type Command,
  defineCommand,
  defineSubcommand,
  InvalidArgumentError,
  type JsonFlag,
  main,
  show,
} from "../lib/base/terminal/command.ts";
import { warn } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { requireCheckout } from "../lib/model/worktree/find_checkout.ts";
import { findLocation, findLocationOrFolders } from "../lib/model/worktree/location.ts";

type Flags = JsonFlag & { session?: string };

export function program(): Command {
  const end = defineCommand("end", [
    "steward end evidence",
    "steward end check draft.md",
    "steward end write draft.md --slug login-retry",
  ]);
  const subcommand = (usage: string, summary: string, example: string): Command =>
    defineSubcommand(end, usage, summary, [example])
      .option("--session <name>", "the session, if not the one that this runs in");
  subcommand(
    "evidence",
    "Gather the facts of this session",
    "steward end evidence --since 2026-03-01T09:00",
  )
    .option("--since <time>", "when the session began, if its transcript cannot tell", parseStart)
    .action(evidence);
  subcommand(
    "check <file>",
    "Check a draft, from a file or - for standard input",
    "steward end check draft.md",
  )
    .action(check);
  subcommand(
    "write <file>",
    "Check a draft, and store it in the primary checkout",
    "steward end write - --slug login-retry",
  )
    .requiredOption("--slug <slug>", "a few words for the file's name")
    .action(write);
  subcommand(
    "amend <file>",
    "Add to this session's record what its close-out did",
    "steward end amend released.md",
  )
    .option("--record <path>", "the record, if not this session's latest")
    .action(amend);
  return end;
}

function parseStart(text: string): number {
  // A date alone would be read as UTC, and a time as local.
  const time = /^\d{4}-\d\d-\d\d/.test(text)
    ? parseTime(text.length === 10 ? `${text}T00:00` : text)
    : undefined;
  if (time === undefined) throw new InvalidArgumentError("Give a time such as 2026-03-01T09:00.");
  return time;
}

async function readSetting(flags: Flags, locate = findLocation): Promise<Setting> {
  const places = findPlaces();
  const session = readSession(
    places,
    await certainSessionId(places, currentClient(), flags.session),
  );
  return { here: await locate(Deno.cwd()), home: places.home, session };
}

async function evidence(flags: Flags & { since?: number }): Promise<void> {
  const now = Date.now();
  const found = await gatherEvidence(findPlaces(), {
    ...await readSetting(flags),
    since: flags.since,
    now,
  });
  show(flags, found, (_, screen) => renderEvidence(found, screen, now));
}

async function check(file: string, flags: Flags): Promise<void> {
  const { findings } = await checkRecord(
    readInput(file, MAX_DRAFT_BYTES),
    await readSetting(flags),
  );
  const ok = findings.length === 0;
  show(flags, { ok, findings }, (_, screen) => renderFindings(findings, screen));
  if (!ok) Deno.exitCode = 1;
}

function write(file: string, flags: Flags & { slug: string }): Promise<void> {
  return planThenApply<PreparedRecord>("end", {
    async plan() {
      const draft = readInput(file, MAX_DRAFT_BYTES);
      const setting = await readSetting(flags, findLocationOrFolders);
      const record = await prepareRecord(draft, flags.slug, setting, Date.now());
      for (const finding of record.findings) warn(describeFinding(finding));
      return record;
    },
    paths: ({ primary }) => primary === undefined ? [] : [repositoryHandoffs(primary)],
    apply: async (record) => show(flags, await store(record), renderWritten),
  });
}

/** Whatever goes wrong now, the record is either stored or printed. */
async function store(record: PreparedRecord): Promise<Written> {
  const { primary, findings, content } = record;
  const printed = { path: null, ignored: null, findings, closeOut: null, record: content };
  if (primary === undefined) {
    warn("The record is printed and not stored: this is not a git repository.");
    return printed;
  }
  const closeOut =
    orWarn(probeSync(() => readCloseOut(primary)), "The close-out contract is unknown") ?? null;
  const path = orWarn(
    probeSync(() => storeRecord(primary, record)),
    "The record is printed and not stored",
  );
  if (path === null) {
    Deno.exitCode = 1;
    return { ...printed, closeOut };
  }
  const ignored = orWarn(await probe(() => isRecordIgnored(primary, path)), "The record is stored");
  return { path, ignored, findings, closeOut };
}

function orWarn<T>(answer: Probe<T>, consequence: string): T | null {
  if (!answer.ok) warn(`${consequence}. ${answer.reason}`);
  return answer.ok ? answer.value : null;
}

function amend(file: string, flags: Flags & { record?: string }): Promise<void> {
  return planThenApply<Amendment>("end", {
    plan: async () =>
      prepareAmendment(readInput(file, MAX_DRAFT_BYTES), {
        primary: requireCheckout(Deno.cwd(), "Cannot amend the record").primary,
        sessionId: await certainSessionId(findPlaces(), currentClient(), flags.session),
        named: flags.record,
      }, Date.now()),
    paths: ({ primary }) => [repositoryHandoffs(primary)],
    apply(amendment) {
      amendRecord(amendment);
      show(flags, { path: amendment.path }, ({ path }) => `Amended ${harmless(path)}`);
    },
  });
}

if (import.meta.main) await main(program());
