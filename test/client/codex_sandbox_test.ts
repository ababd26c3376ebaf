// The commands that hooks and skills name, inside the sandbox that Codex has by default.

import assert from "node:assert/strict";
import { join } from "node:path";
import { LEAVE_SANDBOX } from "../../lib/base/terminal/sandbox.ts";
import { read } from "../snapshot/support.ts";
import { backgroundDone, noteSaying } from "../support/hooks.ts";
import { PROJECT, World, write } from "../support/world.ts";
import { Codex } from "./codex.ts";
import { shell } from "./responses.ts";

// A world is in the folder for temporary files, which the sandbox would otherwise leave writable.
const SANDBOX = [
  ...["-s", "workspace-write"],
  ...["-c", "sandbox_workspace_write={exclude_slash_tmp=true,exclude_tmpdir_env_var=true}"],
];

Deno.test("in the sandbox, a command works or says what to do, and changes nothing then", async () => {
  await using world = new World();
  const codex = await Codex.withSteward(world);
  world.shadow("steward", `exec '${join(PROJECT, "hooks", "bin", "steward")}' "$@"`);
  const repo = world.repo();
  const [cwd, other] = ["one", "two"].map((name) => world.worktree(repo, name));
  write(join(other, "draft.md"), "Only here\n");
  const replies = [shell("echo leap > README.md"), shell("git reset --hard; echo new > a.txt")];
  const id = await codex.prompt(cwd, "Remember zeppelin", { replies });
  await backgroundDone(world);
  const note = write(join(world.root, "note.md"), noteSaying("Refund the coupons."));
  const record = write(join(world.root, "record.md"), "# Dates\n\nDone.\n");
  const { token } = await world.json(["mailbox", "write", note], { cwd });

  const working = {
    "status": /app\/one/,
    "find zeppelin": /zeppelin/,
    [`show ${id}`]: /zeppelin/,
    "recover --dry-run": /README\.md/,
    "snapshot --list": /until recovered/,
    "pickup": /Refund the coupons/,
    "budget": /tokens/,
    "health": /healthy/i,
    "startup": /claude\/one/,
    "siblings": /two/,
    "end evidence": /a\.txt/,
    "sds plan": /Plan for shutting down/,
    "clean --dry-run": /2 unfinished worktrees/,
  };
  const refused = [
    "recover --yes",
    `rewind ${id} --before 1 --yes`,
    "snapshot",
    `mailbox write ${note}`,
    `mailbox consume ${token}`,
    `health mark ${id} canonical`,
    `end write ${record} --slug dates`,
    "sds run --message Dates",
    `park ${other} --yes`,
  ];
  const commands = [...Object.keys(working), ...refused];
  const script = commands.map((one, at) =>
    `steward ${one} >dist/${at} 2>&1; echo "[$?]" >>dist/${at}`
  );
  Deno.mkdirSync(join(cwd, "dist"));
  await codex.prompt(cwd, "Go on", {
    args: [...SANDBOX, "resume", id],
    replies: script.map((line) => shell(line, { yield_time_ms: 30_000 })),
  });
  for (const [at, command] of commands.entries()) {
    const output = read(join(cwd, "dist", `${at}`));
    const hasWorked = output.endsWith("[0]\n") && working[command]?.test(output);
    const isTold = output.replace(/\s+/g, " ").includes(LEAVE_SANDBOX) && output.endsWith("[1]\n");
    assert.ok(refused.includes(command) ? isTold : hasWorked, `${command}: ${output}`);
  }
  assert.equal(world.git(cwd, "status", "--porcelain"), "?? a.txt");
  await backgroundDone(world);
  await world.json(["recover", "--yes"], { cwd });
  assert.equal(read(join(cwd, "README.md")), "leap\n");
});
