/** The guard: judges a tool call that could destroy a worktree. It changes nothing. */

import type { Client, HookPayload } from "../claude/hook.ts";
import { locate } from "../git/checkout.ts";
import { sweep } from "../sweep/sweep.ts";
import { messageOf, StewardError } from "../system/errors.ts";
import { asObject, asText } from "../system/json.ts";
import type { Places } from "../system/places.ts";
import { judgeArchiving } from "./archiving.ts";
import { object, type Objection } from "./objection.ts";
import { findRemovals } from "./removals.ts";
import { judgeRemoving } from "./removing.ts";

/** The objection to a PreToolUse call, if there is one. Failing to look is one. */
export async function guard(
  places: Places,
  { raw, cwd }: HookPayload,
  asker: Client,
  now: number,
): Promise<Objection | undefined> {
  const tool = asText(raw.tool_name);
  const input = asObject(raw.tool_input) ?? {};
  const archives = tool?.endsWith("__archive_session");
  try {
    if (archives) {
      const id = asText(input.session_id) ?? asText(input.sessionId) ?? asText(input.id);
      if (!id) throw new StewardError("Cannot find the session: the call names none");
      return await judgeArchiving(places, id, asker, now);
    }
    if (tool === "ExitWorktree") {
      if (input.action === "keep") return undefined;
      const paths = await ownWorktrees(places, cwd, asker, now);
      const removals = paths.map((path) => ({ path, deletesBranch: true }));
      return await judgeRemoving(places, { removals, unclear: [] }, asker, now);
    }
    const shell = { cwd, home: places.home, escape: tool === "PowerShell" ? "`" : "\\" } as const;
    return await judgeRemoving(
      places,
      findRemovals(asText(input.command) ?? "", shell),
      asker,
      now,
    );
  } catch (error) {
    return object(archives ? "deny" : "ask", [
      "Steward cannot tell whether this would lose work.",
      messageOf(error),
      error instanceof StewardError && error.fix || "Run steward doctor.",
    ]);
  }
}

/** The worktree that the client is in or, if it has changed folder, that its transcript names. */
async function ownWorktrees(
  places: Places,
  cwd: string | undefined,
  { sessionId = "" }: Client,
  now: number,
): Promise<string[]> {
  const here = cwd === undefined ? undefined : locate(cwd);
  if (here?.kind === "leftover") return [here.folder];
  if (here?.kind === "checkout" && here.checkout.linked) return [here.checkout.root];
  const { rows } = await sweep({ places, now, offline: true, only: { ids: [sessionId] } });
  return rows.flatMap(({ worktreePath }) => worktreePath ?? []);
}
