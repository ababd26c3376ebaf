import assert from "node:assert/strict";
import { distinctRisks, MAX_ITEMS, totalOf } from "../../lib/safety/risk.ts";
import { workRisks } from "../../lib/safety/work_risks.ts";

/** The risks of a worktree whose branch has this many unpushed commits, during a rebase. */
function risksWith(count) {
  const commits = Array.from({ length: count }, (_, n) => ({ id: `${n}`, subject: "Work" }));
  const fate = { kept: false, commits };
  const tip = { branch: "fix", ref: "refs/heads/fix", id: "0", onRemote: "present", fate };
  const value = {
    folder: "/app",
    tips: { ok: true, value: [tip] },
    largeFiles: [],
    stashes: [],
    nested: [],
    operation: "rebase",
  };
  return workRisks({ ok: true, value }, { root: "/app", lookCloser: "", processes: { ok: false } });
}

Deno.test("a risk counts more items than it names, and once for sessions that share it", () => {
  const many = MAX_ITEMS + 5;
  const risks = distinctRisks([...risksWith(many), ...risksWith(many), ...risksWith(2)]);
  assert.equal(totalOf(risks, "unpushed"), many + 2);
  assert.deepEqual(risks.flatMap(({ operation }) => operation ?? []), ["rebase"]);
});
