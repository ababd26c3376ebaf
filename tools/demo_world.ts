/**
 * Builds or removes the demo's world: real repositories, and made-up sessions in them.
 *
 * @module
 */

import { join } from "node:path";
import { writeGit } from "../lib/git/write.ts";
import { DAY, HOUR } from "../lib/system/clock.ts";
import { unlessAbsent } from "../lib/system/files.ts";
import { sha256 } from "../lib/system/hash.ts";
import { replaceFile } from "../lib/system/write.ts";
import { slugify } from "../lib/text/format.ts";

const [action, root = ""] = Deno.args;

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

async function createRepository(owner: string, name: string): Promise<string> {
  const path = join(root, name);
  await git(root, "init", "--bare", join(root, "forge", owner, name));
  await git(root, "init", path);
  replaceFile(join(path, ".gitignore"), ".claude/\n.env\nnode_modules/\n");
  await commit(path, "README.md", "Start");
  await git(path, "remote add", "origin", `git@forge.example:${owner}/${name}`);
  await git(path, "push", "origin", "main");
  return path;
}

async function record(title: string, idleDays: number, fields: object): Promise<void> {
  const sessionId = `local_${(await sha256(title + idleDays)).slice(0, 32)}`;
  const lastActivityAt = Date.now() - idleDays * DAY - HOUR;
  const text = JSON.stringify({ sessionId, title, lastActivityAt, ...fields });
  replaceFile(join(root, "store", "account", "org", `${sessionId}.json`), text);
}

/** Starts a session in a worktree of its own, and gives the worktree's path. */
async function session(repository: string, title: string, idleDays: number): Promise<string> {
  const branch = slugify(title).split("-").at(-1) ?? "";
  const cwd = join(repository, ".claude", "worktrees", branch);
  await git(repository, "worktree add", "-b", branch, cwd, "main");
  await record(title, idleDays, { cwd, worktreePath: cwd, originCwd: repository, branch });
  return cwd;
}

async function build(): Promise<void> {
  replaceFile(
    join(root, "gitconfig"),
    "[user]\nname = You\nemail = you@example.invalid\n[init]\ndefaultBranch = main\n" +
      `[url ${JSON.stringify(join(root, "forge") + "/")}]\ninsteadOf = git@forge.example:\n`,
  );
  const shop = await createRepository("you", "shop");

  const squashed = await session(shop, "Speed up search", 21);
  await commit(squashed, "index.js", "Index the titles");
  await commit(squashed, "cache.js", "Cache the index");
  replaceFile(join(squashed, "node_modules", "left-pad", "index.js"), "");
  await git(shop, "merge", "--squash", "search");
  await git(shop, "commit", "--message=Speed up search");
  await git(shop, "push", "origin", "main");

  const withSecret = await session(shop, "Try out payments", 30);
  replaceFile(join(withSecret, ".env"), "SANDBOX_ACCOUNT=only-here\n");
  replaceFile(join(withSecret, "plan.md"), "Refunds next.\n");
  await commit(await session(shop, "Fix the login", 16), "login.js", "Retry once");
  await session(shop, "Redesign the cart", 1);
  for (const days of [3, 4, 5]) {
    await record("Digest", days, { cwd: shop, scheduledTaskId: "daily-digest" });
  }
  await session(await createRepository("acme", "sdk"), "Read the docs", 40);
}

if (action === "build") await build();
else unlessAbsent(() => Deno.removeSync(root, { recursive: true }));
