import assert from "node:assert/strict";
import {
  claudeTranscript,
  listTranscripts,
} from "../../lib/adapters/agents/claude/transcript/files.ts";
import { writeShutdownHandoff } from "../../lib/model/handoff/shutdown_handoffs.ts";
import { checkHealth } from "../../lib/commands/health/health.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { Transcript } from "../support/transcript.ts";
import { World } from "../support/world.ts";

const NOW = Date.UTC(2026, 5, 1);

/** Ordinary work: each turn reads, edits, tests and reports in the same words. */
function working({ idle = HOUR, turns = 6, ...options } = {}) {
  const session = new Transcript({ start: NOW - idle - HOUR, ...options });
  for (let turn = 0; turn < turns; turn++) {
    session.prompt(`Move handler ${turn} of the billing service to the new client`)
      .read(`src/handler${turn}.ts`).edit(`src/handler${turn}.ts`).bash("npm test", "12 passed")
      .say("That handler now uses the new client, and the tests pass.");
  }
  return session;
}

function times(count, session, add) {
  for (let index = 0; index < count; index++) add(session, index);
  return session;
}

const looping = (session, count) =>
  times(
    count,
    session,
    (_, index) => session.failing("npm test", `expected 2, got 3 (${index + 1} ms)`),
  ).say("It fails.");

const MALFORMED = "messages.12: `tool_use` ids were found without `tool_result` blocks";

const refused = (session, count, text) =>
  times(count, session, (_, index) => {
    const answer = `API Error: 400 ${text} (req_${"abc"[index]})`;
    session.prompt("Go on").apiError({ status: 400, text: answer, retries: 0 });
  });

const rambling = (session) =>
  times(
    4,
    session,
    (_, turn) =>
      session.prompt("Go on").say(
        Array.from({ length: 200 }, (_, word) => `thought${turn}x${word}`).join(" "),
      ),
  );

/** Reports on the sessions, both at a glance and closely, which must agree. */
async function judged(world, sessions, options = { window: 200_000 }) {
  const files = sessions.map((session) => claudeTranscript(session.sessionId, session.save(world)));
  const { reports } = await checkHealth(world.places, files, NOW, { ...options, closely: files });
  const glances =
    (await checkHealth(world.places, listTranscripts(world.places).files, NOW, options)).reports;
  assert.equal(reports.length, sessions.length);
  for (const { sessionId, states } of reports) {
    assert.deepEqual(glances.find((glance) => glance.sessionId === sessionId).states, states);
  }
  return reports;
}

