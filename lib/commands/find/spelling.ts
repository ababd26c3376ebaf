/** The ways in which a word can be written: in any letter case, and with its accents apart. */

/** Letters that count as one, though changing the case of one does not give the other. */
const ALIKE = ["σς", "ßẞ", "iİ", "µμ"];

/** For each character of a text, every way to write it. */
export function spellingsOf(text: string): string[][] {
  return [...text.normalize("NFC")].map((character) => {
    const upper = character.toUpperCase();
    const cases = [character, character.toLowerCase(), upper, upper.toLowerCase()];
    const alike = ALIKE.filter((letters) => cases.some((one) => letters.includes(one)))
      .flatMap((letters) => [...letters]);
    return [...new Set([...cases, ...alike].flatMap((one) => [one, one.normalize("NFD")]))];
  });
}

/** The source of a pattern that takes one spelling of each character in turn. */
export function sourceOf(spellings: readonly (readonly string[])[]): string {
  return spellings.map((ways) => `(?:${ways.map(RegExp.escape).join("|")})`).join("");
}

/** Matches a word or a phrase, with any white space between its words. */
export function patternOf(phrase: string): RegExp {
  const words = phrase.trim().split(/\s+/).map((word) => sourceOf(spellingsOf(word)));
  return new RegExp(words.join(String.raw`\s+`), "i");
}
