import assert from "node:assert/strict";
import { join } from "node:path";
import { defaultTranscripts, resolveTranscript } from "../../lib/model/session/resolve.ts";
import { Desk } from "../support/sessions.ts";
import { Transcript } from "../support/transcript.ts";
import { snapshot } from "../support/world.ts";

/** A `-w` session that was left with "Keep worktree", so that its transcript has moved. */
function keptSession(desk, repo, name, title) {
  const cwd = desk.worktree(repo, name, `fix/${name}`);
  const worktreeSession = {
    worktreePath: cwd,
    worktreeBranch: `fix/${name}`,
    originalCwd: repo.path,
  };
  const session = new Transcript({ cwd, branch: `fix/${name}` }).title(title)
    .state({ type: "worktree-state", worktreeSession }).prompt("Mend it").edit("a.js").say("Done.")
    .state({ type: "relocated", relocatedCwd: repo.path })
    .state({ type: "worktree-state", worktreeSession: null });
  Object.assign(session, { cwd: repo.path, branch: "main" });
  session.prompt("<command-name>/exit</command-name>", {}).save(desk);
  return { id: session.sessionId, cwd };
}

Deno.test("a session goes by its id, worktree, branch or title, and its folder is its work's", async () => {
  using desk = new Desk();
  const repo = desk.repo("shop");
  const { id, cwd } = keptSession(desk, repo, "refunds", "Refund flow");
  keptSession(desk, repo, "login", "Login");
  const names = [
    id,
    id.slice(0, 8).toUpperCase(),
    "refunds",
    "shop/refunds",
    cwd,
    join(cwd, "src"),
    "fix/refunds",
    " refund  FLOW",
  ];
  for (const name of [...names, `~${cwd.slice(desk.home.length)}`]) {
    assert.equal((await resolveTranscript(desk.places, name)).sessionId, id, name);
  }
  desk.git(cwd, "branch", "-m", "renamed");
  assert.equal((await resolveTranscript(desk.places, "renamed")).sessionId, id);

  const [[health], budget, pickup, [row], evidence] = await Promise.all([
    desk.json(["health", "refunds"]),
    desk.json(["budget", "Refund flow"]),
    desk.json(["pickup", "--from-session", id.slice(0, 8)]),
    desk.json(["sweep", "--offline", "--explain", "refunds"]),
    desk.json(["end", "evidence", "--session", "fix/refunds"]),
  ]);
  assert.deepEqual(
    [health, budget, pickup, row, evidence].map(({ sessionId }) => sessionId),
    Array(5).fill(id),
  );
  assert.deepEqual([health.cwd, pickup.cwd, row.cwd], [cwd, cwd, cwd]);

  await desk.json(["health", "reset", "refunds"]);
  assert.equal((await desk.json(["health", "reset", "Refund flow", "--undo"])).sessionId, id);
});

Deno.test("a desktop session goes by its record's id and title too, archived or not", async () => {
  using desk = new Desk();
  for (const isArchived of [false, true]) {
    const { id, transcriptId, record } = desk.record({ cwd: desk.home, isArchived });
    desk.transcript({ id: transcriptId, cwd: desk.home });
    for (const name of [id, id.slice(6, 14), record.title]) {
      assert.equal((await desk.json(["budget", name])).sessionId, transcriptId);
    }
  }
});

Deno.test("an ambiguous name lists the candidates, and nothing is done", async () => {
  using desk = new Desk();
  const sessions = ["shop", "etl"].map((name) => keptSession(desk, desk.repo(name), "login", name));
  const before = snapshot(desk.places.config);
  for (
    const command of [["health", "reset"], ["sweep", "--explain"], ["pickup", "--from-session"]]
  ) {
    const { code, stderr } = await desk.steward([...command, "login"]);
    assert.equal(code, 2);
    for (const { id } of sessions) {
      assert.match(
        stderr,
        new RegExp(`${id.slice(0, 8)}  (shop|etl)/login`),
      );
    }
  }
  assert.deepEqual(snapshot(desk.places.config), before);
});

Deno.test("shop-api and shop/api share a folder of transcripts, and each gets its own", async () => {
  using desk = new Desk();
  const sessions = ["shop-api", "shop/api"].map((folder, index) =>
    new Transcript({ cwd: desk.repo(`r${index}`, { folder }).path }).prompt("Go").say("Done.")
  );
  for (const session of sessions) session.save(desk);
  for (const { cwd, sessionId } of sessions) {
    const found = await defaultTranscripts(desk.places, { cwd }, 10);
    assert.deepEqual(found.map((file) => file.sessionId), [sessionId]);
  }
});