const CASES = {
  "ordinary work": [working, "healthy", "continue"],
  "ordinary work at 80%": [() => working({ tokens: 160_000 }), "healthy"],
  "a test that fails less each time": [
    () =>
      times(
        5,
        working(),
        (session, index) => session.edit("a.ts").failing("npm test", `${5 - index} failed`),
      ),
    "healthy",
  ],
  "a loop that was mended": [
    () => looping(working(), 5).bash("npm test", "ok").say("Mended."),
    "healthy",
  ],
  "long answers that were asked for": [
    () =>
      times(
        4,
        working(),
        (session, turn) => session.prompt(`Explain part ${turn}`).say(`${turn}`.repeat(2000)),
      ),
    "healthy",
  ],
  "retries that came through": [
    () =>
      working().prompt("Next").apiError({ retries: 6, recovers: true }).edit("b.ts").say("Done."),
    "healthy",
  ],
  "calls that the user refused": [
    () =>
      times(5, working(), (session) => session.bash("rm x", "No", { error: true, denied: "user" })),
    "healthy",
  ],
  "the same failing call three times": [
    () => looping(working(), 3),
    "early_warning",
    "summarize_and_continue",
  ],
  "replies that lengthen as actions shrink": [() => rambling(working()), "early_warning"],
  "nearly the same reply in Korean": [
    () =>
      times(
        3,
        working(),
        (session, index) =>
          session.prompt("아직 안 돼요").say(
            `죄송합니다. 설정 파일을 다시 확인하고 문제를 해결해 보겠습니다. ${
              ["잠시만요", "곧", "지금"][index]
            }`.normalize(index ? "NFC" : "NFD"),
          ),
      ),
    "early_warning",
  ],
  "nearly the same reply in Chinese": [
    () =>
      times(
        3,
        working(),
        (session, index) =>
          session.prompt("还是不行").say(
            `抱歉，我会再次检查配置文件并解决这个问题${"吧啊呢"[index]}`,
          ),
      ),
    "early_warning",
  ],
  "coherent work at 87%": [() => working({ tokens: 174_000 }), "handoff_ready", "prepare_handoff"],
  "coherent work at 97%": [() => working({ tokens: 194_000 }), "handoff_ready"],
  "repetition at 75%": [
    () => looping(working({ tokens: 150_000 }), 3),
    "handoff_ready early_warning",
  ],
  "a loop at 75%": [
    () => looping(working({ tokens: 150_000 }), 6),
    "bloated",
    "summarize_and_restart mark_reference_only",
  ],
  "wordiness at 95%": [() => rambling(working({ tokens: 188_000 })), "bloated"],
  "a context that the provider refuses": [
    () =>
      working().prompt("Next").apiError({ status: 400, text: "Prompt is too long", retries: 0 }),
    "bloated",
  ],
  "one malformed request": [() => refused(working(), 1, MALFORMED), "external_error"],
  "a history that is refused every time": [
    () => refused(working(), 2, MALFORMED),
    "bloated",
    "summarize_and_restart mark_reference_only",
  ],
  "an account with no credit, asked again": [
    () => refused(working(), 3, "Your credit balance is too low"),
    "external_error",
  ],
  "an overloaded provider": [
    () => working().prompt("Next").apiError(),
    "external_error",
    "retry_after_external_error",
  ],
  "a server that is down, asked again and again": [
    () =>
      times(
        6,
        working(),
        (session) =>
          session.failing("curl db", "connect ECONNREFUSED", {
            text: "I will try the server once more now.",
          }),
      ),
    "external_error",
  ],
  "an outage during a loop at 90%": [
    () => looping(working({ tokens: 180_000 }), 5).prompt("Again").apiError(),
    "external_error bloated",
    "retry_after_external_error summarize_and_restart mark_reference_only",
  ],
  "work cut off two days ago": [
    () => working({ idle: 2 * DAY }).prompt("Next").bash("npm test", null),
    "orphaned",
    "mark_orphan reassign_owner",
  ],
  "edits summed up a week ago, in a folder that has gone": [
    () => working({ idle: 7 * DAY }),
    "stale_reference",
  ],
  "edits left for a week, with a next step": [
    () => working({ idle: 7 * DAY }).todos({ "Move the rest": "pending" }).say("Paused."),
    "healthy",
  ],
  "work committed ten days ago": [
    () => working({ idle: 10 * DAY }).commit().say("Committed."),
    "stale_reference",
    "archive_reference",
  ],
};

for (const [name, [build, states, actions]] of Object.entries(CASES)) {
  Deno.test(`${name}: ${states}`, async () => {
    using world = new World();
    const [report] = await judged(world, [build()]);
    assert.equal(report.states.join(" "), states, JSON.stringify(report.signals, null, 1));
    if (actions) assert.equal(report.actions.join(" "), actions);
  });
}

Deno.test("with no word on the window, tokens are shown and nothing is overfull", async () => {
  using world = new World();
  for (const tokens of [166_000, 190_000, 250_000, 366_000, 1_200_000]) {
    const session = working({ model: "claude-sonnet-4-5", cwd: `/p${tokens}` }).at(tokens).say(
      "Done.",
    );
    const [report] = await judged(world, [session], {});
    assert.deepEqual([report.contextTokens, report.windowAssumed, report.confidence], [
      tokens,
      true,
      "medium",
    ]);
    assert.notEqual(report.band, "overfull");
    assert.match(report.signals[0].text, /assumed/);
  }
});

Deno.test("each band begins exactly at its percentage", async () => {
  using world = new World();
  const bands = {
    139_999: "normal",
    140_000: "watch",
    169_999: "watch",
    170_000: "prepare",
    180_000: "move",
    189_999: "move",
    190_000: "overfull",
  };
  const reports = await judged(
    world,
    Object.keys(bands).map((tokens) => new Transcript().at(Number(tokens)).say("Hi")),
  );
  assert.deepEqual(reports.map(({ band }) => band), Object.values(bands));
});

Deno.test("a live owner or a recorded end keeps a session from being an orphan", async () => {
  await using world = new World();
  const [live, ended] = ["/a", "/b"].map((cwd) => working({ idle: 7 * DAY, cwd }));
  world.liveClient({ sessionId: live.sessionId });
  const stamp = {
    repo: "b",
    primary: "/b",
    agent: "a",
    worktreePath: "/b",
    sessionId: ended.sessionId,
  };
  writeShutdownHandoff(world.places, "# Handoff", stamp, ended.time);
  const reports = await judged(world, [live, ended]);
  assert.deepEqual(reports.map(({ states }) => states), [["healthy"], ["stale_reference"]]);
});

Deno.test("unfinished work that is 28 days old is warned of expiry, and finished work is not", async () => {
  using world = new World();
  const sessions = ["/a", "/b"].map((cwd) => working({ idle: 28 * DAY, cwd }));
  sessions[0].edit("a.ts", { output: null });
  sessions[1].commit().say("Committed.");
  const [open, done] = await judged(world, sessions);
  assert.match(open.warnings[0], /will expire in 1d/);
  assert.deepEqual(done.warnings, []);
});

