// The live view, on a real terminal.

import assert from "node:assert/strict";
import { join } from "node:path";
import { HOUR } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { readProcessTable } from "../../lib/base/process/table.ts";
import { STEWARD, Tmux } from "../support/tmux.ts";
import { lacks, snapshot, World, write } from "../support/world.ts";
import { liveSession, session } from "./support.ts";

const ignore = lacks("tmux");
const WATCH = `${STEWARD} status --watch --offline`;
const WAITING = { status: "waiting", waitingFor: "permission prompt" };

/** A session whose client is in a pane of its own. */
async function inPane(world, tmux, cwd, fields = {}) {
  const pane = await tmux.open("echo the agent; exec sleep 999");
  return {
    pane,
    ...liveSession(world, cwd, { pid: pane.pid, tmux: `c:@0.${pane.id}`, ...fields }),
  };
}

Deno.test("it rings once for each wait, keeps the chosen row, and Enter switches to the pane", {
  ignore,
}, async () => {
  await using world = new World();
  const [shop, tmux] = [world.repo("shop"), new Tmux(world)];
  const first = await inPane(world, tmux, world.worktree(shop, "first"), { status: "idle" });
  const second = await inPane(world, tmux, world.worktree(shop, "second"), { status: "busy" });
  const before = snapshot(world.home, { skip: (name) => name.startsWith(".claude/sessions") });
  const view = await tmux.open(WATCH);
  const written = await view.record();
  const bells = () => written().split("\x07").length - 1;
  await tmux.attach(view);
  await view.shows(/checked[^]*❯ READY +shop\/first/);
  assert.equal(bells(), 0);

  second.set(WAITING);
  await view.shows(/ {2}NEEDS YOU +shop\/second[^]*❯ READY +shop\/first/);
  await view.until(
    "the notification",
    () => written().includes("]9;Steward: NEEDS YOU shop/second"),
  );
  assert.equal(await view.ask("pane_title"), "1 needs you, 1 ready · Steward");
  await view.press("k", "Enter");
  await view.until("the switch", async () => await tmux.shownPane() === second.pane.id);
  assert.equal(bells(), 1);

  second.set({ status: "idle" });
  await view.until("the second bell", () => bells() === 2);
  assert.deepEqual(
    snapshot(world.home, { skip: (name) => name.startsWith(".claude/sessions") }),
    before,
  );

  const resume = await tmux.open(`${STEWARD} resume first`);
  await resume.until("resume's switch", async () => await tmux.shownPane() === first.pane.id);
});

Deno.test("from outside tmux Enter attaches, and for another server's pane it says where", {
  ignore,
}, async () => {
  await using world = new World();
  const [shop, tmux, other] = [world.repo("shop"), new Tmux(world), new Tmux(world, "other")];
  const near = await inPane(world, tmux, world.worktree(shop, "near"), WAITING);
  const far = await inPane(world, other, world.worktree(shop, "far"), { status: "busy" });
  assert.equal(near.pane.id, far.pane.id);
  const view = await other.open(`env -u TMUX ${WATCH}`);
  await view.shows(/checked/);
  await view.press("Enter");
  await view.shows(/the agent/);
  assert.equal(await tmux.shownPane(), near.pane.id);
  await tmux.run("detach-client");
  await view.shows(/❯ NEEDS YOU[^]*RUNNING/);
  await view.press("j", "Enter");
  await view.shows(/already running in tmux c:@0/);
});

