import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../lib/base/clock.ts";
import { liveSession } from "../status/support.ts";
import { Github } from "../support/github.ts";
import { Desk } from "../support/sessions.ts";
import { STEWARD, Tmux } from "../support/tmux.ts";
import { PROJECT } from "../support/world.ts";
import { race, report, reportRatio } from "./measure.ts";
import { populate } from "./population.ts";

const ROUNDS = 7;
/** One whole cycle, so that it includes asking git about all 120 worktrees. */
const QUIET = 360 * SECOND;

/** Looks at what was written, since asking tmux for the screen would take longer than the wait. */
async function untilWritten(written, text, from = 0) {
  while (!written().includes(text, from)) await sleep(5);
  return { code: 0 };
}

export async function benchWatch() {
  await using desk = new Desk();
  const { worktrees } = populate(desk, new Github(desk), 1);
  const live = worktrees.slice(0, 12).map((cwd) => liveSession(desk, cwd, { status: "busy" }));
  const tmux = new Tmux(desk);
  await tmux.open("sleep 9999");

  let pane, written;
  const firstScreen = {
    async before() {
      pane = await tmux.open(`read go; exec ${STEWARD} status --watch --offline`, { height: 50 });
      written = await pane.record();
    },
    run: () => pane.press("Enter").then(() => untilWritten(written, "RUNNING")),
  };
  const status = {
    before: () => pane && tmux.run("kill-pane", "-t", pane.id).then(() => sleep(SECOND)),
    run: () => desk.steward(["status", "--offline"]),
  };
  const baseline = ["run", "-A", "--no-config", join(PROJECT, "test", "bench", "plain_status.ts")];
  const plain = () => desk.spawn(Deno.execPath(), baseline).finished;
  const [whole, gitAlone, first] = await race(ROUNDS, status, plain, firstScreen);
  reportRatio("status --offline, with 12 running", [whole, gitAlone], 1.2);
  reportRatio("the first screen of --watch", [first, whole], 0.25);

  await untilWritten(written, "checked");
  const waits = [];
  for (const { set } of live) {
    await sleep(137);
    const [from, began] = [written().length, performance.now()];
    set({ status: "waiting" });
    await untilWritten(written, "\x07", from);
    waits.push((performance.now() - began) / SECOND);
  }
  report("  the slowest of 12 new waits", [], Math.max(...waits), "s", 1);

  if (Deno.build.os !== "linux") return;
  const ps = async (...args) => (await desk.spawn("ps", args).finished).stdout.trim();
  const view = await ps("-o", "pid=", "--ppid", `${pane.pid}`);
  // With its children's time, which only `/proc` tells. A tick is 10 ms.
  const usage = async () => ({
    milliseconds: (await desk.spawn("cat", [`/proc/${view}/stat`]).finished).stdout.split(") ")[1]
      .split(" ").slice(11, 15).reduce((sum, ticks) => sum + ticks * 10, 0),
    megabytes: await ps("-o", "rss=", "-p", view) / 1000,
  });
  await sleep(20 * SECOND);
  const before = await usage();
  await sleep(QUIET);
  const after = await usage();
  const share = (after.milliseconds - before.milliseconds) / QUIET * 100;
  report("  a core's time, in 6 quiet minutes", [], share, "%", 2);
  report(
    `  growth from ${Math.round(before.megabytes)} MB`,
    [],
    after.megabytes - before.megabytes,
    "MB",
    5,
  );
}
