/** What the SessionStart hook tells a new session. It loads no package and uses no network. */

import { sameWorktree } from "../handoff/choose.ts";
import { fence } from "../handoff/fence.ts";
import { cut, excerpt } from "../handoff/markdown.ts";
import type { Handoff, Listing } from "../handoff/model.ts";
import { identifyRepository, listShutdownHandoffs } from "../handoff/shutdown.ts";
import { DAY, formatDuration } from "../system/clock.ts";
import type { Places } from "../system/places.ts";
import { probeSync } from "../system/probe.ts";
import { findIdentity, type Identity, listOtherClones } from "./identity.ts";
import { readLearnings, storesOf } from "./learnings.ts";

/** How long a handoff or an ending is news. */
export const RECENT: number = 30 * DAY;

const HANDOFFS_READ = 50;
const HANDOFFS_SHOWN = 3;
const HANDOFFS_NAMED = 5;
const LEARNINGS_SHOWN = 3;
const LEARNING_CHARACTERS = 240;
/** With less room than this each, fewer handoffs are shown. */
const LEAST_SHARE = 600;
/** For the blank line between two texts, and for what the fence escapes in one. */
const SLACK = 50;

/** The latest recent handoff from each checkout of the repository: this one's, then by age. */
export function listLatestHandoffs(places: Places, identity: Identity, now: number): Listing {
  // With no remote to name it, each clone of a workspace is a repository of its own.
  const clones = identity.remote === undefined ? listOtherClones(identity) : [];
  const listings = [identity, ...clones.map((primary) => identifyRepository({ primary }, []))]
    .map((each) =>
      listShutdownHandoffs(places, each, { since: now - RECENT, limit: HANDOFFS_READ })
    );
  const isOwn = (handoff: Handoff): number =>
    Number(sameWorktree(handoff, { worktreePath: identity.root }));
  const handoffs = listings.flatMap(({ handoffs }) => handoffs)
    .sort((a, b) => isOwn(b) - isOwn(a) || b.writtenAt - a.writtenAt)
    .filter((one, index, all) => all.findIndex((other) => sameWorktree(one, other)) === index);
  return { handoffs, unreadable: listings.flatMap(({ unreadable }) => unreadable) };
}

/** The latest handoffs and the best learnings, fenced, in at most `budget` characters. */
export async function startupNote(
  { places, cwd, now, budget }: { places: Places; cwd: string; now: number; budget: number },
): Promise<string | undefined> {
  const identity = await findIdentity(cwd);
  const { handoffs } = listLatestHandoffs(places, identity, now);
  const stores = await storesOf(places, identity);
  // A store that cannot be read must not keep the handoffs back. `steward startup` reports it.
  const learnt = probeSync(() => readLearnings(stores, now));
  const learnings = (learnt.ok ? learnt.value : []).slice(0, LEARNINGS_SHOWN)
    .map(({ type, content }) => `- ${type}: ${excerpt(content, LEARNING_CHARACTERS)}`);
  if (handoffs.length === 0 && learnings.length === 0) return undefined;

  const origin = ({ agent, branch, worktreePath, writtenAt }: Handoff): string =>
    `${worktreePath === identity.root ? "this checkout" : `${agent} in ${worktreePath}`}, ` +
    `on ${branch ?? "no branch"}, ${formatDuration(now - writtenAt)} ago`;
  const count = Math.max(1, Math.min(HANDOFFS_SHOWN, Math.floor(budget / LEAST_SHARE) - 1));
  const shown = handoffs.slice(0, count);
  const named = handoffs.slice(count, count + HANDOFFS_NAMED)
    .map((handoff) => `- ${excerpt(handoff.title, 80)} (${origin(handoff)}): ${handoff.path}`);
  const lists = [...titled("Other handoffs:", named), ...titled("Learnt earlier:", learnings)];
  const room = budget - fence(lists.join("\n\n")).length;
  const share = Math.max(LEAST_SHARE, Math.floor(room / shown.length) - SLACK);
  const texts = shown.map((handoff) =>
    shorten(`Handoff from ${origin(handoff)}: ${handoff.path}\n\n${handoff.text}`, share)
  );
  return fence([...texts, ...lists].join("\n\n"), { budget, path: shown[0]?.path }) || undefined;
}

function titled(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [[title, ...lines].join("\n")] : [];
}

function shorten(text: string, maxLength: number): string {
  const mark = "\n[The rest is in the file.]";
  return text.length <= maxLength ? text : cut(text, maxLength - mark.length) + mark;
}
