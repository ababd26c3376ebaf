import assert from "node:assert/strict";
import { join } from "node:path";
import { VERSION } from "../../lib/base/version.ts";
import { Github, NO_GH } from "../support/github.ts";
import { snapshot, WINDOWS, World, write } from "../support/world.ts";

async function doctor(world, env) {
  const { code, stdout } = await world.steward(["doctor", "--json"], { env });
  return { code, ...Object.fromEntries(JSON.parse(stdout).map((check) => [check.subject, check])) };
}

function installPlugin(world, version, settings = {}) {
  write(
    join(world.places.config, "plugins", "installed_plugins.json"),
    JSON.stringify({ version: 2, plugins: { "steward@mine": [{ scope: "user", version }] } }),
  );
  write(join(world.places.config, "settings.json"), `\ufeff${JSON.stringify(settings)}\r\n`);
}

Deno.test({
  name: "a machine that has everything is all ok, and is left unchanged",
  ignore: NO_GH,
  async fn() {
    await using world = new World();
    new Github(world);
    installPlugin(world, VERSION);
    write(join(world.places.projects, "-app", "one.jsonl"), "");
    const store = join(world.root, "store");
    const record = { sessionId: "local_1", lastActivityAt: Date.now() };
    write(join(store, "account", "org", "local_1.json"), JSON.stringify(record));
    const before = snapshot(world.home);
    const env = { SESSION_SWEEP_STORE: store, SESSION_SWEEP_OWNER: "Me" };
    const { code, ...checks } = await doctor(world, env);
    assert.equal(code, 0);
    assert.deepEqual(Object.values(checks).filter(({ status }) => status !== "ok"), []);
    assert.match(checks.gh.found, /signed in as me/);
    assert.match(checks.stores.found, /^1 record in 1 workspace/);
    assert.deepEqual(snapshot(world.home), before);
  },
});

Deno.test("a new machine has limits, each with a fix, and no fault", async () => {
  using world = new World();
  const { code, stdout } = await world.steward(["doctor"]);
  assert.equal(code, 0);
  assert.match(stdout, /limited +plugin +not installed.*\n +Run steward setup/);
  assert.match(stdout, /limited +owner .*\n +Name your accounts.*--owner/);
  assert.match(stdout, /limited +stores +no sessions .* at .*claude-code-sessions/);
});

Deno.test("a plugin that is disabled, hookless or out of date is named as such", async () => {
  using world = new World();
  for (
    const [version, settings, fix] of [
      [VERSION, { enabledPlugins: { "steward@mine": false } }, /plugin enable steward@mine/],
      [VERSION, { disableAllHooks: true }, /disableAllHooks/],
      ["0.0.1", {}, /plugin update steward@mine/],
    ]
  ) {
    installPlugin(world, version, settings);
    assert.match((await doctor(world)).plugin.fix, fix);
  }
});

Deno.test("Codex is checked where it is used, and its user is not sent after Claude Code", async () => {
  using world = new World();
  assert.equal((await doctor(world)).codex, undefined);
  const name = "rollout-2026-01-01T00-00-00-01a2ae14-eedf-7071-ae5b-143c0085658c.jsonl";
  write(join(world.places.codex, "sessions", "2026", "01", "01", name), "");
  const table = '[plugins."steward@steward"]\r\nenabled = ';
  for (
    const [settings, expected] of [
      ['[plugins."other@steward"]\nenabled = true', /^limited the plugin is not installed/],
      [`${table}false`, /^limited steward@steward is disabled/],
      [`${table}true\r\n[analytics]\r\nenabled = false`, /^ok steward@steward; 1 session/],
    ]
  ) {
    write(join(world.places.codex, "config.toml"), settings);
    const { codex, plugin, transcripts } = await doctor(world);
    assert.match(`${codex.status} ${codex.found}`, expected);
    assert.deepEqual([plugin.status, transcripts.status], ["ok", "ok"]);
  }
});

Deno.test({
  name: "each fault is reported with its cause, and hides no other",
  ignore: WINDOWS,
  async fn() {
    using world = new World();
    Deno.mkdirSync(world.bin);
    Deno.symlinkSync(Deno.execPath(), join(world.bin, "deno"));
    write(join(world.places.config, "settings.json"), "{");
    const found = await doctor(world, { PATH: world.bin, SESSION_SWEEP_STORE: "nowhere" });
    assert.equal(found.code, 1);
    assert.match(found.git.fix, /Install git/);
    assert.match(found.processes.fix, /Install ps/);
    assert.match(found.stores.found, /no such folder/);
    assert.match(found.plugin.found, /settings\.json/);
    assert.deepEqual([found.deno.status, found.gh.status], ["ok", "limited"]);
  },
});

Deno.test({
  name: "versions are compared as numbers",
  ignore: WINDOWS,
  async fn() {
    using world = new World();
    for (const [version, status] of [["2.4.1", "limited"], ["2.100.0.windows.1", "ok"]]) {
      world.shadow("git", `echo git version ${version}`);
      assert.equal((await doctor(world)).git.status, status);
    }
  },
});
