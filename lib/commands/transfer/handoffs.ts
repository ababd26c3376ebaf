/** The handoffs that go with a session. On arrival each is a file in the repository's handoffs. */

import { basename } from "../../base/files/quick_path.ts";
import { readWrittenText } from "../../base/files/read.ts";
import { type Places, repositoryHandoffs } from "../../base/places.ts";
import type { Checkout } from "../../git/checkout.ts";
import { choose } from "../../model/handoff/choose.ts";
import { listNotes } from "../../model/handoff/mailbox.ts";
import { type Handoff, handoffOrigin } from "../../model/handoff/model.ts";
import { listRecords } from "../../model/handoff/records.ts";
import { listShutdownHandoffs } from "../../model/handoff/shutdown_handoffs.ts";
import { createHandoff } from "../../model/handoff/write.ts";
import { findLocation, type WorktreeLocation } from "../../model/worktree/location.ts";
import { identifyRepository } from "../../model/worktree/repository.ts";
import { readConfig } from "../../git/config.ts";
import { listRemotes } from "../../git/remote/remotes.ts";
import type { CheckoutSurvey } from "../../store/snapshots/survey.ts";
import type { ParcelContents } from "./parcel.ts";

const MOST_HANDOFFS = 5;

async function listAll(
  places: Places,
  here: WorktreeLocation,
  checkout: Checkout,
): Promise<Handoff[]> {
  const repository = identifyRepository(checkout, listRemotes(await readConfig(checkout.root)));
  return [
    listRecords(repositoryHandoffs(checkout.primary)),
    listShutdownHandoffs(places, repository),
    await listNotes(places, here),
  ].flatMap(({ handoffs }): Handoff[] => handoffs);
}

/** Those that `pickup` would choose from there, and the session's own. */
export async function listOwnHandoffs(
  places: Places,
  { checkout, branch }: CheckoutSurvey,
  sessionId: string,
): Promise<ParcelContents["handoffs"]> {
  const here = { ...checkout, checkout, branch };
  const all = await listAll(places, here, checkout);
  const own = all.filter((one) => one.sessionId === sessionId)
    .sort((a, b) => b.writtenAt - a.writtenAt);
  return [...new Set([...choose(all, handoffOrigin(here)).chosen, ...own])].slice(0, MOST_HANDOFFS)
    .map(({ path }) => ({ name: basename(path), text: readWrittenText(path) ?? "" }));
}

/** Adds those that are not here yet. None is overwritten. */
export async function writeHandoffs(
  places: Places,
  checkout: Checkout,
  handoffs: ParcelContents["handoffs"],
): Promise<void> {
  if (handoffs.length === 0) return;
  const here = await listAll(places, await findLocation(checkout.root), checkout);
  const known = new Set(here.map(({ path }) => readWrittenText(path)));
  for (const { name, text } of handoffs.filter(({ text }) => !known.has(text))) {
    createHandoff({
      base: checkout.primary,
      folder: repositoryHandoffs(checkout.primary),
      nameFor: (attempt) => attempt === 0 ? name : name.replace(/\.md$/i, `-${attempt + 1}.md`),
    }, text);
  }
}
