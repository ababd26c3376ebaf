/**
 * Frontmatter as people and models type it. A YAML parser would reject `goal: Fix: login`, and
 * silently cut `goal: Close #12` short, so a value here is simply the rest of its line.
 */

/** Something wrong with a line of a draft. */
export interface Problem {
  line: number;
  message: string;
}

/** The fields between the two `---` lines. */
export interface Frontmatter {
  fields: Map<string, { value: string; line: number }>;
  /** The number of the closing line. */
  end: number;
  problems: Problem[];
}

/** Reads the frontmatter at the top of some lines. Gives undefined if they start with none. */
export function parseFrontmatter(lines: readonly string[]): Frontmatter | undefined {
  const start = lines.findIndex((line) => line.trim() !== "");
  if (lines[start]?.trim() !== "---") return undefined;
  const fields: Frontmatter["fields"] = new Map();
  const problems: Problem[] = [];
  for (let line = start + 2; line <= lines.length; line++) {
    const text = lines[line - 1]?.trim() ?? "";
    if (text === "---") return { fields, end: line, problems };
    if (/^#+\s*(handoff\s*:|goal$)/i.test(text)) {
      problems.push({ line, message: 'the frontmatter is not closed. Put "---" above this line' });
      return { fields, end: line - 1, problems };
    }
    if (text === "" || text.startsWith("#")) continue;
    const [, name, value] = /^([\w-]+)\s*:(.*)$/s.exec(text) ?? [];
    const key = name?.toLowerCase();
    if (key === undefined || value === undefined) {
      problems.push({ line, message: 'this is not "key: value". Keep each value on one line' });
    } else if (fields.has(key)) {
      problems.push({ line, message: `"${key}" is given twice. Keep one` });
    } else fields.set(key, { value: unquote(value.trim()).trim(), line });
  }
  problems.push({ line: start + 1, message: 'the frontmatter is not closed. End it with "---"' });
  return { fields, end: lines.length, problems };
}

/** The value less the quotes around the whole of it. */
export function unquote(value: string): string {
  const inner = value.slice(1, -1);
  if (/^'([^']|''|\b'\b)*'$/.test(value)) return inner.replaceAll("''", "'");
  if (/^“[^“”]*”$/.test(value)) return inner;
  if (!/^"([^"\\]|\\.)*"$/s.test(value)) return value;
  // Any other backslash is more likely part of a Windows path than an escape.
  return inner.replace(/\\(["\\])/g, "$1");
}

/** Frontmatter that both this reader and a YAML parser read as these fields. */
export function formatFrontmatter(fields: Readonly<Record<string, string>>): string {
  const lines = Object.entries(fields).map(([key, value]) => {
    const plain = /^(\p{L}[\p{L}\p{N} _./()-]*|\d{4}-\d\d-\d\d \d\d:\d\d)$/u.test(value) &&
      !/^(true|false|null|yes|no|on|off|y|n)$/i.test(value);
    return `${key}: ${plain ? value : `"${value.replace(/["\\]/g, "\\$&")}"`}`;
  });
  return ["---", ...lines, "---"].join("\n");
}
