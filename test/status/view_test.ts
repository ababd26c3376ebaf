// The live view's pure parts, and its feed.

import assert from "node:assert/strict";
import { parseRequest } from "../../lib/base/grants/requests.ts";
import { selectMode } from "../../lib/base/grants/table.ts";
import { widthOf } from "../../lib/base/terminal/table.ts";
import { gatherGitFacts, gatherLocalFacts } from "../../lib/commands/status/gather.ts";
import { decideBoard } from "../../lib/commands/status/watch/board.ts";
import { chosenRow, FIRST_STATE, pressKey } from "../../lib/commands/status/watch/keys.ts";
import { readLive, withLive } from "../../lib/commands/status/watch/live.ts";
import { renderWatch } from "../../lib/commands/status/watch/view.ts";
import { DAY } from "../../lib/base/clock.ts";
import { World } from "../support/world.ts";
import { liveSession, session } from "./support.ts";

const row = (name, fields) => ({
  ...{ name, keys: [name], sessionId: `id-${name}`, worktreePath: `/w/${name}`, agent: "claude" },
  ...{ group: "unsaved", why: "2 files", says: null, title: `Title of ${name}` },
  ...{ conflicts: [], servers: [], ...fields },
});
const draw = (rows, state, width, height, preview) =>
  renderWatch({ board: { rows, notes: [], stage: "checked" }, state, preview, now: 0 }, {
    width,
    height,
  });

function press(rows, ...names) {
  return names.reduce(
    ({ state }, name) =>
      pressKey(state, rows, { name, text: name.length === 1 ? name : undefined }),
    { state: FIRST_STATE },
  );
}

Deno.test("at any size the screen is filled and not overrun, with the chosen row on it and no escape code", () => {
  const hostile = "\x1b]0;x\x07\x9b2J\r\n환불👩‍👩‍👧 ".repeat(20);
  const rows = Array.from(
    { length: 40 },
    (_, index) =>
      row(`결제/${index}${index % 5 ? "" : hostile}`, {
        title: hostile,
        why: `${hostile}  "${hostile}"`,
        says: hostile,
        conflicts: index % 3 ? [] : [{ name: hostile, paths: [hostile] }],
        servers: index % 4 ? [] : [{ pid: 1, command: hostile, ports: [80] }],
      }),
  );
  for (const [width, height] of [[20, 6], [79, 10], [80, 24], [160, 50]]) {
    for (const [index, mode] of [[0, "rows"], [17, "filter"], [39, "rows"], [0, "help"]]) {
      const state = { ...FIRST_STATE, mode, hasPreview: index > 0, chosen: rows[index].keys };
      const lines = draw(rows, state, width, height, [hostile]);
      assert.equal(lines.length, height);
      assert.deepEqual(lines.filter((line) => widthOf(line) > width || /\p{Cc}/u.test(line)), []);
      assert.equal(lines.filter((line) => line.startsWith("❯")).length, mode === "help" ? 0 : 1);
    }
  }
});

Deno.test("at 80 columns a row keeps its title and what it asks", () => {
  const says = "Bash: npm run migrate -- --env staging";
  const why = `waiting 4m on a permission prompt (tmux c:@3)  "${says}"`;
  assert.deepEqual(
    draw([row("shop/refunds", { group: "needs-you", why, says })], FIRST_STATE, 80, 9).slice(2, 5),
    [
      "❯ NEEDS YOU  shop/refunds  Title of shop/refunds",
      "             waiting 4m on a permission prompt (tmux c:@3)",
      `             "${says}"`,
    ],
  );
});

Deno.test("each key asks for its command on the chosen row, and only for what the launcher allows", () => {
  const rows = [row("a"), row("b"), row("c", { worktreePath: null })];
  const mode = selectMode("status", ["--watch"]);
  const asked = (...keys) => {
    const { request } = press(rows, ...keys).effect ?? {};
    const allowed = request && parseRequest(JSON.stringify(request), mode);
    return allowed && [allowed.command, ...allowed.args].join(" ");
  };
  assert.deepEqual(
    [["Enter"], ["j", "d"], ["down", "r"], ["G", "j", "w"], ["p", "y"], ["j", "k", "c"]].map((
      keys,
    ) => asked(...keys)),
    ["resume id-a", "show id-b --diff", "recover /w/b", "rewind id-c", "park /w/a", "clean /w/a"],
  );
  for (
    const keys of [["p"], ["p", "Enter"], ["G", "c"], ["/", "d"], ["?", "d"], [
      "/",
      "z",
      "Enter",
      "d",
    ]]
  ) {
    assert.equal(asked(...keys), undefined, keys.join());
  }
  for (
    const [command, ...args] of [["setup"], ["clean", "--yes"], ["clean", "-y"], [
      "resume",
      "a",
      "--",
      "x",
    ]]
  ) {
    assert.throws(() => parseRequest(JSON.stringify({ command, args }), mode), /no grant/);
  }
  assert.equal(chosenRow(rows.toReversed().slice(1), press(rows, "j").state).name, "b");
});

Deno.test("a row counts as done only while git's answer is newer than its session's last work", async () => {
  await using world = new World();
  const cwd = world.worktree(world.repo("shop"), "old");
  session(world, cwd, { idle: 30 * DAY });
  const now = Date.now();
  const list = () => gatherLocalFacts(world.places, { now, repositories: [] });
  const local = await list();
  const facts = await gatherGitFacts(world.places, local, { now, offline: true });
  const atRest = new Map(local.listing.sessions.map(({ id, lastActiveAt }) => [id, lastActiveAt]));
  const label = (local, atRest) =>
    draw(decideBoard(local, { facts, atRest }, now).rows, FIRST_STATE, 80, 9)[2];
  assert.match(label(local, new Map()), /CHECKING/);
  assert.match(label(local, atRest), /DONE/);

  liveSession(world, cwd, { status: "busy" });
  assert.match(label(withLive(local, await readLive(world.places, []), false), atRest), /RUNNING/);
  assert.match(label(withLive(await list(), [], false), atRest), /CHECKING/);
});
