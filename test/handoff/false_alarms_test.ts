// Measures `end check` on the model-labelled records of test/fixtures/records.

import assert from "node:assert/strict";
import { join } from "node:path";
import { findLocation } from "../../lib/model/worktree/location.ts";
import { checkRecord } from "../../lib/commands/end/check.ts";
import { readSession } from "../../lib/commands/end/author.ts";
import { parseStatements } from "../../lib/model/handoff/record/statements.ts";
import { listNames } from "../../lib/base/files/read.ts";
import { FIXTURES, World } from "../support/world.ts";

async function measure(set) {
  using world = new World();
  const tally = { sound: 0, faulty: 0, falseAlarms: [], missed: [] };
  for (const name of listNames(join(FIXTURES, "records", set))) {
    const [files, ...lines] = Deno.readTextFileSync(join(FIXTURES, "records", set, name)).split(
      "\n",
    );
    const { path } = world.repo(name, {
      files: Object.fromEntries(files.split(" ").map((file) => [file, ""])),
    });
    const draft = lines.join("\n").replaceAll(" {!}", "").replaceAll(
      "{commit}",
      world.git(path, "rev-parse", "--short", "HEAD"),
    );
    const setting = {
      here: await findLocation(path),
      home: world.home,
      session: readSession(world.places),
    };
    const flagged = new Set((await checkRecord(draft, setting)).findings.map(({ line }) => line));
    let faulty = 0;
    for (const [index, text] of lines.entries()) {
      const deserved = text.endsWith("{!}");
      if (deserved) faulty++;
      if (deserved !== flagged.has(index + 1)) {
        tally[deserved ? "missed" : "falseAlarms"].push(text);
      }
    }
    tally.faulty += faulty;
    tally.sound += parseStatements(draft).length - faulty;
  }
  return tally;
}

const SETS = {
  "tuning": { sound: 123, faulty: 32, falseAlarms: 1, missed: 1 },
  "held-out": { sound: 70, faulty: 22, falseAlarms: 2, missed: 8 },
};

for (const [set, limits] of Object.entries(SETS)) {
  Deno.test(`on the ${set} records the check keeps within its known misses and false alarms`, async () => {
    const { sound, faulty, falseAlarms, missed } = await measure(set);
    assert.deepEqual([sound, faulty], [limits.sound, limits.faulty]);
    assert.ok(falseAlarms.length <= limits.falseAlarms, falseAlarms.join("\n"));
    assert.ok(missed.length <= limits.missed, missed.join("\n"));
  });
}
