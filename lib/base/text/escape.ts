/** Keeps other people's text as text: in a terminal, a shell command, a file name, Markdown. */

// Controls, line separators, and the marks that reorder text on screen.
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

function escapeCharacter(character: string): string {
  const code = character.charCodeAt(0);
  const hex = code.toString(16);
  return code < 0x80 ? `\\x${hex.padStart(2, "0")}` : `\\u${hex.padStart(4, "0")}`;
}

/** Hides the credentials in any URL within the text. A plain ssh user name stays. */
export function redactUrls(text: string): string {
  return text.replace(
    /\b([a-z][a-z0-9+.-]{0,20}:\/\/)([^\s/"\\]+)@/gi,
    (whole: string, scheme: string, user: string) =>
      /ssh/i.test(scheme) && !user.includes(":") ? whole : `${scheme}***@`,
  );
}

/** One line that a terminal shows as it is: control characters become visible escapes. */
export function harmless(text: string): string {
  return text.replace(UNPRINTABLE, escapeCharacter);
}

/** {@linkcode harmless} for text whose line breaks and tabs belong to it. */
export function harmlessLines(text: string): string {
  return text.split(/\r?\n/).map((line) => line.split("\t").map(harmless).join("\t")).join("\n");
}

/** JSON that is as harmless on a terminal as other output, and parses to the same value. */
export function harmlessJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    UNPRINTABLE,
    (mark) => mark === "\n" ? mark : `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** One word of a command to paste: for a POSIX shell, or for PowerShell on Windows. */
export function shellWord(word: string, os: string = Deno.build.os): string {
  if (/^[\w./:+-][\w./:+@=-]*$/.test(word)) return word;
  if (os === "windows") return `'${harmless(word).replace(/['\u2018-\u201b]/g, "$&$&")}'`;
  if (harmless(word) === word) return `'${word.replaceAll("'", `'\\''`)}'`;
  // Bytes rather than \u escapes, which the bash of macOS lacks.
  const asBytes = (character: string): string =>
    Array.from(
      new TextEncoder().encode(character),
      (byte) => `\\${byte.toString(8).padStart(3, "0")}`,
    )
      .join("");
  return `$'${word.replace(/[\\']/g, "\\$&").replace(UNPRINTABLE, asBytes)}'`;
}

/** One word for any `sh`, in a script or a setting that no terminal shows. */
export function posixWord(word: string): string {
  return /^[\w./:+=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command to paste, every word of which stays one word. */
export function shellCommand(...words: string[]): string {
  return words.map((word) => shellWord(word)).join(" ");
}

/** An inline Markdown code span that the text cannot close. */
export function codeSpan(text: string): string {
  const line = harmless(text);
  const ticks = "`".repeat(longestBacktickRun(line) + 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}

/** A fenced Markdown block that the text cannot close. */
export function codeBlock(text: string, language = ""): string {
  const fence = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}${language}\n${text}\n${fence}`;
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
