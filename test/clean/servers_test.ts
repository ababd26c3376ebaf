import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY, MINUTE } from "../../lib/base/clock.ts";
import { exists, readText } from "../../lib/base/files/read.ts";
import { readProcessTable } from "../../lib/base/process/table.ts";
import { identifyServers, stopServer } from "../../lib/model/worktree/servers.ts";
import { session } from "../status/support.ts";
import { STEWARD, Tmux } from "../support/tmux.ts";
import { lacks, WINDOWS, World } from "../support/world.ts";

/** A worktree with a server in it, which a shell has started as npm would. */
async function withServer(world, repo, name, idle = 30 * DAY) {
  const cwd = world.worktree(repo, name);
  session(world, cwd, { idle });
  const told = join(world.root, `${name}.json`);
  const code =
    `const { addr } = Deno.serve({ hostname: "127.0.0.1", port: 0 }, () => new Response());
    Deno.writeTextFileSync(Deno.args[0], JSON.stringify({ pid: Deno.pid, port: addr.port }));`;
  const { finished } = world.spawn("sh", [
    "-c",
    '"$@"; true',
    "sh",
    Deno.execPath(),
    "eval",
    code,
    told,
  ], { cwd });
  while (!readText(told)) await new Promise((resolve) => setTimeout(resolve, 20));
  const { pid, port } = JSON.parse(readText(told));
  const isRunning = async () => (await readProcessTable()).has(pid);
  world.defer(async () => {
    if (await isRunning()) Deno.kill(pid, "SIGKILL");
    await finished;
  });
  return { cwd, pid, port, isRunning };
}

Deno.test("a server is listed, and stopped only by --stop-servers and only in finished work", {
  ignore: WINDOWS,
}, async () => {
  await using world = new World();
  const shop = world.repo("shop");
  const [old, young] = [
    await withServer(world, shop, "old"),
    await withServer(world, shop, "young", DAY),
  ];
  const { stdout } = await world.steward(["status", "--offline"]);
  assert.ok(
    stdout.includes(`Still running in shop/old: deno (pid ${old.pid}, port ${old.port})`),
    stdout,
  );

  const clean = (...flags) => world.json(["clean", "--offline", ...flags]);
  const [skipped] = (await clean("--yes")).skipped;
  assert.match(`${skipped.reason} ${skipped.fix}`, new RegExp(`port ${old.port}.*--stop-servers`));
  assert.equal((await clean("--stop-servers", "--dry-run")).stopped.length, 1);
  assert.equal((await world.steward(["clean", "--offline", "--stop-servers"])).code, 1);
  assert.ok(await old.isRunning());

  const { stopped } = await clean("--stop-servers", "--yes");
  assert.deepEqual(stopped, [{
    pid: old.pid,
    command: "deno",
    ports: [old.port],
    worktree: old.cwd,
  }]);
  assert.deepEqual([await old.isRunning(), exists(old.cwd), await young.isRunning()], [
    false,
    false,
    true,
  ]);
});

Deno.test(
  "a pid that is no longer the server's is not signalled",
  { ignore: WINDOWS },
  async () => {
    await using world = new World();
    const { cwd, isRunning } = await withServer(world, world.repo(), "old");
    const [server] = await identifyServers([cwd]);
    assert.equal(await stopServer({ ...server, startedAt: server.startedAt - MINUTE }), false);
    assert.ok(await isRunning());
  },
);

Deno.test("on a terminal, clean asks about a server apart", { ignore: lacks("tmux") }, async () => {
  await using world = new World();
  const { cwd, pid, isRunning } = await withServer(world, world.repo(), "old");
  const pane = await new Tmux(world).open(`${STEWARD} clean --offline; sleep 99`);
  await pane.shows(new RegExp(`Stop deno \\(pid ${pid}`));
  await pane.press("y");
  await pane.shows(/Clean which/);
  assert.ok(await isRunning());
  await pane.press("Enter");
  await pane.shows(/Stopped 1 server/);
  assert.deepEqual([await isRunning(), exists(cwd)], [false, false]);
});
