import { Transcript } from "../support/transcript.ts";
import { answerSearches, both, DAY, HOUR, recorded } from "./recording.ts";

const idOf = (head) => `${head}-0000-4000-8000-000000000000`;

/** Sessions in several states. Their folder is made up, so that their sizes are fixed. */
function populate(world) {
  let count = 0;
  const working = (head, title, options) => {
    const start = world.now - (++count + 0.5) * HOUR;
    const session = new Transcript({ sessionId: idOf(head), start, ...options }).title(title);
    for (let turn = 0; turn < 4; turn++) {
      session.prompt(`${title}, part ${turn}`).read(`src/${head}${turn}.ts`, "line\n".repeat(400))
        .edit(`src/${head}${turn}.ts`).bash("npm test", "12 passed").say(`Part ${turn} is done.`);
    }
    return session;
  };
  const healthy = working("aaaa0001", "Move the billing handlers").commit().say("Committed.");
  const busy = working("bbbb0002", "Port the parser", { tokens: 150_000, branch: "parser" })
    .compact({ after: 90_000 }).prompt("Carry on with the printer")
    .todos({ Lexer: "completed", Printer: "in_progress", Docs: "pending" })
    .background("b1", "npm run dev").background("b2", "npm run build").notify("b2", "failed")
    .call("Grep", { pattern: "print" }, { output: "src/printer.ts" })
    .bash("rm -r dist", "No", { error: true, denied: "user" })
    .apiError({ recovers: true }).edit("src/printer.ts").failing("npm run lint", "2 problems")
    .at(320_000).say("The printer is half done.");
  const looping = working("cccc0003", "Mend the flaky test", { tokens: 280_000 })
    .task("Find the cause").task("Read the log").updateTask(2, "completed");
  for (let run = 0; run < 6; run++) looping.failing("npm test", `expected 2, got 3 (${run} ms)`);
  looping.say("It fails.");
  const stopped = working("dddd0004", "\x1b[2J지금 upgrade").prompt("Next").apiError();
  const old = working("eeee0005", "Write the guide", { start: world.now - 20.5 * DAY });
  const fork = healthy.fork({ sessionId: idOf("ffff0006") }).prompt("Another way").say("Tried.");
  healthy.wait(60_000).prompt("Now the refunds").edit("src/refunds.ts").say("Moved.");
  const sessions = { healthy, busy, looping, stopped, old, fork };
  for (const session of Object.values(sessions)) session.path = session.save(world);
  return sessions;
}

recorded("health", async (recording, world) => {
  recording.mask(/(?<=mailbox show )[0-9a-f]{8}/g, "<token>");
  await recording.run("health");
  populate(world);
  await recording.table([
    ...both("health --all"),
    ...both("health bbbb0002"),
    "health aaaa0001 cccc0003 dddd0004 eeee0005 ffff0006",
    "health cccc0003 --window 300k --json",
    "health mark aaaa0001 canonical --owner me",
    ...both("health mark ffff0006 reference --canonical aaaa0001"),
    "health aaaa0001 ffff0006",
    "health mark aaaa0001 best",
    ...both("health reset cccc0003 --dry-run"),
    "health reset cccc0003",
    "health reset cccc0003 --undo",
  ]);
});

recorded("budget", async (recording, world) => {
  const { healthy, busy, looping } = populate(world);
  await recording.table([
    "budget aaaa0001",
    ...both("budget bbbb0002"),
    "budget cccc0003 --window 300k",
    ...both("budget eeee0005 --window 30k --next 'Upgrade Postgres'"),
    "budget aaaa0001 --window big",
  ]);
  for (const { sessionId, path } of [healthy, busy, busy, looping]) {
    await recording.hook("UserPromptSubmit", { session_id: sessionId, transcript_path: path });
  }
});

recorded("recovery", async (recording, world) => {
  const { busy, looping, stopped } = populate(world);
  await recording.table([
    ...both(`pickup --from-session ${busy.sessionId}`),
    ...[looping, stopped].map(({ sessionId }) => `pickup --from-session ${sessionId}`),
  ]);
});

recorded("names", async (recording, world, github) => {
  answerSearches(github, []);
  // With no transcript, a session is assumed to have begun 12 hours before the command ran.
  recording.mask(/now-1[12]h(\d+m)?(?=>, 12h ago)/g, "now-12h");
  const { path: cwd } = world.repo();
  world.record({ idle: 6 * HOUR });
  for (const id of ["abcd1234-0001", "abcd1234-0002"]) {
    world.transcript({ id, cwd });
    world.record({ sessionId: `local_${id}`, cliSessionId: id, workspace: "old" });
  }
  const ask = (lines) =>
    recording.table(
      lines.flatMap((line) => ["nosuch", "abcd1234"].map((name) => line.replace("NAME", name))),
      { cwd },
    );
  await ask([
    "sweep --explain NAME",
    "health NAME",
    "health mark NAME orphan",
    "health mark abcd1234-0001 reference --canonical NAME",
    "health reset NAME --dry-run",
    "budget NAME",
    "pickup --from-session NAME",
    "end evidence --session NAME",
  ]);
  await recording.run("health nosuch --json");
  await world.json(["sweep", "--archive-orphaned", "--yes"]);
  await ask(["unarchive NAME"]);
  for (const id of ["abcd1234-0001", "abcd1234-0002"]) await world.json(["health", "reset", id]);
  await ask(["health reset NAME --undo"]);
});
