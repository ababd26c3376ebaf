/** A record's prose, cut into statements: list items, table rows and runs of wrapped lines. */

import { type MarkdownLine, scanMarkdown } from "../../../base/text/markdown.ts";

const TAGS = ["verified", "derived", "unverified", "assumed"] as const;

/** How a claim is known. */
export type Tag = typeof TAGS[number];

/** One thing that a record says. */
export interface Statement {
  /** Where it begins. */
  line: number;
  /** On one line, less its bullet. */
  text: string;
  /** Its own tags. */
  tags: Tag[];
  /** The list item that it is nested in. */
  parent: Statement | undefined;
  hasChildren: boolean;
  /** The title of the nearest heading above it. */
  heading: string;
  part: "body" | "prompt" | "close-out";
}

/** A tag, which may hold its basis: `[verified: ran it]`. */
export const TAG_PATTERN = /\[(verified|derived|unverified|assumed)\b([^\]]{0,300})\]/gi;

const MAX_STATEMENT_CHARACTERS = 2000;
const BULLET = /^(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?/;
const PROMPT_HEADING =
  /continu\w* prompt|(resume|pickup|next.session|starter) prompt|prompt for the next|^continuation$/i;

/** The statements of a record. Code is none, unless it is the continuation prompt. */
export function parseStatements(text: string): Statement[] {
  const statements: Statement[] = [];
  let parents: { indent: number; statement: Statement }[] = [];
  let open: Statement | undefined;
  for (const { number, prose, heading, part } of proseLines(scanMarkdown(text))) {
    const words = prose.trim();
    const indent = prose.length - prose.trimStart().length;
    if (words === "") open = undefined;
    else if (open?.part === part && continues(open.text, words, indent)) open.text += ` ${words}`;
    else {
      parents = parents.filter((item) => item.indent < indent);
      const parent = parents.at(-1)?.statement;
      if (parent) parent.hasChildren = true;
      open = {
        line: number,
        text: words.replace(BULLET, ""),
        tags: [],
        parent,
        hasChildren: false,
        heading,
        part,
      };
      parents.push({ indent, statement: open });
      statements.push(open);
    }
  }
  for (const statement of statements) {
    statement.text = statement.text.slice(0, MAX_STATEMENT_CHARACTERS).replace(/\s+/g, " ");
    statement.tags = tagsIn(statement.text);
  }
  return statements;
}

/** Whether a line is the wrapped rest of the one before. */
function continues(before: string, words: string, indent: number): boolean {
  if (before.length > MAX_STATEMENT_CHARACTERS || BULLET.test(words) || words.startsWith("|")) {
    return false;
  }
  if (indent > 0 || /^[\p{Ll}(]/u.test(words)) return true;
  const startsAfresh = /^(\[\w+|[\w* ]{1,24}:)/.test(words);
  return !startsAfresh && before.length >= 60 && !/[.!?:|)\]]$/.test(before);
}

function tagsIn(text: string): Tag[] {
  const named = [...text.matchAll(TAG_PATTERN)].map(([, name]) => name?.toLowerCase());
  const tags = TAGS.filter((tag) => named.includes(tag));
  // All of them in one breath are a legend.
  return tags.length === TAGS.length ? [] : tags;
}

/** Each line with the part that it is in, and emptied unless it is prose. */
function* proseLines(
  lines: readonly MarkdownLine[],
): Generator<{ number: number; prose: string } & Pick<Statement, "heading" | "part">> {
  let section: { part: Statement["part"]; level: number } | undefined;
  let above = "";
  for (const { number, text, heading, block } of lines) {
    const label = block ? undefined : /^\W{0,4}([\w -]{1,40})\W{0,4}$/.exec(text.trim())?.[1];
    const title = heading?.title ?? (label && PROMPT_HEADING.test(label) ? label : undefined);
    if (title !== undefined) {
      above = title.slice(0, 80);
      const level = heading?.level ?? 6;
      if (section && level <= section.level) section = undefined;
      if (PROMPT_HEADING.test(title)) section = { part: "prompt", level };
      else if (level > 1 && /^close.?out\b/i.test(title)) section = { part: "close-out", level };
    }
    const part = section?.part ?? "body";
    const isCode = block !== undefined && part === "body";
    const isMarkup = title !== undefined || /^\s*(```|~~~|<!--.*-->\s*$|[-|: ]+$)/.test(text);
    yield {
      number,
      heading: above,
      part,
      prose: isCode || isMarkup ? "" : text.replace(/^(> ?)+/, ""),
    };
  }
}

/** Whether the next session must check the claim before it acts on it. */
export function isStillToCheck({ tags }: Statement): boolean {
  return tags.some((tag) => tag !== "verified");
}
