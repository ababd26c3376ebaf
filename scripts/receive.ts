#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-sys=statfs --allow-run=git,ps,lsof,lslocks,ssh
/**
 * `steward receive`: takes in a session, with all its work, from another machine or from a file.
 *
 * @module
 */

import { UsageError, withAction } from "../lib/base/errors.ts";
import { expandHome } from "../lib/base/files/paths.ts";
import { exists } from "../lib/base/files/read.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import {
  type BulkFlags,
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
import { agreeOrRefuse } from "../lib/base/terminal/prompts.ts";
import { Channel } from "../lib/commands/transfer/channel.ts";
import {
  acceptParcel,
  fetchOverSsh,
  reportingTo,
  whileShowing,
  withCount,
} from "../lib/commands/transfer/exchange.ts";
import {
  type IncomingOptions,
  type Placement,
  planIncoming,
} from "../lib/commands/transfer/incoming.ts";
import { storePack } from "../lib/commands/transfer/objects.ts";
import { type ParcelSummary, summaryOf } from "../lib/commands/transfer/parcel.ts";
import { renderReceived, renderSummary, toOffer } from "../lib/commands/transfer/report.ts";
import { parseRemoteName } from "../lib/commands/transfer/ssh.ts";
import { unpackParcel } from "../lib/commands/transfer/unpacking.ts";

interface Flags extends JsonFlag, BulkFlags {
  identity?: string;
  secrets: boolean;
  beside?: boolean;
  repo?: string;
  remoteSteward?: string;
  stdio?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("receive", [
    "steward receive devbox:refunds",
    "steward receive refunds.steward",
    "steward receive refunds.steward --identity key.txt",
  ])
    .argument("[source]", "HOST:NAME, or a file that steward send wrote")
    .option("--identity <path>", "the file with the age key that opens it")
    .option("--no-secrets", "have the host leave out files that seem to be secrets")
    .option("--beside", "if both sides have changed, put it beside the one here")
    .option("--repo <path>", "the project's clone, or where to make one")
    .option("--remote-steward <path>", "the steward command there, if it is not found")
    .addOption(new Option("--stdio").hideHelp());
  return withBulkFlags(command).action((source: string | undefined, flags: Flags) => {
    if (flags.stdio) return receiveFromSender(findPlaces());
    if (source) return withAction(`Cannot receive ${source}`, () => receive(source, flags));
    throw new UsageError("Cannot tell what to receive", "Give HOST:NAME, or a file.");
  });
}

function receive(source: string, flags: Flags): Promise<void> {
  const places = findPlaces();
  const file = expandHome(source, places.home);
  const remote = exists(file) ? undefined : parseRemoteName(source);
  const options: IncomingOptions = {
    repo: flags.repo,
    agree: (question) => agreeOrRefuse(toOffer(question, flags)),
  };
  return planThenApply<Placement>("receive", {
    plan: () =>
      remote
        ? fetchOverSsh(places, { host: remote.host, steward: flags.remoteSteward }, remote.name, {
          ...options,
          secrets: flags.secrets,
          startProgress,
          onSummary: (summary, notes) => showSummary(summary, notes, flags),
        })
        : readFile(places, file, flags, options),
    paths: ({ grants }) => grants,
    async apply(placement) {
      const unpack = () => unpackParcel(places, placement);
      const received = await whileShowing("Unpacking", startProgress, unpack);
      show(flags, received, (_, screen) => renderReceived(received, places, screen));
    },
  });
}

/** Gives whether to go on. */
function showSummary(summary: ParcelSummary, notes: string[], flags: Flags): boolean {
  if (flags.dryRun) {
    const result = { ...summaryOf(summary), dryRun: true };
    show(flags, result, (_, screen) => renderSummary(summary, notes, screen));
  } else inform(renderSummary(summary, notes, screenOf(Deno.stderr)));
  return !flags.dryRun;
}

async function readFile(
  places: Places,
  path: string,
  flags: Flags,
  options: IncomingOptions,
): Promise<Placement | undefined> {
  const { checkSource, openParcelFile, readIdentities } = await import(
    "../lib/commands/transfer/encrypted_file.ts"
  );
  if (!flags.secrets) {
    throw new UsageError(
      "Cannot leave secrets out of a file",
      "Give --no-secrets to steward send.",
    );
  }
  const key = checkSource(path) === "passphrase"
    ? { passphrase: await readPassphrase({ isNew: false }) }
    : { keys: readIdentities(flags.identity && expandHome(flags.identity, places.home)) };
  const { label, pack } = await openParcelFile(path, key);
  if (!showSummary({ ...label, secrets: [] }, [], flags)) return undefined;
  await storePack(places, label, withCount(pack, "Read", startProgress));
  return await planIncoming(places, label, options);
}

/** What `steward send` starts through ssh. */
function receiveFromSender(places: Places): Promise<void> {
  const channel = new Channel(Deno.stdin.readable, Deno.stderr.writable.getWriter());
  return planThenApply<Placement>("receive", {
    plan: () => reportingTo(channel, () => acceptParcel(places, channel)),
    paths: ({ grants }) => grants,
    apply: (placement) =>
      reportingTo(
        channel,
        async () => await channel.send("received", await unpackParcel(places, placement)),
      ),
  });
}

if (import.meta.main) await main(program());
