/** The format of a mailbox note: four fields, a title and seven sections. */

import { StewardError } from "../../base/errors.ts";
import { excerpt, splitLines } from "../../base/text/format.ts";
import { type MarkdownLine, scanMarkdown } from "../../base/text/markdown.ts";
import { formatFrontmatter, parseFrontmatter, type Problem, unquote } from "./frontmatter.ts";

export const SECTIONS = [
  "Goal",
  "Current state",
  "Next steps",
  "Open questions / blockers",
  "Key context",
  "Pointers",
  "Suggested skills",
] as const;

export type Section = typeof SECTIONS[number];

/** A note's content. The mailbox fills in the time and the branch where they lack. */
export interface Note {
  title: string;
  goal: string;
  /** `YYYY-MM-DD HH:MM`, in local time. */
  writtenAt?: string;
  /** `none` on a detached HEAD. */
  branch?: string;
  /** Anything between the title and the first section. */
  preamble?: string;
  /** Markdown. One that is left out says `None.` */
  sections: Partial<Record<Section, string>>;
}

const FIELDS = ["title", "goal", "written_at", "branch"];
const NONE = "None.";
const MAX_PROBLEMS_SHOWN = 10;

/** Reads a draft. A broken one throws, naming each line at fault and its fix. */
export function parseNote(text: string): Note {
  const lines = splitLines(text);
  const frontmatter = parseFrontmatter(lines);
  if (!frontmatter) {
    const line = Math.max(1, lines.findIndex((each) => each.trim() !== "") + 1);
    const message = 'there is no frontmatter. Begin with "---", "title: ...", "goal: ...", "---"';
    throw broken([{ line, message }]);
  }
  const { fields, end, problems } = frontmatter;
  for (const [key, { value, line }] of fields) {
    const message = faultOfField(key, value);
    if (message) problems.push({ line, message });
  }
  for (const key of ["title", "goal"].filter((needed) => !fields.has(needed))) {
    problems.push({ line: end, message: `"${key}" is missing. Add "${key}: ..." above this line` });
  }
  const title = fields.get("title")?.value ?? "";
  const body = scanMarkdown(lines.fill("", 0, end).join("\n")).slice(end);
  const content = parseBody(body, title, lines.length, problems);
  if (problems.length > 0) throw broken(problems);
  return {
    title,
    goal: fields.get("goal")?.value ?? "",
    writtenAt: fields.get("written_at")?.value,
    branch: fields.get("branch")?.value,
    ...content,
  };
}

function faultOfField(key: string, value: string): string | undefined {
  if (!FIELDS.includes(key)) {
    return `"${key}" is not a field. Keep to ${FIELDS.join(", ")}, and move it to a section`;
  }
  if (/^([|>][+-]?)?$/.test(value)) return `"${key}" has no value. Give it one, on this line`;
  if (key === "branch" && /\s/.test(value)) {
    return `"${excerpt(value, 40)}" is not a branch. Give just its name, or leave the line out`;
  }
  if (key !== "written_at" || isNoteTime(value)) return undefined;
  return `"${
    excerpt(value, 40)
  }" is not a time as YYYY-MM-DD HH:MM. Mend it, or leave the line out`;
}

function isNoteTime(value: string): boolean {
  const iso = value.replace(" ", "T");
  return /^\d{4}-\d\d-\d\d \d\d:\d\d$/.test(value) &&
    new Date(`${iso}Z`).toJSON()?.startsWith(iso) === true;
}

/** A time as `written_at` gives it. */
export function formatNoteTime(time: number): string {
  const offset = new Date(time).getTimezoneOffset() * 60_000;
  return new Date(time - offset).toISOString().slice(0, 16).replace("T", " ");
}

