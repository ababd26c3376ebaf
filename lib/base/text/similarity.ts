/** Comparing texts in any script. */

// Scripts that put no spaces between words count a character as a word.
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]|[[\p{L}\p{M}\p{N}_]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]]+/gv;

/** The words of a text, in lower case and Unicode-normalised. */
export function wordsOf(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().match(WORD) ?? [];
}

/** Each pair of adjacent words. */
export function pairsOf(words: readonly string[]): Set<string> {
  return new Set(words.slice(1).map((word, index) => `${words[index]} ${word}`));
}

/** The share that two sets have in common, from 0 to 1. */
export function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return 2 * a.intersection(b).size / (a.size + b.size || 1);
}

const COMMON = new Set(wordsOf(
  `about after also could does from have help into just like make need next once please should some
  start task than thank thanks then there they want what when where which will with work would your`,
));

/** What a text is about: the stems of its longer words, so that inflected forms are equal. */
export function topicsOf(text: string): Set<string> {
  const words = wordsOf(text.replaceAll("_", " "));
  return new Set(words.flatMap((word, index) => {
    if (/^\p{sc=Hangul}{2}/u.test(word)) return word.slice(0, 2);
    if (/^\p{sc=Han}\p{sc=Han}$/u.test(word + words[index + 1])) return word + words[index + 1];
    return word.length >= 4 && !COMMON.has(word) ? word.slice(0, 5) : [];
  }));
}

/** A rough count of tokens: four ASCII characters make one, and any other character nearly one. */
export function estimateTokens(text: string): number {
  const ascii = text.replace(/[^\0-\x7f]+/g, "").length;
  return Math.ceil(ascii / 4 + (text.length - ascii) * 0.8);
}
