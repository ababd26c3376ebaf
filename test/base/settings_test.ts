import assert from "node:assert/strict";
import { DAY } from "../../lib/base/clock.ts";
import { inspectSettings, readSettings, settingsPath } from "../../lib/base/settings.ts";
import { ARCHIVE_TOOL, askGuard } from "../support/hooks.ts";
import { Desk } from "../support/sessions.ts";
import { WINDOWS, World, write } from "../support/world.ts";

Deno.test("a variable wins over the file, and the file over the default", () => {
  using world = new World();
  write(settingsPath(world.places), '\ufeff{\r\n"Owners": "a, b",\r\n"stale-days": 0.5}\r\n');
  assert.deepEqual(readSettings(world.places, () => undefined).owners, ["a", "b"]);
  const { values, origins } = inspectSettings(
    world.places,
    (name) => ({ SESSION_SWEEP_OWNER: "c" })[name],
  );
  assert.deepEqual(
    ["owners", "staleDays", "liveMinutes"].map((key) => [values[key], origins[key]]),
    [[["c"], "SESSION_SWEEP_OWNER"], [0.5, "settings.json"], [240, "default"]],
  );
});

Deno.test("whatever is wrong in the file is named, with its fix", () => {
  using world = new World();
  for (
    const [text, message, fix] of [
      ['{"owner": "me"}', /no setting "owner"/, /one of owners, /],
      ['{"staleDays": -1, "owners": [1]}', /staleDays is -1\n.*owners is \[1\]/, /number[^]*list/],
      ['{"liveMinutes": null}', /liveMinutes is null/, /a number/],
      ['{"liveMinutes": "4h"}', /liveMinutes is "4h"/, /a number/],
      ['{"staleDays": 1, "stale_days": 2}', /set twice/, /one spelling/],
      ['{"staleDays": 1,}', /settings\.json.*JSON/, /plain JSON/],
      ["[]", /not a JSON object/, /plain JSON/],
    ]
  ) {
    write(settingsPath(world.places), text);
    assert.throws(() => readSettings(world.places), { message, fix, exitCode: 2 }, text);
  }
});

Deno.test({
  name: "the file reaches the sweep, the guard and doctor, and a flag wins over it",
  ignore: WINDOWS,
  async fn() {
    using desk = new Desk();
    delete desk.env.SESSION_SWEEP_OWNER;
    const { id } = desk.session(desk.repo(), { idle: 5 * DAY });
    const set = (settings) => write(settingsPath(desk.places), JSON.stringify(settings));
    const state = async (...flags) => (await desk.json(["sweep", ...flags]))[0].state;
    const archive = () => askGuard(desk, ARCHIVE_TOOL, { session_id: id });
    set({ staleDays: 3 });
    assert.deepEqual([await state(), await state("--stale-days", "9")], ["STALE", "ACTIVE"]);
    assert.equal((await archive()).decision, "pass");
    set({ staleDays: 3, owners: ["Other"] });
    assert.match((await archive()).reason, /me, is not in settings\.json/);
    set({ staleDays: 3, stale: 1 });
    const { code, stdout } = await desk.steward(["doctor"]);
    assert.equal(code, 1);
    assert.match(stdout, /staleDays: 3 \(settings\.json\)[^]*240 \(default\)[^]*"stale"/);
  },
});
