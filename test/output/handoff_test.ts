import { join } from "node:path";
import { noteSaying } from "../support/hooks.ts";
import { Issues } from "../support/issues.ts";
import { Transcript } from "../support/transcript.ts";
import { write } from "../support/world.ts";
import { answerSearches, both, HOUR, recorded } from "./recording.ts";

const SESSION = "5e551011-0000-4000-8000-000000000000";
const env = { CLAUDE_CODE_SESSION_ID: SESSION };

const RECORD = `# Parse dates

The cache is the source of the bug.

All tests pass.

See \`src/dates.js:1\`, \`src/app.js:99\` and \`src/nosuch.js\`. PR #1 is open.
`;

const HANDOFF = `# Handoff — Parse dates

## What I did
Wrote the parser.

## What's next
- Handle leap years.
`;

/** A session in a worktree, with a commit, unsaved work, a pull request and a dirty sibling. */
function populate(world, github) {
  const repo = world.repo();
  const cwd = world.worktree(repo, "dates", "12-dates");
  const head = world.commit(cwd, { "src/dates.js": "parse();\n" }, "Parse dates");
  write(join(cwd, "README.md"), "# Dates\n");
  write(join(cwd, "leap.js"), "leap();\n");
  write(join(world.worktree(repo, "beside"), "theirs.txt"), "theirs\n");
  github.addPullRequest(repo, { headRefName: "12-dates", headRefOid: head });
  new Issues(github).add(repo, 12);
  new Transcript({ sessionId: SESSION, cwd, branch: "12-dates", start: world.now - 2.5 * HOUR })
    .prompt("Parse dates").task("Write the parser").task("Handle leap years")
    .read("src/app.js").edit("src/dates.js").failing("npm test", "TypeError: no month")
    .edit("src/dates.js").bash("npm test", "12 passed").commit("Parse dates")
    .updateTask(1, "completed").background("b1", "npm run dev").edit("README.md")
    .at(50_000).say("Leap years are next.").save(world);
  return { repo, cwd };
}

recorded("mailbox", async (recording, world) => {
  const { path: cwd } = world.repo();
  const options = { cwd, env, input: noteSaying("Add the backoff.") };
  const stage = async (line, shown) => {
    const [token] = (await recording.run(line, options)).match(/(?<=Staged |"token": ")\w+/);
    recording.mask(token, shown);
    return token;
  };
  await recording.table(["mailbox list", ["mailbox write -", { input: "# No note\n" }]], { cwd });
  const first = await stage("mailbox write -", "<token1>");
  await recording.table([
    ...both("mailbox list"),
    ...both(`mailbox show ${first}`),
    ...both("mailbox reinit --source startup"),
    ...both("mailbox prune --unread 0 --dry-run"),
    `mailbox consume ${first}`,
    `mailbox consume ${first}`,
    "mailbox list --all --consumed",
    "mailbox show nosuch",
  ], options);
  await recording.run(
    `mailbox consume ${await stage("mailbox write - --json", "<token2>")} --json`,
  );
});

recorded("end", async (recording, world, github) => {
  const { cwd } = populate(world, github);
  answerSearches(github, [{
    number: 7,
    title: "Parse times",
    url: "https://github.com/me/app/pull/7",
    headRefName: "times",
    mergedAt: new Date(world.now - 1.5 * HOUR).toISOString(),
  }]);
  recording.mask(/\b\d{3,}d ago/g, "<days> ago");
  const options = { cwd, env, input: RECORD };
  await recording.table([
    "pickup",
    ...both("end evidence"),
    "end evidence --since 2023-11-14T22:13:25Z",
    ...both("end check -"),
    ["end check -", { input: "# Nothing to say\n" }],
    "end write - --slug dates",
    ...both("pickup"),
    ["end amend -", { input: "Released.\n" }],
  ], options);
  world.commit(cwd, { "src/dates.js": "parseAll();\n" }, "Handle leap years");
  await recording.table(
    [...both("pickup dates"), "pickup nosuch", `pickup --from-session ${SESSION}`],
    options,
  );
  recording.file(JSON.parse(await recording.run("end write - --slug again --json", options)).path);
});

recorded("shutdown", async (recording, world, github) => {
  const { repo, cwd } = populate(world, github);
  recording.mask(/(?<=wip\/parse-dates-)[0-9a-f]{4}/g, "<random>");
  recording.mask(/(?<=files? as )[0-9a-f]{7}/g, "<commit>");
  recording.mask(/(?<=Mailbox note |\\n- )[0-9a-f]{8}\b/g, "<token>");
  const run =
    "sds run -m 'Parse dates' --handoff - --learning 'pitfall 8 #dates: February is short'";
  await recording.table([
    ...both("siblings"),
    "startup",
    ...both("sds plan"),
    `${run} --dry-run`,
    run,
    "sds run --tasks leave",
    ...both("startup"),
    "pickup",
  ], { cwd, env, input: HANDOFF });

  await recording.hook("SessionStart", { cwd: world.home, source: "startup" });
  const client = { env: { CLAUDE_PID: "4242" } };
  await world.json(["mailbox", "write", "-"], { cwd, ...client, input: noteSaying("Go on.") });
  for (const source of ["startup", "clear"]) {
    await recording.hook("SessionStart", { cwd, source }, client);
  }

  write(join(repo.path, "on-main.js"), "");
  await recording.table([...both(run), `${run} --on-default branch --json`], {
    cwd: repo.path,
    env: { CLAUDE_CODE_SESSION_ID: "other" },
    input: HANDOFF,
  });
});

recorded("learn", async (recording, world) => {
  const { path: cwd } = world.repo();
  await recording.table([
    "learn list",
    ...both("learn log 'Tests need UTC' --type pitfall --tag ci"),
    "learn log 'Prefer tabs' --type preference --confidence 9 --global",
    ...both("learn list"),
    "learn search utc",
  ], { cwd });
  const [{ id }] = JSON.parse(await recording.run("learn search utc --json", { cwd }));
  await recording.table([...both(`learn verify ${id}`), "learn verify nosuch"], { cwd });
});
