import assert from "node:assert/strict";
import { join } from "node:path";
import { stageNote } from "../../lib/model/handoff/mailbox.ts";
import { writeShutdownHandoff } from "../../lib/model/handoff/shutdown_handoffs.ts";
import { MINUTE } from "../../lib/base/clock.ts";
import { writeFleet, writeLongTranscript } from "../support/fleet.ts";
import { fireHook } from "../support/hooks.ts";
import { PROJECT, World } from "../support/world.ts";
import { emptyScript, peakMemory, race, report, reportRatio } from "./measure.ts";

const HOOK_ROUNDS = 41;

export async function benchHealth() {
  using world = new World();
  const fleet = writeFleet(world.places);
  const reports = await world.json(["health", "--all"]);
  const sizes = (list) => Object.fromEntries(list.map((one) => [one.sessionId, one.contextTokens]));
  assert.deepEqual(sizes(reports), sizes(fleet));

  // The task installs it.
  const system = `${Deno.build.os.replace("windows", "win32")}-${
    Deno.build.arch === "aarch64" ? "arm64" : "x64"
  }`;
  const ccusage = join(
    PROJECT,
    ".cache",
    "bench",
    "node_modules",
    "@ccusage",
    `ccusage-${system}`,
    "bin",
    "ccusage",
  );
  Deno.chmodSync(ccusage, 0o755);
  const times = await race(
    11,
    () => world.steward(["health", "--all"]),
    () => world.spawn(ccusage, ["claude", "session", "--json", "--offline"]).finished,
  );
  reportRatio("health --all, 158 transcripts, 500 MB", times, 0.5);
}

export async function benchHooks() {
  for (const [size, bytes] of [["60 MB", 60e6], ["1 GB", 1e9]]) {
    using world = new World();
    const { sessionId, path } = writeLongTranscript(world.places, bytes, { cwd: world.home });
    const payload = { session_id: sessionId, transcript_path: path };
    const stopped = {
      ...payload,
      context_window: { context_window_size: 1e6 },
      background_tasks: [],
    };
    const [prompt, stop, empty] = await race(
      HOOK_ROUNDS,
      () => fireHook(world, "UserPromptSubmit", { ...payload, prompt: "Go on." }),
      () => fireHook(world, "Stop", stopped),
      emptyScript(world),
    );
    reportRatio(`UserPromptSubmit hook, ${size} transcript`, [prompt, empty], 2);
    reportRatio(`Stop hook, ${size} transcript`, [stop, empty], 2);
    for (const command of bytes === 1e9 ? ["health", "budget"] : []) {
      const launched = [join(PROJECT, "scripts", "steward.ts"), command, path];
      report(`  peak memory of ${command} on it`, [], await peakMemory(world, launched), "MB", 200);
    }
  }
}

export async function benchSessionStart() {
  using world = new World();
  const { path: cwd } = world.repo();
  const stamp = { repo: "app", remote: "github.com/me/app", primary: cwd, worktreePath: cwd };
  for (let count = 0; count < 500; count++) {
    const now = Date.now() - count * 30 * MINUTE;
    await stageNote(world.places, { title: `Note ${count}`, goal: "Finish", sections: {} }, {
      cwd,
      now,
    });
    const text = `# Handoff — Part ${count}\n\n## What I did\n\n${"Some work. ".repeat(80)}\n`;
    writeShutdownHandoff(world.places, text, { ...stamp, agent: `agent-${count % 5}` }, now);
  }
  const start = () => fireHook(world, "SessionStart", { cwd, source: "startup" });
  assert.match((await start()).stdout, /Part 0.*Note 0/s);
  reportRatio(
    "SessionStart, 1,000 handoffs",
    await race(HOOK_ROUNDS, start, emptyScript(world)),
    3,
  );
}
