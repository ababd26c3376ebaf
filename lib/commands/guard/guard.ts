/** The guard: judges a tool call that could destroy work. It changes nothing. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { asObject, asText } from "../../base/json.ts";
import type { HookPayload } from "../../interfaces/client.ts";
import { locate } from "../../model/worktree/find_checkout.ts";
import { describeDiscarded } from "./discarding.ts";
import { discardsByDeleting } from "./discards.ts";
import { findGitDiscards } from "./git_discards.ts";
import { object, type Objection, type Occasion } from "./objection.ts";
import { powerShellAsBash } from "./powershell.ts";
import { findRemovals, readCalls, type Removals } from "./removals.ts";

const CANNOT_ASK = "cannot ask the user, so the command was stopped. Tell them, and do " +
  "not work around it. To go ahead, they can run it in a terminal of their own.";

/** The objection to a PreToolUse call, if there is one. Failing to look is one. */
export async function guard(
  payload: HookPayload,
  occasion: Occasion,
): Promise<Objection | undefined> {
  const objection = await judge(payload, occasion);
  const { hooks, title } = agentNamed(occasion.asker.agent);
  return objection?.decision === "ask" && !hooks?.canAsk
    ? { decision: "deny", reason: `${objection.reason}\n${title} ${CANNOT_ASK}` }
    : objection;
}

async function judge(
  { raw, cwd }: HookPayload,
  occasion: Occasion,
): Promise<Objection | undefined> {
  const tool = asText(raw.tool_name);
  const input = asObject(raw.tool_input) ?? {};
  const archives = tool?.endsWith("__archive_session");
  try {
    if (archives) {
      const id = asText(input.session_id) ?? asText(input.sessionId) ?? asText(input.id);
      if (!id) throw new StewardError("Cannot find the session: the call names none");
      return await (await import("./archiving.ts")).judgeArchiving(id, occasion);
    }
    if (tool === "ExitWorktree") {
      if (input.action === "keep") return undefined;
      const paths = await ownWorktrees(cwd, occasion);
      const removals = paths.map((path) => ({ path, deletesBranch: true, deletedBranches: [] }));
      const nothingElse = { repositories: [], submodules: [], unclear: [], unsearched: [] };
      const found = { removals, ...nothingElse, deletesRemoteBranch: false };
      return askAbout(await describeRemoved(found, occasion));
    }
    const command = asText(input.command) ?? "";
    const { asker, os = Deno.build.os } = occasion;
    const isPowerShell = agentNamed(asker.agent).hooks?.runsPowerShell?.(tool, os);
    const source = isPowerShell ? powerShellAsBash(command) : command;
    return askAbout(await describeCommand(source, cwd, occasion));
  } catch (error) {
    return object(archives ? "deny" : "ask", [
      "Steward cannot tell whether this would lose work.",
      messageOf(error),
      error instanceof StewardError && error.fix || "Run steward doctor.",
    ]);
  }
}

/** Never denies: the user may mean to discard the work. */
function askAbout(losses: readonly string[]): Objection | undefined {
  if (losses.length === 0) return undefined;
  return object("ask", [
    "Steward: this may lose work. Allow it only to discard that work, or else run a fix first.",
    ...losses,
  ]);
}

/** Most commands remove no checkout, and need not wait for the sweep to load. */
async function describeRemoved(found: Removals, occasion: Occasion): Promise<string[]> {
  const { removals, repositories, unclear, unsearched } = found;
  if ([removals, repositories, unclear, unsearched].every(({ length }) => length === 0)) return [];
  return await (await import("./removing.ts")).describeRemovals(found, occasion);
}

/** What a shell command would lose: with whole checkouts, and within those that stay. */
async function describeCommand(
  source: string,
  cwd: string | undefined,
  occasion: Occasion,
): Promise<string[]> {
  const shell = { cwd, home: occasion.places.home };
  const calls = readCalls(source, shell);
  const byGit = await findGitDiscards(calls);
  const removed = findRemovals(calls, shell, byGit.folders);
  const discards = [...calls.flatMap(discardsByDeleting), ...byGit.discards]
    .filter(({ checkout }) => !removed.removals.some(({ path }) => path === checkout.root));
  return (await Promise.all([
    describeRemoved(removed, occasion),
    describeDiscarded(
      { discards, stashes: byGit.stashes, submodules: removed.submodules },
      occasion.places,
    ),
  ])).flat();
}

/** The worktree that the client is in or, if it has changed folder, that its transcript names. */
async function ownWorktrees(
  cwd: string | undefined,
  occasion: Occasion,
): Promise<string[]> {
  const here = cwd === undefined ? undefined : locate(cwd);
  if (here?.kind === "leftover") return [here.folder];
  if (here?.kind === "checkout" && here.checkout.linked) return [here.checkout.root];
  const only = { ids: [occasion.asker.sessionId ?? ""] };
  const { sweep } = await import("../../safety/sweep.ts");
  const { rows } = await sweep({ ...occasion, offline: true, only });
  return rows.flatMap(({ worktreePath }) => worktreePath ?? []);
}
