/** The lines of the list that `steward clean` asks the user to tick. Pure. */

import { basename } from "node:path";
import { shortId } from "../../model/session/names.ts";
import { harmless } from "../../base/text/escape.ts";
import type { Choice } from "../../base/terminal/prompts.ts";
import type { Screen } from "../../base/terminal/screen.ts";
import { truncate } from "../../base/terminal/table.ts";
import type { DepsPlan } from "./deps.ts";
import type { CleanItem, CleanPlan } from "./plan.ts";
import { emptiedTable, worktreeTable } from "./report.ts";

/** What the list draws before each label. */
const TICK_COLUMNS = 7;

function narrowed(screen: Screen): Screen {
  return { width: screen.width - TICK_COLUMNS, colour: false };
}

/** Each worktree, which takes its branches and sessions along, and whatever belongs to none. */
export function offerItems(plan: CleanPlan, screen: Screen): Choice<CleanItem>[] {
  const room = narrowed(screen);
  const described = plan.worktrees.map((one) => {
    const { why, saved, handMade } = one;
    // On a narrow screen the end is cut, so what matters most comes first.
    const parts = [
      handMade && "made by hand",
      saved.length > 0 && `saves ${saved.join(", ")}`,
      why,
    ];
    return { ...one, why: parts.filter(Boolean).join("; ") };
  });
  const table = worktreeTable(described, room, "");
  const offer = (value: CleanItem, label: string, picked = true): Choice<CleanItem> => (
    { value, label: truncate(harmless(label), room.width), picked }
  );
  const isAlone = (id: string): boolean =>
    plan.sessions.some(({ sessionId, worktree }) => sessionId === id && worktree === null);
  return [
    ...plan.worktrees.map((one, index) => offer(one, table[index] ?? "", !one.handMade)),
    ...plan.branches.filter(({ worktree }) => worktree === null).map((one) =>
      offer(one, `branch ${one.name} of ${basename(one.repository)}: ${one.why}`)
    ),
    ...plan.records.filter(({ sessionId }) => isAlone(sessionId)).map((one) =>
      offer(one, `desktop session of another account: ${one.title ?? shortId(one.sessionId)}`)
    ),
  ];
}

export function offerDeps(
  { worktrees }: DepsPlan,
  screen: Screen,
): Choice<DepsPlan["worktrees"][number]>[] {
  const table = emptiedTable(worktrees, narrowed(screen), "");
  return worktrees.map((value, index) => (
    { value, label: table[index] ?? "", picked: !value.handMade }
  ));
}
