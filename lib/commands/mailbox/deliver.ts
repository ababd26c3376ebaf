/** What the mailbox gives a session as it starts. This path loads no package. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { formatDuration } from "../../base/clock.ts";
import type { Places } from "../../base/places.ts";
import { excerpt, plural } from "../../base/text/format.ts";
import type { Client } from "../../interfaces/client.ts";
import { readRegistry } from "../../model/session/client.ts";
import { findLocation } from "../../model/worktree/location.ts";
import { fence } from "../../base/text/fence.ts";
import { NO_BRANCH } from "../../model/handoff/header.ts";
import type { Listing } from "../../model/handoff/model.ts";
import {
  consumeNote,
  findNotesBeforeClear,
  findOwnNotes,
  findUnread,
  sampleNotes,
  type StagedNote,
} from "../../model/handoff/mailbox.ts";

const MAX_LOADED = 3;
const MENU_LENGTH = 8;

/** A session's start. */
export interface ReinitRequest {
  /** As SessionStart gives it: `startup`, `resume`, `clear`, `compact` or `fork`. */
  source: string;
  client: Client;
  cwd: string;
  /** The most characters that the text may have. */
  budget: number;
  now: number;
}

/** What to tell the model. */
export interface Reinit {
  /** `shown` is a note loaded in an unattended run, and so left unread. */
  outcome: "loaded" | "shown" | "menu" | "empty";
  /** Within the budget, and empty if there is nothing to say. */
  text: string;
  /** The notes that the text holds or offers. */
  notes: StagedNote[];
}

/** Loads the note that this client staged before a clear or a compaction, else offers a menu. */
export async function reinit(places: Places, request: ReinitRequest): Promise<Reinit> {
  const { source, client, cwd, budget, now } = request;
  const here = await findLocation(cwd);
  const unread = await findUnread(places, here);
  const continues = source === "clear" || source === "compact";
  const own = source === "clear" && agentNamed(client.agent).sharesProcess
    ? findNotesBeforeClear(unread, here, now)
    : continues
    ? findOwnNotes(places, unread, client, now)
    : [];
  // All of them are loaded or none, or the next clear would load a stale one. A note is consumed
  // only if there is room at least to say where it is.
  const fits = own.every((note) => renderNote(note, budget / own.length / 2, now) !== "");
  if (own.length <= MAX_LOADED && fits) {
    const notes: StagedNote[] = [];
    // A background session says that it is unattended even while somebody is attached.
    const isAttended = client.attended ||
      (own.length > 0 &&
        readRegistry(places).some((one) => one.pid === client.pid && one.background));
    for (const note of own) {
      const taken = isAttended ? await consumeNote(places, note, now) : note;
      if (taken) notes.push(taken);
    }
    const outcome = isAttended ? "loaded" : "shown";
    if (notes.length > 0) return { outcome, text: renderNotes(notes, budget, now), notes };
  }
  const menu = await sampleNotes(unread, here, MENU_LENGTH);
  if (menu.handoffs.length + menu.unreadable.length === 0) {
    return { outcome: "empty", text: "", notes: [] };
  }
  return {
    outcome: "menu",
    text: renderMenu(menu, unread.names.length, budget, now),
    notes: menu.handoffs,
  };
}

/** The newest gets what room the others leave, and they get an equal share at most. */
function renderNotes([newest, ...earlier]: StagedNote[], budget: number, now: number): string {
  const share = Math.floor(budget / (earlier.length + 1)) - 2;
  const rest = earlier.map((note) => `\n\n${renderNote(note, share, now)}`).join("");
  return (newest ? renderNote(newest, budget - rest.length, now) : "") + rest;
}

function renderNote(
  { token, text, path, writtenAt }: StagedNote,
  budget: number,
  now: number,
): string {
  const lead = `Mailbox note ${token}, which this client staged ${
    formatDuration(now - writtenAt)
  } ago:\n`;
  const fenced = fence(text, { budget: Math.floor(budget) - lead.length, path });
  return fenced && lead + fenced;
}

function renderMenu(
  { handoffs, unreadable }: Listing<StagedNote>,
  total: number,
  budget: number,
  now: number,
): string {
  const lead = `This repository's mailbox has ${plural(total, "unread note")}. None was loaded: ` +
    "a note may be another session's. If the user wants to go on from one, run " +
    "`steward mailbox consume TOKEN`. `steward mailbox list` shows them all.\n";
  const rows = [
    ...handoffs.map(({ token, title, goal, branch = NO_BRANCH, writtenAt }) =>
      `- ${token}: ${excerpt(title, 80)} | goal: ${excerpt(goal, 160)} | ` +
      `branch: ${excerpt(branch, 80)} | ${formatDuration(now - writtenAt)} old`
    ),
    ...unreadable.map(({ reason }) => `- ${reason}`),
  ];
  const fenced = fence(rows.join("\n"), { budget: budget - lead.length });
  return lead.length <= budget ? (lead + fenced).trimEnd() : "";
}