for (const branched of [true, false]) {
  Deno.test(`of forks that all went on, none is the one (${branched ? "/branch" : "--fork-session"})`, async () => {
    using world = new World();
    const parent = working();
    const forks = [1, 2].map((index) =>
      parent.fork({ branched }).wait(index * 60_000).prompt(`Way ${index}`).edit("a.ts").say(
        "Tried.",
      )
    );
    const [origin, first, second] = await judged(world, [parent, ...forks]);
    assert.deepEqual([origin, first, second].map(({ action }) => action), [
      "archive_reference",
      "choose_canonical_session",
      "choose_canonical_session",
    ]);
    assert.deepEqual(first.states, ["recovery_abandoned"]);
    assert.deepEqual([first.handoff.canonical, first.handoff.canonicalReason], [
      second.sessionId,
      "it was active last, by 1m",
    ]);
  });
}

Deno.test("retries of one task that all died are an abandoned recovery, and an outage", async () => {
  using world = new World();
  const retries = [1, 2].map((hours) =>
    working({ idle: hours * HOUR, turns: 1 }).prompt("Next").apiError()
  );
  const [report] = await judged(world, retries);
  assert.deepEqual(report.states, ["recovery_abandoned", "external_error"]);
});

Deno.test("a bloated session is told to switch to its healthy fork, by name", async () => {
  using world = new World();
  const parent = working();
  const fork = parent.fork().prompt("Another way").edit("a.ts").say("Done.");
  const [bloated, healthy] = await judged(world, [looping(parent.at(185_000), 6), fork]);
  assert.deepEqual([bloated.states, healthy.states], [["bloated"], ["healthy"]]);
  assert.deepEqual([bloated.action, bloated.switchTo], [
    "ask_user_to_switch_session",
    fork.sessionId,
  ]);
  assert.ok(bloated.nextStep.includes(fork.sessionId));
});

/** Sessions in one folder, an hour apart, that open with the same words. */
function pickingUp(...works) {
  return works.map(({ edits = [], reads = [], commands = 0, title, prNumber, branch }, index) => {
    const session = new Transcript({ start: NOW - (9 - index) * HOUR, branch })
      .prompt(title ? `Job ${index}` : "Pick up where we left off");
    if (title) session.title(title);
    for (const path of reads) session.read(path);
    for (const path of edits) session.edit(path);
    if (prNumber) session.state({ type: "pr-link", prNumber });
    return times(commands, session, (_, step) => session.bash(`echo ${step}`)).say("Done.");
  });
}

const UNRELATED = {
  "are on different branches": [{ branch: "login" }, { branch: "billing" }],
  "are on no branch": [{ branch: "HEAD" }, { branch: "HEAD" }],
  "edit different files": [{ reads: ["x"], edits: ["a"] }, { reads: ["x"], edits: ["b"] }],
  "read different files": [{ reads: ["a"] }, { reads: ["b"] }],
  "have different pull requests": [{ edits: ["a"], prNumber: 1 }, { edits: ["a"], prNumber: 2 }],
  "made their edits long before the end": [{ edits: ["a"], commands: 45 }, { edits: ["b"] }],
  "have only an idle one between them": [{ edits: ["a"] }, { edits: ["b"] }, {}],
  "share only a title": [{ title: "Fix", edits: ["a"] }, { title: "Fix", edits: ["b"] }],
  "share a title across branches": [{ title: "Fix", branch: "a" }, { title: "Fix", branch: "b" }],
};

for (const [name, works] of Object.entries(UNRELATED)) {
  Deno.test(`sessions of one name are unrelated if they ${name}`, async () => {
    using world = new World();
    for (const { states, action, handoff } of await judged(world, pickingUp(...works))) {
      assert.deepEqual([states, action, handoff], [["healthy"], "continue", null]);
    }
  });
}

Deno.test("a second try at a task supersedes the first, and not the work between them", async () => {
  using world = new World();
  const sessions = pickingUp({ edits: ["a"] }, { edits: ["b"] }, { edits: ["a", "c"] });
  assert.deepEqual((await judged(world, sessions)).map(({ switchTo }) => switchTo), [
    sessions[2].sessionId,
    null,
    null,
  ]);
});

Deno.test("a build that fails behind a pipe is unfinished work, as it is to a handoff", async () => {
  using world = new World();
  const session = working({ idle: 10 * DAY }).commit()
    .bash("npm run build | tail", "a.ts(1,1): error TS2304").say("Built.");
  assert.deepEqual((await judged(world, [session]))[0].states, ["orphaned"]);
});
