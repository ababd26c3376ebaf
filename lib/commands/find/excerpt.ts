/** Cutting a text down to the part around what was searched for. */

import { cut } from "../../base/text/format.ts";
import { redactSecrets } from "../../base/text/secrets.ts";

const LENGTH = 240;
const LEAD = 80;

/** Where the first of the words is in a text, or else the mask that hides it, or else 0. */
export function firstFind(text: string, patterns: readonly RegExp[]): number {
  const finds = patterns.map((pattern) => text.search(pattern)).filter((index) => index >= 0);
  return finds.length > 0 ? Math.min(...finds) : Math.max(0, text.indexOf("[redacted]"));
}

/** The text from at most `lead` characters before `index`, and from a word's start if one is near. */
export function startNear(text: string, index: number, lead: number): string {
  if (index <= lead) return text;
  const before = text.slice(index - lead, index).replace(/^\S{0,15} |^[\udc00-\udfff]/, "");
  return `…${before}${text.slice(index)}`;
}

/** One line around the first of the words. Secrets are masked first, or half of one could stay. */
export function excerptAround(text: string, patterns: readonly RegExp[]): string {
  const line = redactSecrets(text).normalize("NFC").replace(/\s+/g, " ").trim();
  const rest = startNear(line, firstFind(line, patterns), LEAD);
  return rest.length > LENGTH ? `${cut(rest, LENGTH - 1)}…` : rest;
}
