/**
 * Builds or removes the demo's world: real repositories, and made-up sessions in them.
 *
 * @module
 */

import { join } from "node:path";
import { projectSlug } from "../lib/adapters/agents/claude/transcript/files.ts";
import { worktreesFolder } from "../lib/adapters/agents/claude/worktrees.ts";
import { writeGit } from "../lib/git/write.ts";
import { addTurnMark } from "../lib/store/prompts/log.ts";
import { takeSnapshot } from "../lib/store/snapshots/take.ts";
import { DAY, HOUR, MINUTE } from "../lib/base/clock.ts";
import { listNames, unlessAbsent } from "../lib/base/files/read.ts";
import { sha256 } from "../lib/base/files/hash.ts";
import { findPlaces } from "../lib/base/places.ts";
import { readSettings } from "../lib/base/settings.ts";
import { replaceFile } from "../lib/base/files/write.ts";
import { requireCheckout } from "../lib/model/worktree/find_checkout.ts";

const [action, root = "", clientPid] = Deno.args;

// Fixed dates give the same commit ids on every run.
const DATED = { GIT_AUTHOR_DATE: "@1700000000 +0000", GIT_COMMITTER_DATE: "@1700000000 +0000" };

async function git(folder: string, call: string, ...flags: string[]): Promise<void> {
  await writeGit(folder, call, { flags, env: DATED });
}

async function commit(folder: string, file: string, message: string): Promise<void> {
  replaceFile(join(folder, file), `${message}\n`);
  await git(folder, "add", "--all");
  await git(folder, "commit", `--message=${message}`);
}

async function createRepository(name: string): Promise<string> {
  const path = join(root, name);
  await git(root, "init", "--bare", join(root, "forge", name));
  await git(root, "init", path);
  replaceFile(join(path, ".gitignore"), ".claude/\n.env\nnode_modules/\n");
  await commit(path, "README.md", "Start");
  await git(path, "remote add", "origin", join(root, "forge", name));
  await git(path, "push", "origin", "main");
  return path;
}

/** A made-up session: what was asked, what was answered, and how long ago. */
interface Conversation {
  prompt: string;
  reply: string;
  /** The command that the reply goes on to, which has no result yet. */
  command?: string;
  ago: number;
  tokens?: number;
  /** What its client says of itself, if it is running. */
  client?: object;
  /** What was done under `prompt`, and under each later prompt. */
  turns?: { prompt?: string; work(cwd: string): void | Promise<void> }[];
}

/** Leaves a session in a worktree of its own, and gives the worktree's path. */
async function session(repository: string, name: string, said: Conversation): Promise<string> {
  const { prompt, reply, command, ago, tokens = 40_000, client, turns = [] } = said;
  const cwd = join(worktreesFolder(repository), name);
  await git(repository, "worktree add", "-b", name, cwd, "main");
  const { projects, sessions } = findPlaces();
  const sessionId = (await sha256(name)).slice(0, 32);
  const common = { sessionId, cwd, gitBranch: name, timestamp: new Date(Date.now() - ago) };
  const content = [
    { type: "text", text: reply },
    ...command ? [{ type: "tool_use", id: name, name: "Bash", input: { command } }] : [],
  ];
  const lines = [
    ...[prompt, ...turns.flatMap((turn) => turn.prompt ?? [])].map((content, index) => (
      { ...common, type: "user", promptId: `${name}-${index}`, message: { content } }
    )),
    { ...common, type: "assistant", message: { content, usage: { input_tokens: tokens } } },
  ];
  replaceFile(
    join(projects, projectSlug(cwd), `${sessionId}.jsonl`),
    lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
  );
  // The plugin's hooks do this unasked.
  for (const [index, { work }] of turns.entries()) {
    const mark = { kind: "prompt", at: Date.now(), sessionId, turnId: `${name}-${index}` } as const;
    const places = findPlaces();
    await takeSnapshot(requireCheckout(cwd, "Cannot build the demo"), {
      ...{ places, settings: readSettings(places), now: mark.at, reason: "prompt" },
      isRequired: true,
      onTaken: (snapshot) => addTurnMark(snapshot, mark),
    });
    await work(cwd);
  }
  if (client) {
    replaceFile(
      join(sessions, `${listNames(sessions).length}.json`),
      JSON.stringify({ pid: Number(clientPid), sessionId, cwd, ...client }),
    );
  }
  return cwd;
}

async function build(): Promise<void> {
  replaceFile(
    join(root, "gitconfig"),
    "[user]\nname = You\nemail = you@example.invalid\n[init]\ndefaultBranch = main\n",
  );
  Deno.mkdirSync(join(root, "store"));
  const [shop, etl] = [await createRepository("shop"), await createRepository("etl")];

  await session(shop, "refunds", {
    prompt: "Add refunds",
    reply: "Running the migration.",
    command: "npm run migrate",
    ago: 4 * MINUTE,
    client: { status: "waiting", waitingFor: "permission prompt", tmux: "c:3" },
  });
  await session(etl, "exports", {
    prompt: "Speed up the exports",
    reply: "The nightly export now streams its rows.",
    ago: 2 * MINUTE,
    client: { status: "idle", tmux: "c:5" },
  });
  await session(etl, "schema", {
    prompt: "Move to the new schema",
    reply: "On it.",
    ago: 0,
    tokens: 301_000,
    client: { status: "busy" },
  });

  await session(shop, "webhooks", {
    prompt: "Retry webhooks",
    reply: "They need a queue. Redis or Postgres?",
    ago: 3 * DAY,
    turns: [{ work: (cwd) => commit(cwd, "retry.js", "Retry once") }, {
      prompt: "Run the codemod",
      work(cwd) {
        for (const name of ["retry.js", "queue.js"]) replaceFile(join(cwd, name), "\n");
      },
    }],
  });

  for (const name of ["search", "login", "cart"]) {
    const finished = await session(shop, name, {
      prompt: `Mend the ${name}`,
      reply: "Done.",
      ago: 20 * DAY,
    });
    replaceFile(join(finished, "node_modules", "big.js"), new Uint8Array(4_000_000));
  }

  // The plugin's hooks take this snapshot unasked. Then the worktree goes, with its branch.
  const coupons = await session(shop, "coupons", {
    prompt: "Add coupons",
    reply: "Done.",
    ago: HOUR,
  });
  await commit(coupons, "coupons.js", "Add coupons");
  replaceFile(join(coupons, ".env"), "SANDBOX_ACCOUNT=only-here\n");
  const places = findPlaces();
  await takeSnapshot(requireCheckout(coupons, "Cannot build the demo"), {
    places,
    settings: readSettings(places),
    now: Date.now(),
    reason: "manual",
  });
  await git(shop, "worktree remove", "--force", coupons);
  await git(shop, "branch", "-D", "coupons");
}

if (action === "build") await build();
else unlessAbsent(() => Deno.removeSync(root, { recursive: true }));
