// Every client here is a child that the test has started, with an emptied environment.

import assert from "node:assert/strict";
import { join } from "node:path";
import { findClientToEnd } from "../../lib/commands/shutdown/exit.ts";
import { HOUR } from "../../lib/base/clock.ts";
import { FIXTURES, WINDOWS, World, write } from "../support/world.ts";
import { Session } from "./session.ts";

const POSIX = { ignore: WINDOWS };

async function assertRefused(session, reason) {
  const { code, stderr } = await session.steward(["sds", "exit"]);
  assert.equal(code, 1);
  assert.match(stderr, reason);
  assert.match(stderr, /run \/exit/);
}

/** A client that had been sent SIGTERM would have died of that. */
async function assertUntouched(client) {
  assert.equal((await client.kill()).signal, "SIGKILL");
}

Deno.test(
  "after a finished shutdown, exit sends this session's client SIGTERM, and no other",
  POSIX,
  async () => {
    await using world = new World();
    const session = Session.on(world).write({ "a.txt": "a" });
    const client = session.startClient();
    const other = world.liveClient({ sessionId: "other", cwd: world.home });

    assert.equal((await session.run()).mayExit, true);
    assert.equal((await session.steward(["sds", "exit"])).code, 0);
    assert.equal((await client.finished).signal, "SIGTERM");
    await assertUntouched(other);
  },
);

Deno.test(
  "exit needs this session's own finished shutdown, of the tree as it is now",
  POSIX,
  async () => {
    await using world = new World();
    const session = Session.on(world, "main");
    const client = session.startClient();

    await new Session(world, session.repo).run();
    await session.run("--dry-run");
    await assertRefused(session, /has not been run/);
    await session.run();
    await assertRefused(session.write({ "a.txt": "a" }), /the working tree has changed/);
    await session.run("--no-exit");
    await assertRefused(session, /stopped at tree/);
    assert.equal((await session.resume("--on-default", "leave")).ok, true);
    await assertRefused(session, /--no-exit was given/);
    await assertUntouched(client);
  },
);

Deno.test(
  "exit signals no process that the registry and its start time do not vouch for",
  POSIX,
  async () => {
    await using world = new World();
    const session = Session.on(world, "main");
    const client = session.startClient();
    const path = join(world.places.sessions, `${client.pid}.json`);
    const entry = JSON.parse(Deno.readTextFileSync(path));
    await session.run();

    for (
      const [fields, reason] of [
        [{ sessionId: "other" }, /is not this session's/],
        [{ startedAt: entry.startedAt - HOUR }, /did not start when/],
        [{ startedAt: entry.startedAt + HOUR }, /did not start when/],
        [{ startedAt: undefined }, /is not known/],
      ]
    ) {
      write(path, JSON.stringify({ ...entry, ...fields }));
      await assertRefused(session, reason);
    }
    Deno.removeSync(path);
    await assertRefused(session, /the live registry has no process/);

    const resumed = session.startClient();
    await assertRefused(session, /under another client/);
    delete session.env.CLAUDE_PID;
    await assertRefused(session, /CLAUDE_PID names no process/);
    delete session.env.CLAUDE_CODE_SESSION_ID;
    await assertRefused(session, /CLAUDE_CODE_SESSION_ID/);
    await assertUntouched(client);
    await assertUntouched(resumed);
  },
);

Deno.test("on Windows even a finished shutdown ends no client, and says why", async () => {
  await using world = new World();
  const session = Session.on(world, "main");
  const { pid } = session.startClient();
  assert.equal((await session.run()).mayExit, !WINDOWS);

  await assert.rejects(findClientToEnd(world.places, { pid, sessionId: session.id }, "windows"), {
    message: /^Cannot end the session: on Windows, Steward cannot check/,
    fix: /run \/exit/,
  });
});

Deno.test("a journal of version 1 is read, and a newer one is refused", async () => {
  using world = new World();
  const session = Session.on(world, "main");
  const text = Deno.readTextFileSync(join(FIXTURES, "formats", "shutdown-journal-v1.json"));
  const path = write(join(world.places.steward, "shutdown", `${session.id}.json`), text);
  await assertRefused(session, /stopped at tree: 1 changed file/);

  write(path, text.replace('"version": 1', '"version": 2'));
  const { code, stderr } = await session.runText();
  assert.equal(code, 1);
  assert.match(stderr, /from a newer Steward/);
});

Deno.test("a background session gets no signal, and is told how to end", POSIX, async () => {
  await using world = new World();
  const session = Session.on(world, "main");
  for (
    const [fields, advice] of [
      [{ kind: "bg", jobId: "1a2b3c4d" }, /run claude stop 1a2b3c4d/],
      [{ kind: "interactive", parkedJobId: "1a2b3c4d" }, /run claude stop 1a2b3c4d/],
      [{ kind: "bg" }, /claude agents.*claude stop ID/],
    ]
  ) {
    const client = session.startClient(fields);
    const { ok, mayExit } = await session.run();
    assert.deepEqual([ok, mayExit], [true, false]);
    const { code, stderr } = await session.steward(["sds", "exit"]);
    assert.equal(code, 1);
    assert.match(stderr, advice);
    await assertUntouched(client);
  }
  session.startClient({ kind: "interactive" });
  assert.equal((await session.run()).mayExit, true);
});
