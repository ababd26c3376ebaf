import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseRawDiff } from "../../lib/git/history/commit_range.ts";
import { renderComment } from "../../lib/commands/shutdown/issues/comment.ts";
import { findReferences, issueInBranch } from "../../lib/commands/shutdown/issues/numbers.ts";
import { parseDraft } from "../../lib/model/learnings/add.ts";
import { LEARNING_TYPES } from "../../lib/model/learnings/store.ts";
import { parseHandoff, toWords } from "../../lib/commands/shutdown/drafts.ts";

const SEEDED = { seed: 6, numRuns: 300 };
const REPOSITORY = "github.com/me/app";
const phrase = fc.stringMatching(/^[a-z]{1,8}( [a-z:#]{1,8}){0,5}[a-z]$/);

Deno.test("a branch's leading digits are an issue, unless they are a date, a version or a word's", () => {
  assert.deepEqual(["12-login", "12", "7/x", "2026-roadmap", "12-10-things"].map(issueInBranch), [
    12,
    12,
    7,
    2026,
    12,
  ]);
  for (const branch of ["2026-12-x", "2026-q3-plan", "1.2-release", "2fa", "007-spec", "fix-12"]) {
    assert.equal(issueInBranch(branch), undefined, branch);
  }
});

Deno.test("no date is an issue, in any usual order", async () => {
  const days = fc.date({
    min: new Date("2020-01-01"),
    max: new Date("2029-12-31"),
    noInvalidDate: true,
  });
  await fc.assert(
    fc.property(days, fc.constantFrom("-", "_", "/"), (date, mark) => {
      const [y, m, d] = date.toISOString().slice(0, 10).split("-");
      const orders = [[y, m, d], [d, m, y], [m, d, y], [y, +m, +d], [y + m + d], [
        y.slice(2) + m + d,
      ]];
      for (const parts of orders) assert.equal(issueInBranch(`${parts.join(mark)}-fix`), undefined);
    }),
    SEEDED,
  );
});

Deno.test("a reference counts only if it is to this repository, and closes only after a keyword", async () => {
  const own = ["#N", "GH-N", "Me/App#N", "https://github.com/me/app/issues/N"];
  const others = [
    "acme/app#N",
    "x.me/app#N",
    "https://github.com/acme/app/issues/N",
    "app#N",
    "&#N;",
  ];
  const quoted = [
    "`#N`",
    "<!-- fixes #N -->",
    "```\nfixes #N\n```",
    "#Nab",
    "https://x.invalid/a/b#N",
  ];
  const closing = ["Fixes ", "closed: ", "RESOLVE "];
  await fc.assert(
    fc.property(
      fc.constantFrom(...closing, "see ", "prefixes ", "(", "fix\n"),
      fc.constantFrom(...own, ...others, ...quoted),
      fc.integer({ min: 1, max: 999_999 }),
      (lead, form, number) => {
        const found = findReferences(`Work ${lead}${form.replace("N", number)}.`, REPOSITORY);
        assert.deepEqual(
          found,
          own.includes(form) ? [{ number, closes: closing.includes(lead) }] : [],
        );
      },
    ),
    SEEDED,
  );
});

Deno.test("a comment has under 150 words, and no mention or markup outside code", async () => {
  const pieces = [
    "@a",
    "`",
    "``",
    "\\",
    "<b>",
    "[a](b)",
    " ",
    " ",
    " ",
    "\n",
    "\x1b",
    "a",
    "#1",
    "*",
  ];
  const text = fc.string({
    unit: fc.constantFrom(...pieces),
    minLength: 1,
    maxLength: 400,
    size: "max",
  });
  await fc.assert(
    fc.property(text, fc.array(text), text, (name, titles, next) => {
      const pullRequest = { number: 1, state: "set to merge itself" };
      const comment = renderComment({ agent: name, branch: name, titles, next, pullRequest });
      assert.ok(comment.split(/\s+/).length < 150);
      assert.doesNotMatch(comment.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, ""), /[@<[*\\]/);
    }),
    SEEDED,
  );
});

Deno.test("a handoff reads the same whatever its dash, apostrophe, case and line ending", async () => {
  const of = fc.constantFrom;
  await fc.assert(
    fc.property(
      phrase,
      phrase,
      of(" — ", " - ", ": ", " -- "),
      of("## What's next", "### what’s NEXT:", "# What is next"),
      of("", "- ", "1. ", "* [ ] "),
      of("\n", "\r\n", "\n\n"),
      (title, next, dash, heading, bullet, end) => {
        const lines = [
          "",
          `# Handoff${dash}${title}`,
          "## What I did",
          "It.",
          heading,
          bullet + next,
          "- More",
        ];
        const draft = parseHandoff(lines.join(end));
        assert.deepEqual([draft.title, draft.next], [title, next]);
      },
    ),
    SEEDED,
  );
  const unfinished = "# Handoff — A\n## What I did\nIt.\n```\n## What's next\nQuoted\n```";
  assert.throws(() => parseHandoff(unfinished), /nothing under "What's next"/);
});

Deno.test("a learning's flag gives back its type, confidence, tags and content", async () => {
  const drafts = fc.record({
    type: fc.constantFrom(...LEARNING_TYPES),
    content: phrase,
    tags: fc.uniqueArray(fc.stringMatching(/^[a-z]{1,6}$/)),
    confidence: fc.integer({ min: 1, max: 10 }),
  });
  await fc.assert(
    fc.property(drafts, (draft) => {
      const head = [draft.type, draft.confidence, ...draft.tags.map((tag) => `#${tag}`)];
      assert.deepEqual(parseDraft(`${head.join(" ")}: ${draft.content}`), { ...draft });
    }),
    SEEDED,
  );
  assert.throws(() => parseDraft("February is short"), /a type and a colon/);
});

Deno.test("WIP is said once, and an issue note needs its number", () => {
  assert.equal(toWords({ message: "wip: Dates" }).message, "WIP: Dates");
  assert.deepEqual(toWords({ issueNote: ["#12: Next: docs"] }).notes, { 12: "Next: docs" });
  assert.throws(() => toWords({ issueNote: ["Docs"] }), /not a number/);
});

Deno.test("a raw diff gives back any path, with any number of parents", async () => {
  const version = fc.record({
    mode: fc.constantFrom("000000", "100644"),
    id: fc.stringMatching(/^[0-9a-f]{40}$/),
  });
  const change = fc.tuple(
    fc.string({ minLength: 1 }),
    fc.array(version, { minLength: 2, maxLength: 4 }),
  );
  await fc.assert(
    fc.property(fc.array(change), (changes) => {
      const output = changes.map(([path, sides]) => {
        const words = [...sides.map(({ mode }) => mode), ...sides.map(({ id }) => id), "M"];
        return `${":".repeat(sides.length - 1)}${words.join(" ")}\0${path}\0`;
      });
      assert.deepEqual(
        parseRawDiff(output.join("")),
        changes.map(([path, sides]) => ({
          path,
          before: { ...sides[0] },
          after: { ...sides.at(-1) },
        })),
      );
    }),
    SEEDED,
  );
});
