/** Whether the app may archive a session. Archiving can take its worktree and branch along. */

import { describeVerdict } from "../../safety/verdict.ts";
import { readRegistry } from "../../model/session/client.ts";
import type { Risk } from "../../safety/risk.ts";
import type { Row } from "../../safety/row.ts";
import { type Sweep, sweep } from "../../safety/sweep.ts";
import { StewardError } from "../../base/errors.ts";
import { describeRisk, object, type Objection, type Occasion } from "./objection.ts";

/** Checks the session afresh. `id` is the tool's argument, which may be `self`. */
export async function judgeArchiving(
  id: string,
  occasion: Occasion,
): Promise<Objection | undefined> {
  const { places, asker } = occasion;
  const ownId = readRegistry(places).find(({ sessionId }) => sessionId === asker.sessionId)
    ?.hostSessionId;
  const isSelf = id === "self" || id === ownId;
  const ids = [isSelf ? ownId ?? asker.sessionId ?? id : id];
  // A session that archives another is in that one's way like anybody else.
  const options = { ...occasion, asker: isSelf ? asker : undefined };
  const found = await sweep({ ...options, only: { ids }, ignoreClocks: isSelf });
  const [row] = found.rows;
  // Without the app's record, its worktree and branch are only a guess.
  if (row?.source !== "desktop") {
    throw new StewardError(`Cannot find the session "${id}": no unarchived record has that id`, {
      fix: "Take the id from steward sweep. If that finds no store, run steward doctor.",
    });
  }
  if (found.rows.every(({ safe }) => safe)) return undefined;

  const losses = describeLosses(found);
  const sides = row.risks.flatMap(({ kind, items }) => kind === "side-session" ? items : []);
  if (sides.length > 0) {
    losses.push(...describeLosses(await sweep({ ...options, only: { ids: sides } })));
  }
  if (losses.length > 0) {
    return object("deny", [
      "Steward stopped this: archiving would lose work, or it cannot tell.",
      ...losses,
      "Tell the user. Once that is mended, the same call will go through.",
    ]);
  }
  const standing = row.excludedBecause
    ? `is excluded: ${row.excludedBecause}`
    : `is not finished: ${describeVerdict(row)}`;
  return object("ask", [
    `Steward: no work would be lost, but ${nameOf(row)} ${standing}.`,
    ...row.risks.map(({ detail }) => `- ${detail}`),
  ]);
}

function nameOf({ title, sessionId }: Row): string {
  return title ? `"${title.slice(0, 120).toWellFormed()}"` : sessionId;
}

function describeLosses({ rows }: Sweep): string[] {
  return rows.flatMap((row) => {
    const isOnlyUnfinished = ({ kind, cause }: Risk): boolean =>
      kind === "pr-unchecked" || kind === "side-session" || cause?.own === true;
    const losses = row.risks.filter((risk) => !isOnlyUnfinished(risk));
    return losses.length > 0 ? [`In ${nameOf(row)}:`, ...losses.map(describeRisk)] : [];
  });
}
