/**
 * Remembering answers. An answer holds for what its question was about and for nothing more, so
 * that agreeing to publish one secret does not publish the next.
 */

import { join } from "node:path";
import { lstat } from "../../base/files/read.ts";
import { sha256OfFile } from "../../base/files/hash.ts";
import type { PhaseName } from "./phase_names.ts";
import type { Answers, QuestionName } from "./questions.ts";

/** A question that a phase has come to. */
export interface Asked {
  phase: PhaseName;
  name: string;
  /** The things that it was about, such as tasks or versions of files. */
  about: string[];
  answer?: string;
}

/** The part of a journal that holds what the user has decided. */
export interface Consents {
  /** This run's flags. An answer here came before its question, and ends with the run. */
  answers: Answers;
  asked: Asked[];
  /** The SHA-256 that each file of `--include` had when it was named. */
  included: Record<string, string>;
}

/** The answer that covers all of `about`, if any does. Otherwise the question is now open. */
export function answerTo<Name extends QuestionName>(
  consents: Consents,
  { phase, name, about }: { phase: PhaseName; name: Name; about: string[] },
): Answers[Name] {
  const known = consents.asked.find((each) =>
    each.name === name && each.answer && new Set(about).isSubsetOf(new Set(each.about))
  );
  if (known) return known.answer as Answers[Name];
  const answer = consents.answers[name];
  const others = consents.asked.filter((each) => each.name !== name || each.phase !== phase);
  consents.asked = [...others, { phase, name, about, answer }];
  return answer;
}

/** Forgets the questions that a phase came to and had no need to put, so that no flag answers them. */
export function dropUnasked(consents: Consents, phase: PhaseName): void {
  consents.asked = consents.asked.filter((each) => each.answer || each.phase !== phase);
}

/** Adds a run's flags to what still stands of the earlier runs'. */
export async function addAnswers(
  root: string,
  earlier: Partial<Consents>,
  given: Answers,
): Promise<Consents> {
  const { asked = [], answers: { branch, noPush, noExit } = {} } = earlier;
  const flags = new Map(Object.entries(given).filter(([, value]) => value !== undefined));
  const open = new Set(asked.filter(({ answer }) => !answer).map(({ name }) => name));
  // A flag answers the open question. Where there is none, the user has changed their mind.
  const answered = asked.map((each) =>
    flags.has(each.name) && !(each.answer && open.has(each.name))
      ? { ...each, answer: String(flags.get(each.name)) }
      : each
  );
  for (const { name } of asked) flags.delete(name);

  const included = await stillIncluded(root, earlier.included ?? {}, given.include ?? []);
  const include = Object.keys(included);
  const answers = { branch, noPush, noExit, ...Object.fromEntries(flags), include };
  return { answers, asked: answered, included };
}

async function stillIncluded(
  root: string,
  earlier: Consents["included"],
  named: readonly string[],
): Promise<Consents["included"]> {
  const included: Consents["included"] = {};
  for (const path of new Set([...Object.keys(earlier), ...named])) {
    const file = join(root, path);
    const digest = lstat(file)?.isFile ? await sha256OfFile(file).catch(() => "") : "";
    if (named.includes(path) || digest === earlier[path]) included[path] = digest;
  }
  return included;
}
