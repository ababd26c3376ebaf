// Large inputs for benchmarks: a transcript of a given size, and a fleet of them. Seeded.

import { dirname, join } from "node:path";
import { projectSlug } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { DAY } from "../../lib/base/clock.ts";
import { writeAll } from "../../lib/base/files/write.ts";
import { newSessionId, Transcript } from "./transcript.ts";

const COMPACTS_AT = 360_000;
const WORDS = 'let yield async class static throw catch index 값 테스트 naïve "name" {\n }\n null'
  .split(" ");

/** Numbers from 0 to 1, the same for the same seed. */
function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

function logNormal(random, median, spread) {
  const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return median * Math.exp(spread * normal);
}

let prose;

function piece(random, length) {
  const pick = randomFrom(0);
  prose ??= Array.from({ length: 200_000 }, () => WORDS[Math.floor(pick() * WORDS.length)]).join(
    " ",
  );
  const start = Math.floor(random() * (prose.length - length));
  return prose.slice(start, start + length);
}

/**
 * Writes a session of at least `bytes` that reads files and compacts as it fills, a turn at a time.
 * Gives `{ sessionId, path, cwd, contextTokens }`.
 */
export function writeLongTranscript(
  places,
  bytes,
  { seed = 0, cwd = "/home/dev/proj", start = Date.now() - DAY } = {},
) {
  const random = randomFrom(seed);
  const session = new Transcript({ sessionId: newSessionId(1_000_000 + seed), cwd, start });
  const path = join(places.projects, projectSlug(cwd), `${session.sessionId}.jsonl`);
  Deno.mkdirSync(dirname(path), { recursive: true });
  using file = Deno.createSync(path);
  while (file.statSync().size < bytes) {
    if (session.tokens > COMPACTS_AT) {
      session.compact({ after: 40_000, summary: piece(random, 8000) });
    }
    session.prompt(piece(random, 200));
    for (let reads = 1 + Math.floor(random() * 6); reads > 0; reads--) {
      const content = piece(random, Math.min(100_000, Math.ceil(logNormal(random, 2400, 1.1))));
      session.read(`src/module${Math.floor(random() * 60)}.ts`, content, {
        text: piece(random, 150),
      });
    }
    writeAll(file, session.say(piece(random, 600)).toString());
    session.lines = [];
  }
  return { sessionId: session.sessionId, path, cwd, contextTokens: session.contextTokens };
}

/** Writes sessions of widely spread sizes, about `bytes` in all. Gives what each one's writer gave. */
export function writeFleet(places, { sessions = 158, bytes = 500_000_000 } = {}) {
  const random = randomFrom(sessions);
  const weights = Array.from({ length: sessions }, () => logNormal(random, 1, 1.3));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight, seed) =>
    writeLongTranscript(places, Math.min(60_000_000, Math.max(100_000, bytes * weight / total)), {
      seed,
      cwd: `/home/dev/code/project${seed % 6}`,
      start: Date.now() - (1 + 24 * random()) * DAY,
    })
  );
}
