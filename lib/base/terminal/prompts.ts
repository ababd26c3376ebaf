/** Questions, asked on stderr so that stdout stays data. */

import { StewardError } from "../errors.ts";
import { harmless, harmlessLines } from "../text/escape.ts";

/** Whether somebody is there to answer. */
export function canAsk(): boolean {
  return Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
}

/** The prompts take longer to load than Deno does to start, so they load only when needed. */
async function loadPrompts() {
  const [clack, { stderr }] = await Promise.all([import("@clack/prompts"), import("node:process")]);
  return { clack, output: stderr };
}

function cancelled(): StewardError {
  return new StewardError("Cancelled: nothing was changed");
}

/** Returns only if the user agrees, here or in advance with `--yes`. */
export async function requireConsent(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!canAsk()) {
    throw new StewardError(`Cannot ask "${question}": there is no terminal`, {
      fix: "Nothing was changed. Add --yes to agree, or --dry-run to look first.",
    });
  }
  if (!await askWhether(question, false)) throw cancelled();
}

/**
 * Offers a way out of a `state`, and returns only on a yes. `answer` is one that was given in
 * advance. Otherwise the state is the error.
 */
export async function agreeOrRefuse(
  offer: { state: string; question: string; fix: string; answer: boolean | undefined },
): Promise<void> {
  const { state, question, fix, answer } = offer;
  if (answer) return;
  if (answer === false || !canAsk()) throw new StewardError(state, { fix });
  const { clack, output } = await loadPrompts();
  clack.log.warn(harmlessLines(state), { output });
  if (!await askWhether(question, false)) throw cancelled();
}

/** Asks for text that is not shown, and not empty. Needs a terminal. */
export async function askSecret(question: string): Promise<string> {
  const { clack, output } = await loadPrompts();
  const validate = (text = ""): string | undefined => text ? undefined : "It cannot be empty.";
  const answer = await clack.password({ message: question, validate, output });
  if (typeof answer !== "string") throw cancelled();
  return answer;
}

/** Asks for yes or no, and does not throw on no. Needs a terminal: see {@linkcode canAsk}. */
export async function askWhether(question: string, usual: boolean): Promise<boolean> {
  const { clack, output } = await loadPrompts();
  const answer = await clack.confirm({ message: harmless(question), initialValue: usual, output });
  if (typeof answer !== "boolean") throw cancelled();
  return answer;
}

/** Asks for a line of text, which starts as `offered`. Needs a terminal. */
export async function askText(question: string, offered: string): Promise<string> {
  const { clack, output } = await loadPrompts();
  const message = harmless(question);
  const answer = await clack.text({ message, initialValue: harmless(offered), output });
  if (typeof answer !== "string") throw cancelled();
  return answer;
}

/** One thing that {@linkcode pickMany} offers. */
export interface Choice<T> {
  value: T;
  label: string;
  hint?: string;
  picked: boolean;
}

/** Lets the user tick any of the choices. Needs a terminal: see {@linkcode canAsk}. */
export async function pickMany<T>(question: string, choices: readonly Choice<T>[]): Promise<T[]> {
  const { clack, output } = await loadPrompts();
  const answer = await clack.multiselect<number>({
    message: harmless(question),
    options: choices.map(({ label, hint }, index) => ({
      value: index,
      label: harmless(label),
      hint: hint && harmless(hint),
    })),
    initialValues: choices.flatMap(({ picked }, index) => picked ? [index] : []),
    required: false,
    output,
  });
  if (!Array.isArray(answer)) throw cancelled();
  return choices.filter((_, index) => answer.includes(index)).map(({ value }) => value);
}

/** Lets the user choose one, from a list that narrows as they type. Needs a terminal. */
export async function pickOne<T>(
  question: string,
  choices: readonly Omit<Choice<T>, "picked">[],
): Promise<T> {
  const { clack, output } = await loadPrompts();
  const answer = await clack.autocomplete<number>({
    message: harmless(question),
    options: choices.map(({ label }, index) => ({ value: index, label: harmless(label) })),
    filter: (typed, { label = "" }) =>
      typed.toLowerCase().split(/\s+/).every((word) => label.toLowerCase().includes(word)),
    maxItems: 12,
    output,
  });
  const choice = typeof answer === "number" ? choices[answer] : undefined;
  if (!choice) throw cancelled();
  return choice.value;
}
