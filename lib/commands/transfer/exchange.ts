/**
 * What the two sides say over ssh. The one that was started there says hello first.
 *
 * Sending: `offer` with the label, `have` with the parcels that are there, and the pack. Then come
 * any `question`, each with its `answer`, and `received`.
 *
 * Fetching: `want` with a name, `summary`, `go`, then the same as far as the pack, and `taken`.
 */

import { messageOf, StewardError } from "../../base/errors.ts";
import { asText } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { parseAs, v } from "../../base/records/schema.ts";
import { formatBytes } from "../../base/text/format.ts";
import { type Channel, ChannelClosedError } from "./channel.ts";
import {
  type IncomingOptions,
  type Placement,
  planIncoming,
  type TransferQuestion,
} from "./incoming.ts";
import { listParcels, readPack, storePack } from "./objects.ts";
import { type Outgoing, planOutgoing } from "./outgoing.ts";
import { noteSent, packParcel } from "./packing.ts";
import {
  PARCEL_VERSION,
  type ParcelLabel,
  type ParcelSummary,
  parseLabel,
  SKIPPED,
  SUMMARY,
} from "./parcel.ts";
import type { Received } from "./report.ts";
import { overSsh, type SshTarget } from "./ssh.ts";

/** Shows how far a step has come, until it is disposed of. Nothing else is printed meanwhile. */
export type StartProgress = () => { update(text: string): void } & Disposable;

const HAVE = v.object({ commits: v.array(v.string()) });
const PREVIEW = v.object({ summary: SUMMARY, notes: v.array(v.string()) });

const QUESTION = v.object({
  about: v.picklist(["clone", "beside"]),
  message: v.string(),
  question: v.string(),
});

const RECEIVED = v.object({
  sessionId: v.string(),
  name: v.string(),
  cwd: v.string(),
  branch: v.nullable(v.string()),
  action: v.picklist(["create", "beside", "update", "none"]),
  snapshotId: v.nullable(v.string()),
  skipped: SKIPPED,
});

/** Passes bytes on, and shows how many have gone by. */
export async function* withCount(
  chunks: AsyncIterable<Uint8Array>,
  verb: string,
  startProgress: StartProgress | undefined,
): AsyncGenerator<Uint8Array> {
  using progress = startProgress?.();
  let bytes = 0;
  for await (const chunk of chunks) {
    progress?.update(`${verb} ${formatBytes(bytes += chunk.length)}`);
    yield chunk;
  }
}

export async function whileShowing<T>(
  text: string,
  startProgress: StartProgress | undefined,
  work: () => Promise<T>,
): Promise<T> {
  using progress = startProgress?.();
  progress?.update(text);
  return await work();
}

async function giveParcel(
  places: Places,
  channel: Channel,
  outgoing: Outgoing,
  { repo, startProgress }: { repo?: string; startProgress?: StartProgress },
): Promise<ParcelLabel> {
  const text = `Packing ${formatBytes(outgoing.summary.size)}`;
  const label = await whileShowing(text, startProgress, () => packParcel(places, outgoing));
  await channel.send("offer", { label, repo });
  const { commits } = parseAs(HAVE, await channel.receive("have"), "the answer");
  await readPack(
    places,
    label,
    commits,
    (pack) => channel.sendBytes(withCount(pack, "Sent", startProgress)),
  );
  return label;
}

async function takeParcel(
  places: Places,
  channel: Channel,
  startProgress?: StartProgress,
): Promise<{ label: ParcelLabel; repo?: string }> {
  const offer = await whileShowing("Packing there", startProgress, () => channel.receive("offer"));
  const label = parseLabel(offer.label);
  await channel.send("have", { commits: await listParcels(places, label.workId) });
  await storePack(places, label, withCount(channel.receiveBytes(), "Received", startProgress));
  return { label, repo: asText(offer.repo) };
}

/** `bytes` is all that went into the connection. */
export function sendOverSsh(
  places: Places,
  target: SshTarget,
  outgoing: Outgoing,
  options: IncomingOptions & { startProgress: StartProgress },
): Promise<{ label: ParcelLabel; received: Received; bytes: number }> {
  return overSsh(target, "receive", async (channel) => {
    const label = await giveParcel(places, channel, outgoing, options);
    for (;;) {
      const message = await whileShowing(
        "Unpacking there",
        options.startProgress,
        () => channel.receive("question", "received"),
      );
      if (message.type === "received") {
        await noteSent(places, label, target.host);
        return { label, received: parseAs(RECEIVED, message, "the answer"), bytes: channel.sent };
      }
      await options.agree(parseAs(QUESTION, message, "the question"));
      await channel.send("answer");
    }
  });
}

/** The other side of {@linkcode sendOverSsh}, up to the plan. A no is the end of the connection. */
export async function acceptParcel(places: Places, channel: Channel): Promise<Placement> {
  await channel.send("hello", { version: PARCEL_VERSION });
  const { label, repo } = await takeParcel(places, channel);
  const agree = async (question: TransferQuestion): Promise<void> => {
    await channel.send("question", question);
    await channel.receive("answer");
  };
  return await planIncoming(places, label, { repo, agree });
}

export interface FetchOptions extends IncomingOptions {
  secrets: boolean;
  startProgress: StartProgress;
  /** Told what would come. Nothing does if it gives false. */
  onSummary(summary: ParcelSummary, notes: string[]): boolean;
}

export function fetchOverSsh(
  places: Places,
  target: SshTarget,
  name: string,
  options: FetchOptions,
): Promise<Placement | undefined> {
  return overSsh(target, "send", async (channel) => {
    await channel.send("want", { name, secrets: options.secrets });
    const { summary, notes } = parseAs(PREVIEW, await channel.receive("summary"), "the answer");
    if (!options.onSummary(summary, notes)) return undefined;
    await channel.send("go");
    const { label } = await takeParcel(places, channel, options.startProgress);
    if (label.sessionId !== summary.sessionId) throw new StewardError("another session came");
    const placement = await planIncoming(places, label, options);
    await channel.send("taken");
    return placement;
  });
}

/** The other side of {@linkcode fetchOverSsh}. */
export async function serveParcel(places: Places, channel: Channel): Promise<void> {
  await channel.send("hello", { version: PARCEL_VERSION });
  const { name, secrets } = await channel.receive("want");
  const outgoing = await planOutgoing(places, asText(name) ?? "", { secrets: secrets === true });
  await channel.send("summary", { summary: outgoing.summary, notes: outgoing.notes });
  await channel.receive("go");
  const label = await giveParcel(places, channel, outgoing, {});
  await channel.receive("taken");
  await noteSent(places, label, "another machine");
}

/** For the side that ssh started, whose failures are the other side's to show. */
export async function reportingTo<T>(
  channel: Channel,
  work: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ChannelClosedError) return undefined;
    const fix = error instanceof StewardError ? error.fix : undefined;
    await channel.send("error", { message: messageOf(error), fix });
    return undefined;
  }
}
