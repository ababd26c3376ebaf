/** What the SessionStart hook tells a new session. It loads no package and uses no network. */

import { sameWorktree } from "../../model/handoff/choose.ts";
import { fence } from "../../base/text/fence.ts";
import type { Handoff, Listing } from "../../model/handoff/model.ts";
import { listShutdownHandoffs } from "../../model/handoff/shutdown_handoffs.ts";
import { readLearnings, storesOf } from "../../model/learnings/store.ts";
import { DAY, formatDuration } from "../../base/clock.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { cut, excerpt } from "../../base/text/format.ts";
import { checkoutLabel } from "../../model/worktree/agent_name.ts";
import { findFolders } from "../../model/worktree/location.ts";
import {
  identifyRepository,
  listOtherClones,
  readRepository,
  type RepositoryIdentity,
} from "../../model/worktree/repository.ts";

/** How long a handoff or an ending is news. */
export const RECENT: number = 30 * DAY;

const HANDOFFS_READ = 25;
const HANDOFFS_SHOWN = 5;
const HANDOFFS_QUOTED = 3;
const LEARNINGS_SHOWN = 3;
const LEARNING_CHARACTERS = 240;
const GAP = "\n\n";
/** For a gap, and for what the fence escapes in a text. */
const SLACK = 50;

/** The latest recent handoff from each checkout of the repository: this one's, then by age. */
export function listLatestHandoffs(
  places: Places,
  repository: RepositoryIdentity,
  root: string,
  now: number,
): Listing {
  // With no remote to name it, each clone of a workspace is a repository of its own.
  const clones = repository.remote === undefined ? listOtherClones(repository) : [];
  const listings = [repository, ...clones.map((primary) => identifyRepository({ primary }, []))]
    .map((each) =>
      listShutdownHandoffs(places, each, { since: now - RECENT, limit: HANDOFFS_READ })
    );
  const isOwn = (handoff: Handoff): number => Number(sameWorktree(handoff, { worktreePath: root }));
  const handoffs = listings.flatMap(({ handoffs }) => handoffs)
    .sort((a, b) => isOwn(b) - isOwn(a) || b.writtenAt - a.writtenAt)
    .filter((one, index, all) => all.findIndex((other) => sameWorktree(one, other)) === index);
  return { handoffs, unreadable: listings.flatMap(({ unreadable }) => unreadable) };
}

/** The latest handoffs and the best learnings, fenced, in at most `budget` characters. */
export async function startupNote(
  { places, cwd, now, budget }: { places: Places; cwd: string; now: number; budget: number },
): Promise<string | undefined> {
  const folders = findFolders(cwd);
  const { root } = folders;
  const repository = await readRepository(folders);
  const { handoffs } = listLatestHandoffs(places, repository, root, now);
  const stores = await storesOf(places, repository);
  // A store that cannot be read must not keep the handoffs back. `steward startup` reports it.
  const learnt = probeSync(() => readLearnings(stores, now));
  const learnings = (learnt.ok ? learnt.value : []).slice(0, LEARNINGS_SHOWN)
    .map(({ type, content }) => `- ${type}: ${excerpt(content, LEARNING_CHARACTERS)}`);
  if (handoffs.length === 0 && learnings.length === 0) return undefined;

  const origin = ({ agent, branch, worktreePath = "", writtenAt }: Handoff): string =>
    `${worktreePath === root ? "this checkout" : checkoutLabel(worktreePath, agent)}, ` +
    `on ${branch ?? "no branch"}, ${formatDuration(now - writtenAt)} ago`;
  const quote = (handoff: Handoff): string =>
    `Handoff from ${origin(handoff)}: ${handoff.path}\n\n${handoff.text}`;
  const name = (handoff: Handoff): string =>
    `- ${excerpt(handoff.title, 80)} (${origin(handoff)}): ${handoff.path}`;
  const quoting = (count: number): string[] => [
    ...handoffs.slice(0, count).map(quote),
    ...titled("Other handoffs:", handoffs.slice(count, HANDOFFS_SHOWN).map(name)),
    ...titled("Learnt earlier:", learnings),
  ];
  // What is next comes last in a handoff, so one is named sooner than cut.
  for (let count = HANDOFFS_QUOTED; count > 0; count--) {
    const note = fence(quoting(count).join(GAP));
    if (note.length <= budget) return note;
  }
  const [first = "", ...lists] = quoting(1);
  const room = Math.max(budget / 2, budget - fence(lists.join(GAP)).length - SLACK);
  const parts = [shorten(first, Math.floor(room)), ...lists];
  return fence(parts.join(GAP), { budget, path: handoffs[0]?.path }) || undefined;
}

function titled(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [[title, ...lines].join("\n")] : [];
}

function shorten(text: string, maxLength: number): string {
  const mark = "\n[The rest is in the file.]";
  return text.length <= maxLength ? text : cut(text, maxLength - mark.length) + mark;
}
