/** Guessing what a mistyped word was meant to be. */

/** A longer word is unlikely to be a typo, and would be slow to compare. */
const LONGEST_WORD = 60;

/** The name that is nearest to the word in any letter case, if any is near. */
export function nearestName(typed: string, names: readonly string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, LONGEST_WORD);
  return names.map((name) => ({ name, edits: editDistance(word, name.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.ceil(word.length / 3))
    .sort((a, b) => a.edits - b.edits)[0]?.name;
}

/** A question to put before an error's fix, or nothing if no name is near. */
export function didYouMean(typed: string, names: readonly string[]): string {
  const name = nearestName(typed, names);
  return name === undefined ? "" : `Did you mean "${name}"? `;
}

/** The edit distance between two words. */
function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (const letter of a) {
    const next = [(row[0] ?? 0) + 1];
    for (const [index, other] of [...b].entries()) {
      const [changed = 0, dropped = 0, added = 0] = [row[index], row[index + 1], next[index]];
      next.push(Math.min(changed + Number(letter !== other), dropped + 1, added + 1));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}
