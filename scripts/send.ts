#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-write=${HOME}/.local/share/steward --allow-run=git,ps,lsof,lslocks,ssh
/**
 * `steward send`: sends a session, with all its work, to another machine or into a file.
 *
 * @module
 */

import { UsageError, withAction } from "../lib/base/errors.ts";
import { expandHome, realPath } from "../lib/base/files/paths.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import {
  type BulkFlags,
  collect,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  Option,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { inform, screenOf } from "../lib/base/terminal/output.ts";
import { readPassphrase } from "../lib/base/terminal/passphrase.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { startProgress } from "../lib/base/terminal/progress.ts";
import { agreeOrRefuse, requireConsent } from "../lib/base/terminal/prompts.ts";
import { Channel } from "../lib/commands/transfer/channel.ts";
import type { FileKey } from "../lib/commands/transfer/encrypted_file.ts";
import {
  reportingTo,
  sendOverSsh,
  serveParcel,
  whileShowing,
  withCount,
} from "../lib/commands/transfer/exchange.ts";
import { readPack } from "../lib/commands/transfer/objects.ts";
import { type Outgoing, planOutgoing } from "../lib/commands/transfer/outgoing.ts";
import { noteSent, packParcel } from "../lib/commands/transfer/packing.ts";
import { type ParcelSummary, summaryOf } from "../lib/commands/transfer/parcel.ts";
import { renderSent, renderSummary, type Sent, toOffer } from "../lib/commands/transfer/report.ts";
import { requireHost } from "../lib/commands/transfer/ssh.ts";

interface Flags extends JsonFlag, BulkFlags {
  file?: string;
  recipient?: string[];
  secrets: boolean;
  beside?: boolean;
  repo?: string;
  remoteSteward?: string;
  stdio?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("send", [
    "steward send refunds devbox",
    "steward send refunds devbox --no-secrets",
    "steward send refunds --file refunds.steward",
  ])
    .argument("[name]", "a session's worktree, branch, title or id")
    .argument("[host]", "as you would give it to ssh")
    .option("--file <path>", "write an encrypted file instead")
    .option("--recipient <key>", "encrypt it to this age public key, not a passphrase", collect)
    .option("--no-secrets", "leave out files that seem to be secrets, such as .env")
    .option("--beside", "if both sides have changed, put this one beside the one there")
    .option("--repo <path>", "the project's clone there, or where to make one")
    .option("--remote-steward <path>", "the steward command there, if it is not found")
    .addOption(new Option("--stdio").hideHelp());
  return withBulkFlags(command).action(run);
}

async function run(
  name: string | undefined,
  host: string | undefined,
  flags: Flags,
): Promise<void> {
  const places = findPlaces();
  const { file, recipient } = flags;
  if (flags.stdio) {
    const channel = new Channel(Deno.stdin.readable, Deno.stdout.writable.getWriter());
    await reportingTo(channel, () => serveParcel(places, channel));
  } else if (name && file && host === undefined) {
    const path = realPath(expandHome(file, places.home));
    await withAction(`Cannot send ${name}`, () => sendToFile(places, name, path, flags));
  } else if (name && host !== undefined && file === undefined && !recipient) {
    requireHost(host);
    await withAction(`Cannot send ${name}`, () => sendToHost(places, name, host, flags));
  } else {
    throw new UsageError(
      "Cannot tell what to send, or where",
      "Run steward send NAME HOST, or steward send NAME --file FILE. Only a file takes --recipient.",
    );
  }
}

/** Shows what would leave, and asks if git does not know all of it. Gives false for a dry run. */
async function mayLeave({ summary, notes }: Outgoing, to: string, flags: Flags): Promise<boolean> {
  if (flags.dryRun) {
    const result: Sent = { ...summary, to, bytes: 0, dryRun: true, received: null };
    show(flags, result, (_, screen) => renderSummary(summary, notes, screen));
    return false;
  }
  inform(renderSummary(summary, notes, screenOf(Deno.stderr)));
  if (summary.ignored.length + summary.secrets.length > 0) {
    await requireConsent(`Send these to ${to}?`, flags.yes);
  }
  return true;
}

function showSent(
  { home }: Places,
  flags: Flags,
  label: ParcelSummary,
  outcome: Pick<Sent, "to" | "bytes" | "received">,
): void {
  const skipped = [...label.skipped, ...outcome.received?.skipped ?? []];
  const result: Sent = { ...summaryOf(label), ...outcome, skipped, dryRun: false };
  show(flags, result, (_, screen) => renderSent(result, home, screen));
}

async function sendToHost(places: Places, name: string, host: string, flags: Flags): Promise<void> {
  const outgoing = await planOutgoing(places, name, { secrets: flags.secrets });
  if (!await mayLeave(outgoing, host, flags)) return;
  const target = { host, steward: flags.remoteSteward };
  const { label, ...outcome } = await sendOverSsh(places, target, outgoing, {
    repo: flags.repo,
    startProgress,
    agree: (question) => agreeOrRefuse(toOffer(question, flags, host)),
  });
  showSent(places, flags, label, { to: host, ...outcome });
}

async function sendToFile(places: Places, name: string, file: string, flags: Flags): Promise<void> {
  const { checkDestination, grantsForFile, writeParcelFile } = await import(
    "../lib/commands/transfer/encrypted_file.ts"
  );
  const { secrets, recipient: keys } = flags;
  await planThenApply<{ sessionId: string; key: FileKey }>("send", {
    async plan() {
      const isTaken = checkDestination(file, keys ?? []);
      const outgoing = await planOutgoing(places, name, { secrets, file });
      if (!await mayLeave(outgoing, file, flags)) return undefined;
      if (isTaken) await requireConsent(`Replace ${file}?`, flags.yes);
      const key = keys ? { keys } : { passphrase: await readPassphrase({ isNew: true }) };
      return { sessionId: outgoing.summary.sessionId, key };
    },
    paths: () => grantsForFile(file),
    async apply({ sessionId, key }) {
      const outgoing = await planOutgoing(places, sessionId, { secrets, file });
      const label = await whileShowing(
        "Packing",
        startProgress,
        () => packParcel(places, outgoing),
      );
      const bytes = await readPack(
        places,
        label,
        [],
        (pack) => writeParcelFile(file, key, label, withCount(pack, "Written", startProgress)),
      );
      await noteSent(places, label, file);
      showSent(places, flags, label, { to: file, bytes, received: null });
    },
  });
}

if (import.meta.main) await main(program());