Deno.test("keys run the ordinary commands, and come back to the same row", { ignore }, async () => {
  await using world = new World();
  const shop = world.repo("shop");
  const [cwd] = ["old", "other"].map((name) => {
    const path = world.worktree(shop, name);
    session(world, path, { say: `Reply of ${name}.` });
    write(join(path, `${name}.js`), "work();\n");
    return path;
  });
  world.shadow("claude", 'echo "claude $1 in $PWD"; read line');
  const tmux = new Tmux(world, "default", { GIT_PAGER: "cat" });
  const view = await tmux.open(WATCH, { width: 160, cwd });
  await view.shows(/checked/);
  await view.press("/", "old", "Enter", "Space");
  await view.shows(/1 of 1[^]*old.js\nLast reply: Reply of old/);
  await view.press("d");
  await view.shows(/\+work\(\);[^]*Press any key/);
  await view.press("x");
  await view.shows(/❯ UNSAVED +shop\/old/);
  await view.press("Enter");
  await view.shows(/claude --resume in .*old/);
  await view.press("Enter");
  await view.shows(/❯ UNSAVED +shop\/old/);

  await view.press("p");
  await view.shows(/Park shop\/old\? y or n/);
  await view.press("y");
  await view.shows(/Parked[^]*Press any key/);
  assert.ok(!exists(cwd));
  await view.press("x");
  await view.shows(/❯ PARKED +shop\/old/);
  await tmux.run("resize-window", "-t", view.id, "-x", "60", "-y", "12");
  await view.shows(/^Steward.* ago\n(.*\n){10}\/old .*…\n$/);
});

Deno.test("the row that is first once git has answered is the one chosen", { ignore }, async () => {
  await using world = new World();
  const shop = world.repo("shop");
  session(world, world.worktree(shop, "recent"), { idle: HOUR });
  const cwd = world.worktree(shop, "unsaved");
  session(world, cwd);
  write(join(cwd, "a.js"), "");
  const view = await new Tmux(world).open(WATCH);
  await view.shows(/checked/);
  assert.match(await view.screen(), /❯ UNSAVED/);
  await view.press("/", "zz", "Escape");
  await view.shows(/1 of 2[^]*\/ filter/);
});

Deno.test("the terminal is put back after q, Ctrl-C, an error and a kill", { ignore }, async () => {
  await using world = new World();
  const tmux = new Tmux(world);
  const kill = (signal) => async (view) => {
    const all = [...(await readProcessTable()).values()];
    const childOf = (pid) => all.find(({ parent }) => parent === pid).pid;
    Deno.kill(childOf(childOf(view.pid)), signal);
  };
  const endings = [
    ["", (view) => view.press("q"), 0],
    ["", (view) => view.press("C-c"), 0],
    ["", kill("SIGTERM"), 143],
    ["", kill("SIGKILL"), 137],
    ["--repo nowhere", undefined, 2],
  ];
  for (const [flags, end, code] of endings) {
    const view = await tmux.open(
      `a=$(stty -g); ${WATCH} ${flags}; c=$?; [ "$a" = "$(stty -g)" ] && echo "as it was: $c"; sleep 99`,
    );
    if (end) await view.shows(/No sessions yet/).then(() => end(view));
    await view.shows(new RegExp(`${end ? "" : "error: .*nowhere[^]*"}as it was: ${code}`));
    assert.deepEqual([await view.ask("alternate_on"), await view.ask("cursor_flag")], ["0", "1"]);
  }
});

Deno.test("piped, it prints a plain line for each change", async () => {
  await using world = new World();
  const live = liveSession(world, world.worktree(world.repo("shop"), "a"), { status: "busy" }, {
    say: "Done\x1b[2J.",
  });
  const child = new Deno.Command(Deno.execPath(), {
    args: [
      "task",
      "-q",
      "--config",
      join(STEWARD, "../../deno.json"),
      "status",
      "--watch",
      "--offline",
    ],
    ...{ cwd: world.home, env: world.env, clearEnv: true, stdin: "null", stdout: "piped" },
  }).spawn();
  const lines = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  assert.match((await lines.read()).value, /^RUNNING +shop\/a {2}working.*\n$/);
  live.set({ status: "idle" });
  assert.match((await lines.read()).value, /^READY +shop\/a {2}replied .*"Done\\x1b\[2J."\n$/);
  await lines.cancel();
  const nudging = setInterval(() => live.set(WAITING), 100);
  assert.equal((await child.status).code, 0);
  clearInterval(nudging);
});