function comparable(heading: string): string {
  return heading.normalize("NFC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function parseBody(
  lines: readonly MarkdownLine[],
  title: string,
  lastLine: number,
  problems: Problem[],
): Pick<Note, "preamble" | "sections"> {
  const first = lines.find(({ text }) => text.trim() !== "");
  const named = first?.heading?.level === 1
    ? /^handoff\s*[:—–-](.+)$/is.exec(first.heading.title)?.[1]?.trim()
    : undefined;
  if (named === undefined) {
    const message = `the title is missing. Put "# Handoff: ${excerpt(title, 60)}" here`;
    problems.push({ line: first?.number ?? lastLine, message });
  }
  // A heading that says more than the field does is kept, as a line of text.
  const preamble = named && comparable(named) !== comparable(title) ? [unquote(named)] : [];
  const found = new Map<Section, { line: number; lines: string[] }>();
  let current = preamble;
  for (const { number, text, heading } of lines.filter((line) => !named || line !== first)) {
    if (heading?.level !== 2) {
      current.push(text);
      continue;
    }
    const section = SECTIONS.find((name) => comparable(name) === comparable(heading.title));
    const message = faultOfHeading(heading.title, section, [...found.keys()]);
    if (message) problems.push({ line: number, message });
    if (section && !found.has(section)) found.set(section, { line: number, lines: current = [] });
  }

  const sections: Note["sections"] = {};
  for (const [index, name] of SECTIONS.entries()) {
    const section = found.get(name);
    sections[name] = tidy(section?.lines ?? []);
    if (sections[name]) continue;
    const next = SECTIONS.slice(index).flatMap((later) => found.get(later)?.line ?? [])[0];
    const openFence = next === undefined ? lines.at(-1)?.block : undefined;
    problems.push({
      line: next ?? openFence ?? lastLine,
      message: section
        ? `"## ${name}" is empty. Write "${NONE}" under it`
        : openFence
        ? `"## ${name}" is missing, or inside this code block. Close the block`
        : `"## ${name}" is missing. Add it here, with "${NONE}" if there is nothing to say`,
    });
  }
  return { preamble: tidy(preamble) || undefined, sections };
}

function faultOfHeading(
  title: string,
  section: Section | undefined,
  earlier: readonly Section[],
): string | undefined {
  if (!section) {
    return `"## ${excerpt(title, 40)}" is not a section. Make it "###", or one of: ${
      SECTIONS.join(", ")
    }`;
  }
  if (earlier.includes(section)) return `"## ${section}" comes twice. Join the two`;
  const later = earlier.find((name) => SECTIONS.indexOf(name) > SECTIONS.indexOf(section));
  return later && `"## ${section}" is out of order. Move it above "## ${later}"`;
}

/** The lines less the blank ones around them. The first keeps its indent. */
function tidy(lines: readonly string[]): string {
  return lines.slice(Math.max(0, lines.findIndex((line) => line.trim() !== ""))).join("\n")
    .trimEnd();
}

function broken(problems: readonly Problem[]): StewardError {
  const lines = problems.toSorted((a, b) => a.line - b.line).slice(0, MAX_PROBLEMS_SHOWN)
    .map(({ line, message }) => `line ${line}: ${message}.`);
  return new StewardError(`Cannot stage the note: ${lines.join("\n  ")}`, {
    fix: "Nothing was stored. Mend the draft and write it again.",
  });
}

/** A note's text, in its one clean form. */
export function formatNote(note: Note & Required<Pick<Note, "writtenAt" | "branch">>): string {
  const [title, goal] = [excerpt(note.title, Infinity), excerpt(note.goal, Infinity)];
  return [
    formatFrontmatter({ title, goal, written_at: note.writtenAt, branch: note.branch }),
    `# Handoff: ${title}`,
    ...note.preamble ? [note.preamble] : [],
    ...SECTIONS.flatMap((name) => [`## ${name}`, note.sections[name] || NONE]),
  ].join("\n\n");
}

/** Whether all the sections but one or two say `None.` */
export function isNearlyEmpty({ sections }: Note): boolean {
  return SECTIONS.filter((name) => !/^(none|)$/.test(comparable(sections[name] ?? ""))).length <= 2;
}
