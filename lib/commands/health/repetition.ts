/** The signs that a session is going round in circles, or talking in place of working. Pure. */

import { likeness, pairsOf, wordsOf } from "../../base/text/similarity.ts";
import type { ToolCall } from "../../interfaces/entry.ts";
import { failedOutside } from "./outages.ts";
import type { ModelRequest } from "./recent_turns.ts";

/** Repeat counts at which to warn, and to report a loop. */
export const REPEATS = { starting: 3, loop: 5 };
/** A repetition is forgotten after this many further requests. */
const STEPS_TO_FORGET = 10;
const SAME_REPLY = 0.7;
const FEWEST_WORDS = 3;
/** A shorter reply, such as `That is done.`, may repeat harmlessly. In bytes, for any script. */
const STOCK_PHRASE_BYTES = 25;
const COMPARED_CHARACTERS = 2000;
const STRETCH = { count: 6, characters: 24 };

/** The most repeated item. */
export interface Repeat {
  times: number;
  text: string;
}

const NO_REPEAT: Repeat = { times: 0, text: "" };

function keyOf(call: ToolCall): string {
  return `${call.name} ${call.command ?? JSON.stringify(call.input)}`;
}

function mostOften(repeats: readonly Repeat[]): Repeat {
  return repeats.reduce((most, repeat) => repeat.times > most.times ? repeat : most, NO_REPEAT);
}

/** The same words again with nothing new done. A stock phrase between real steps is no repetition. */
export function findRepeatedReply(steps: readonly ModelRequest[]): Repeat {
  const done = new Set<string>();
  const idle: { text: string; index: number }[] = [];
  let excused = false;
  for (const [index, { text, calls }] of steps.entries()) {
    for (const made of calls) {
      const key = keyOf(made.call);
      const worked = !made.result?.isError;
      excused ||= (worked && !done.has(key)) || failedOutside(made);
      if (worked) done.add(key);
    }
    if (!text) continue;
    if (!excused) idle.push({ text, index });
    excused = false;
  }
  const texts = idle.map(({ text }) => text.slice(0, COMPARED_CHARACTERS).normalize("NFKC"));
  return mostOften(idle.flatMap(({ text, index }, position) => {
    if (index < steps.length - STEPS_TO_FORGET) return [];
    const times = countAlike(texts[position] ?? "", texts);
    const isStock = times < REPEATS.loop &&
      new TextEncoder().encode(text).length < STOCK_PHRASE_BYTES;
    return isStock ? [] : [{ times, text }];
  }));
}

/** How many of the texts are similar to this one, itself included. */
function countAlike(text: string, texts: readonly string[]): number {
  // Similar texts share long substrings, which are cheap to search for.
  const length = Math.min(STRETCH.characters, Math.ceil(text.length / STRETCH.count));
  const stretches = Array.from({ length: STRETCH.count }, (_, index) => {
    const start = Math.floor(index * text.length / STRETCH.count);
    return text.slice(start, start + length);
  });
  const candidates = texts.filter((other) => stretches.some((stretch) => other.includes(stretch)));
  if (candidates.length === 1) return 1;
  const words = wordsOf(text);
  if (words.length < FEWEST_WORDS) return 1;
  const pairs = pairsOf(words);
  return candidates.filter((other) => likeness(pairs, pairsOf(wordsOf(other))) >= SAME_REPLY)
    .length;
}

/** Times differ from run to run. Other numbers, such as how many tests fail, show progress. */
const TIMES = /\d+(?:\.\d+)?\s?(?:ms|s|secs?|seconds)\b|\d\d:\d\d:\d\d(?:\.\d+)?/g;

/** The same call failing in the same way, and not since mended. */
export function findRepeatedFailure(steps: readonly ModelRequest[]): Repeat {
  const failures = new Map<string, Repeat & { output: string; index: number }>();
  for (const [index, { calls }] of steps.entries()) {
    for (const made of calls) {
      const { call, result } = made;
      if (!result || result.denied || failedOutside(made)) continue;
      if (!result.isError) {
        if (failures.size > 0) failures.delete(keyOf(call));
        continue;
      }
      const output = result.text.replace(TIMES, "");
      const before = failures.get(keyOf(call));
      const times = before?.output === output ? before.times + 1 : 1;
      failures.set(keyOf(call), { times, text: call.subject ?? call.name, output, index });
    }
  }
  return mostOften(
    [...failures.values()].filter(({ index }) => index >= steps.length - STEPS_TO_FORGET),
  );
}

/** What a typical turn says and does. */
export interface Manner {
  characters: number;
  actions: number;
}

/** The earlier recent turns, compared with the later ones. */
export interface Drift {
  earlier: Manner;
  later: Manner;
  wordy: boolean;
}

const FEWEST_LATER_TURNS = 3;
const LONG_REPLY_CHARACTERS = 500;
/** Prompts that ask for a long answer and no action. */
const ASKS_FOR_WORDS =
  /\b(explain|describe|summari[sz]e|walk me through|compare|review)\b|설명|요약|비교/i;

function mannerOf(turns: readonly Manner[]): Manner {
  const lengths = turns.map(({ characters }) => characters).sort((a, b) => a - b);
  const actions = turns.reduce((sum, turn) => sum + turn.actions, 0) / turns.length;
  return {
    characters: lengths[Math.floor((lengths.length - 1) / 2)] ?? 0,
    actions: Math.round(actions * 10) / 10,
  };
}

/** Whether replies lengthen while actions shrink. Undefined if there are too few turns to tell. */
export function findDrift(steps: readonly ModelRequest[]): Drift | undefined {
  const asked = steps.filter(({ prompt }) => !ASKS_FOR_WORDS.test(prompt));
  const turns = [...Map.groupBy(asked, ({ turn }) => turn).values()].map((own) => ({
    characters: Math.max(...own.map(({ text }) => text.length)),
    actions: own.reduce((sum, { calls }) => sum + calls.length, 0),
  }));
  const drifts = [1 / 2, 1 / 4, 3 / 4].flatMap((share) => {
    const split = turns.length - Math.max(FEWEST_LATER_TURNS, Math.floor(turns.length * share));
    if (split < 1) return [];
    const [earlier, later] = [mannerOf(turns.slice(0, split)), mannerOf(turns.slice(split))];
    const longer = later.characters >= Math.max(LONG_REPLY_CHARACTERS, 2 * earlier.characters);
    const idler = earlier.actions >= 1 && later.actions <= earlier.actions / 2 && later.actions < 2;
    return [{ earlier, later, wordy: longer && idler }];
  });
  return drifts.find(({ wordy }) => wordy) ?? drifts[0];
}
