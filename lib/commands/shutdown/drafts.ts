/** What the model supplies, checked before anything is changed. */

import { type MarkdownLine, scanMarkdown } from "../../base/text/markdown.ts";
import { UsageError } from "../../base/errors.ts";
import { findSecrets } from "../../base/text/secrets.ts";
import { harmlessLines } from "../../base/text/escape.ts";
import { type LearningDraft, parseDraft } from "../../model/learnings/add.ts";

/** The largest handoff that is taken in: many times the 200 words that one should have. */
export const MAX_WORDS_BYTES = 100_000;

export const HANDOFF_OUTLINE = `# Handoff — <title>
## What I did
## What's next
## Blockers / context   (if any)`;

/** A handoff as the model wrote it. */
export interface HandoffDraft {
  title: string;
  /** Everything below the title. */
  body: string;
  /** The first item under "What's next". */
  next: string;
}

/** The words of a shutdown. Each may be left out where nothing needs it. */
export interface Words {
  /** Of the commit, with its `WIP: `. */
  message?: string;
  handoff?: HandoffDraft;
  /** What is next, by issue number. */
  notes?: Record<string, string>;
  learnings?: LearningDraft[];
}

/** Checks the words as they were typed. */
export function toWords(
  typed: { message?: string; handoff?: string; issueNote?: string[]; learning?: string[] },
): Words {
  const { message, handoff, issueNote, learning } = typed;
  return {
    message: message === undefined ? undefined : toMessage(message),
    handoff: handoff === undefined ? undefined : parseHandoff(handoff),
    notes: issueNote && Object.fromEntries(issueNote.map(parseNote)),
    learnings: learning?.map(parseDraft),
  };
}

function refuseSecrets(text: string, what: string): void {
  const [secret] = findSecrets(text);
  if (!secret) return;
  throw new UsageError(
    `Cannot use ${what}: its line ${secret.line} seems to hold ${secret.kind}`,
    "Say where the secret is kept, and not what it is.",
  );
}

function toMessage(typed: string): string {
  refuseSecrets(typed, "the commit message");
  const message = harmlessLines(typed).trim().replace(/^wip\s*:\s*/i, "");
  if (message) return `WIP: ${message}`;
  throw new UsageError("Cannot use the commit message: it is empty", "Say what the work is.");
}

function parseNote(typed: string): [string, string] {
  refuseSecrets(typed, "an issue note");
  const [, number, text] = /^\s*#?([1-9]\d{0,8})\s*[:=]\s*(\S.*)$/s.exec(typed) ?? [];
  if (number && text) return [number, text];
  throw new UsageError(
    "Cannot use an issue note: it is not a number, a colon and some text",
    "Write it as in '12: what is next'.",
  );
}

/** Reads a handoff, whatever its dash, its apostrophes, or the level and case of its headings. */
export function parseHandoff(text: string): HandoffDraft {
  refuseSecrets(text, "the handoff");
  const refuse = (state: string): UsageError =>
    new UsageError(`Cannot use the handoff: ${state}`, `Give it this form:\n${HANDOFF_OUTLINE}`);
  const all = scanMarkdown(text);
  const start = all.findIndex((line) => line.text.trim() !== "");
  const title = /^handoff\s*(?:--|[:—–-])\s*(.*)$/is.exec(all[start]?.heading?.title ?? "")?.[1];
  if (!title) throw refuse("its first line is not its title");
  const lines = all.slice(start + 1);
  const section = (name: string, pattern: RegExp): string[] => {
    const found = textUnder(lines, pattern);
    if (found.length === 0) throw refuse(`it has nothing under "${name}"`);
    return found;
  };
  section("What I did", /^what i did:?$/i);
  const next = firstItem(section("What's next", /^what(['’]?s| is) next:?$/i));
  return { title, body: lines.map((line) => line.text).join("\n").trim(), next };
}

/** The lines of a section from its first text on. */
function textUnder(lines: readonly MarkdownLine[], pattern: RegExp): string[] {
  const start = lines.findIndex(({ heading }) => heading && pattern.test(heading.title));
  const level = lines[start]?.heading?.level;
  if (level === undefined) return [];
  const below = lines.slice(start + 1);
  const end = below.findIndex(({ heading }) => heading && heading.level <= level);
  const texts = below.slice(0, end < 0 ? undefined : end)
    .map(({ text, heading }) => heading ? "" : text.trim());
  return texts.some(Boolean) ? texts.slice(texts.findIndex(Boolean)) : [];
}

const BULLET = /^([-*+]|\d+[.)])\s+(\[.\]\s+)?/;

function firstItem(lines: readonly string[]): string {
  const end = lines.findIndex((line, index) => index > 0 && (line === "" || BULLET.test(line)));
  return lines.slice(0, end < 0 ? undefined : end).join(" ").replace(BULLET, "");
}
