import assert from "node:assert/strict";
import { join } from "node:path";
import { readCompactionSettings } from "../../lib/adapters/agents/claude/compaction_settings.ts";
import { chooseWindow } from "../../lib/adapters/agents/claude/window.ts";
import { World, write } from "../support/world.ts";

Deno.test("the window is the best evidence that the context has not proved wrong", () => {
  const large = { observed: { model: "claude-opus-5-6[1m]", modelWindow: 1_000_000 } };
  const cases = [
    [{}, "367000 assumed"],
    [{ model: "claude-sonnet-4-5" }, "167000 assumed"],
    [{ model: "claude-sonnet-4-5", tokens: 190_000 }, "367000 assumed"],
    [{ ...large, given: 5000 }, "5000 flag"],
    [large, "367000 hook"],
    [{ ...large, model: "claude-sonnet-4-5" }, "167000 assumed"],
    [{ ...large, tokens: 500_000 }, "1000000 assumed"],
    [{ observed: { modelWindow: 200_000 } }, "167000 hook"],
    [{ ...large, settings: { off: true } }, "1000000 settings"],
    [{ ...large, settings: { window: 600_000 } }, "567000 settings"],
    [{ settings: { window: 150_000 } }, "117000 settings"],
    [{ ...large, compaction: { tokens: 120_251 } }, "120251 compaction"],
    [{ compaction: { tokens: 3314 } }, "367000 assumed"],
    [{ compaction: { tokens: 165_000, model: "claude-sonnet-4-5" } }, "367000 assumed"],
  ];
  for (const [evidence, expected] of cases) {
    const { tokens, source } = chooseWindow({
      tokens: 100_000,
      model: "claude-opus-5-6",
      ...evidence,
      settings: { modelWindows: {}, ...evidence.settings },
    });
    assert.equal(`${tokens} ${source}`, expected, JSON.stringify(evidence));
  }
});

Deno.test("a project's settings come before the user's, and a broken file is passed over", () => {
  using world = new World();
  write(
    join(world.places.config, "settings.json"),
    '\ufeff{"autoCompactWindow":300000,"env":{"DISABLE_AUTO_COMPACT":"1"}}',
  );
  write(join(world.root, ".claude", "settings.json"), '{"autoCompactWindow":150000}');
  write(join(world.root, ".claude", "settings.local.json"), "{");
  const { off, window, smallWindow } = readCompactionSettings(world.places, world.root);
  assert.deepEqual([off, window, smallWindow], [true, 150_000, false]);
  assert.equal(readCompactionSettings(world.places, undefined).window, 300_000);
});

Deno.test("each of the client's settings moves the window as it moves the client's", () => {
  using world = new World();
  const model = "claude-opus-5-6";
  const saved = (autoCompactWindow, name = model) => ({
    modelSettings: { [name]: { autoCompactWindow } },
  });
  const cases = [
    [saved(200_000), {}, 167_000],
    [saved("200k", "opus[1m]"), {}, 167_000],
    [saved(200_000, "claude-sonnet-5"), {}, 367_000],
    [{ ...saved(200_000), autoCompactWindow: 600_000 }, {}, 167_000],
    [saved(200_000), { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "300k" }, 267_000],
    [{}, { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "20000" }, 67_000],
    [{}, { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" }, 490_000],
    [{}, { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "100" }, 967_000],
  ];
  for (const [file, env, expected] of cases) {
    write(join(world.places.config, "settings.json"), JSON.stringify(file));
    const settings = readCompactionSettings(world.places, undefined, (name) => env[name]);
    const observed = { model, modelWindow: 1_000_000 };
    const { tokens } = chooseWindow({ tokens: 50_000, model, observed, settings });
    assert.equal(tokens, expected, JSON.stringify([file, env]));
  }
});
