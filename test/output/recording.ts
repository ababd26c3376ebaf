// Runs tables of command lines, and compares what they print with test/fixtures/output.
// `deno task test:record` writes those files anew.

import assert from "node:assert/strict";
import { join } from "node:path";
import { Github, NO_GH } from "../support/github.ts";
import { fireHook } from "../support/hooks.ts";
import { Desk } from "../support/sessions.ts";
import { FIXTURES, PROJECT, write } from "../support/world.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// Not the time in a command line, or in an example of one.
const ISO_TIME = /(?<!--since )\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?/g;

/** What differs from run to run in any command's output. */
const VARYING = [
  [/(?<!\d)\d{8}T\d{6}Z/g, "<stamp>"],
  [/(?<=<stamp>-)[0-9a-f]{4}\b/g, "<random>"],
  [/(?<=@mailbox\/\w+-)[0-9a-f]{12}/g, "<hash>"],
  [/(?<=<stamp>_)[0-9a-f]{12}(?=_)/g, "<hash>"],
  [/(?<=<stamp>_\S+_)[0-9a-f]{8}(?=\.md)/g, "<token>"],
  [/(?<="digest":")[0-9a-f]{64}/g, "<hash>"],
  [/(?<="shutdown": ")[0-9a-f]{12}/g, "<random>"],
  [/(?<="idleSeconds": )\d+/g, "<seconds>"],
  // The age of something that the test itself made, with the padding of its column.
  [/ {2,}\d+[sm]\b/g, "  <seconds>"],
  [/\b\d+[sm](?= ago| old)/g, "<seconds>"],
];

const quote = (word) => /^[\w./:=@-]+$/.test(word) ? word : `'${word}'`;

/** A row as text, and then as JSON. */
export const both = (row, options = {}) => [[row, options], [row, { ...options, json: true }]];

/** Makes the mock of GitHub find these pull requests, whatever is searched for. */
export function answerSearches({ handlers }, nodes) {
  const search = { issueCount: nodes.length, nodes, pageInfo: { hasNextPage: false } };
  handlers.SearchType_enumValues = () => ({ data: { SearchType: { enumValues: [] } } });
  handlers.PullRequestSearch = () => ({ data: { search } });
}

class Recording {
  #entries = [];
  #masks = [];

  constructor(world) {
    this.world = world;
  }

  /** Shows something that varies, a string or a global pattern, as `shown`. */
  mask(varying, shown) {
    this.#masks.push([varying, shown]);
  }

  /** Runs each row in turn. A row is a command line, or `[line, options]`. */
  async table(rows, shared = {}) {
    for (const row of rows) {
      const [line, options] = typeof row === "string" ? [row] : row;
      await this.run(line, { ...shared, ...options });
    }
  }

  /** Runs one command line, in which single quotes keep words together. Gives its stdout. */
  async run(line, { json, ...options } = {}) {
    const args = [...line.matchAll(/'(.*?)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
    if (json) args.push("--json");
    const result = await this.world.steward(args, options);
    this.#add(["steward", ...args.map(quote)].join(" "), result);
    return result.stdout;
  }

  async hook(event, fields, options) {
    const result = await fireHook(this.world, event, fields, options);
    this.#add(`hook ${event} ${JSON.stringify(fields)}`, result);
  }

  /** Records a file that a command wrote. */
  file(path) {
    this.#entries.push(`$ cat ${path}\n${Deno.readTextFileSync(path)}`);
  }

  #add(title, { code, stdout, stderr }) {
    const streams = Object.entries({ stdout, stderr }).filter(([, text]) => text)
      .map(([name, text]) => `--- ${name}\n${text}${text.endsWith("\n") ? "" : "<no newline>\n"}`);
    this.#entries.push(`$ ${title}\n--- exit ${code}\n${streams.join("")}`);
  }

  /** A time, as its form and its distance from the world's `now`. Git's fixed times stay. */
  #time(text, time, form) {
    const age = this.world.now - time;
    if (age > 400 * DAY) return text;
    if (age <= 0) return `<${form} now>`;
    const parts = {
      d: age / DAY,
      h: age % DAY / HOUR,
      m: age % HOUR / MINUTE,
      s: age % MINUTE / 1e3,
    };
    const ago = Object.entries(parts).filter(([, count]) => count >= 1)
      .map(([unit, count]) => `${Math.floor(count)}${unit}`).join("");
    return `<${form} now-${ago}>`;
  }

  toString() {
    const { root } = this.world;
    const text = this.#entries.join("\n")
      .replaceAll(root, "<root>")
      .replaceAll(root.replace(/[^a-z0-9]/gi, "-"), "<root-slug>")
      .replaceAll(PROJECT, "<project>")
      .replace(ISO_TIME, (time) => {
        const form = time.slice(10).replace(/\d/g, "0").replace(/^/, "date");
        return this.#time(time, Date.parse(`${time.replace(" ", "T").replace("Z", "")}Z`), form);
      })
      .replace(/\b\d{13}(\.\d+)?\b/g, (time) => this.#time(time, Number(time), "ms"));
    return [...this.#masks, ...VARYING]
      .reduce((text, [varying, shown]) => text.replaceAll(varying, shown), text);
  }
}

/** A test that fills a recording in a fresh world, and compares it with `<name>.txt`. */
export function recorded(name, fill) {
  Deno.test(`the output of ${name} is as recorded`, { ignore: NO_GH }, async () => {
    await using world = new Desk();
    // A whole minute, so that a time shown without seconds is at a fixed distance from it.
    world.now -= world.now % MINUTE;
    world.env.TZ = "UTC";
    const recording = new Recording(world);
    await fill(recording, world, new Github(world));

    const path = join(FIXTURES, "output", `${name}.txt`);
    if (Deno.args.includes("--record")) write(path, `${recording}`);
    const commands = (text) => text.split(/^(?=\$ (?:steward|hook|cat)\b)/m);
    const [actual, expected] = [`${recording}`, Deno.readTextFileSync(path)].map(commands);
    // One command at a time, which keeps the difference short.
    for (const [index, entry] of actual.entries()) assert.equal(entry, expected[index]);
    assert.equal(actual.length, expected.length);
  });
}
