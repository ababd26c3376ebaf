// Fake secrets are made as the tests run, so that no scanner takes a test for a leak.

export const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

let state = 1;

/** Text that looks generated, and is the same on every run. */
export function randomText(length, alphabet = `${LETTERS}0123456789`) {
  return Array.from({ length }, () => {
    state = state * 48271 % 0x7fffffff;
    return alphabet[state % alphabet.length];
  }).join("");
}
