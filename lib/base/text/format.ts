/** Wording and shortening text: counts, sizes, lists, excerpts. */

/** Letters and digits of any script joined by dashes: safe within a file name. May be empty. */
export function slugify(text: string, maxLength = 48): string {
  const words = text.normalize("NFC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, maxLength).join("").replace(/-$/, "");
}

/** `1 file`, `2 files`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** The first few names, and how many more there are. */
export function listSome(names: readonly string[], most = 5): string {
  const shown = names.slice(0, most).join(", ");
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** A size in decimal units, such as `1.5 MB`. */
export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${units[power]}`;
}

/** The lines of a text, whichever line ending it uses. */
export function splitLines(text: string): string[] {
  return text.split(/\r\n|\r|\n/);
}

/** The text on one line, cut to a length. */
export function excerpt(text: string, maxLength: number): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length <= maxLength ? line : `${cut(line, maxLength - 1)}…`;
}

/** The start of a text, never half of a character. */
export function cut(text: string, maxLength: number): string {
  return text.slice(0, Math.max(0, maxLength)).replace(/[\ud800-\udbff]$/, "");
}

/** `950`, `3.2k`, `150k`, `1.2M`. */
export function formatTokens(tokens: number): string {
  if (tokens < 1000) return `${Math.round(tokens)}`;
  const [amount, unit] = tokens < 999_500 ? [tokens / 1000, "k"] : [tokens / 1_000_000, "M"];
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))}${unit}`;
}

/** Reads `367000`, `200k` or `1m`. */
export function parseTokens(text: string): number | undefined {
  const [, amount, unit = ""] =
    /^(\d+(?:\.\d+)?)([km])?$/.exec(text.trim().toLowerCase().replace(/[,_]/g, "")) ?? [];
  return amount ? Math.round(Number(amount) * ({ k: 1e3, m: 1e6 }[unit] ?? 1)) : undefined;
}
