import assert from "node:assert/strict";
import { join } from "node:path";
import { parseOwners } from "../../lib/commands/setup/plan.ts";
import { suggestCommand } from "../../lib/base/terminal/help.ts";
import { renderTable } from "../../lib/base/terminal/table.ts";
import { FIXTURES, walk } from "../support/world.ts";

Deno.test("a mistyped command suggests the right one, and nonsense none", () => {
  const meant = {
    stauts: "status",
    STAT: "status",
    "--sweep": "sweep",
    resum: "resume",
    shutdown: "sds",
    helth: "health",
    xyzzy: undefined,
    constructor: undefined,
  };
  for (const [typed, name] of Object.entries(meant)) {
    assert.equal(suggestCommand(typed), name, typed);
  }
});

Deno.test("a narrow table drops and cuts other columns before the name", () => {
  const columns = [{}, { shrinkTo: 5, dropRank: 2 }, { dropRank: 1 }];
  const at = (width) =>
    renderTable({ width, colour: false }, columns, [["shop/refunds", "A long title", "id"]])[0];
  assert.deepEqual([30, 23, 22, 12].map(at), [
    "shop/refunds  A long title  id",
    "shop/refunds  A lo…  id",
    "shop/refunds  A long …",
    "shop/refunds",
  ]);
});

Deno.test("no recorded screen speaks Steward's private language", () => {
  const PRIVATE =
    /\b(agent-0(?!\.md)|mark_orphan|reassign_owner|stale_reference|handoff_ready|seam|mid-thought|Canonical session|in app|the app's reach|NO finished|kept by sessions|MERGED #|STALE idle|SESSION_SWEEP_OWNER is not set)/;
  const screens = [...walk(join(FIXTURES, "output"))].flatMap((path) =>
    Deno.readTextFileSync(path).split(/^(?=\$ )/m)
  )
    .filter((screen) => /^\$ steward (?!completions|.* --json$)/m.test(screen.split("\n")[0]));
  assert.ok(screens.length > 50);
  assert.deepEqual(
    screens.filter((screen) => PRIVATE.test(screen)).map((screen) => screen.split("\n")[0]),
    [],
  );
});

Deno.test("an answer that is no list of accounts is not taken for one", () => {
  assert.deepEqual(parseOwners("@me, my-company"), ["me", "my-company"]);
  assert.deepEqual(parseOwners(" "), []);
  assert.equal(parseOwners("cd ~; rm -rf steward"), undefined);
});
