/** What to do with a checkout's work. Pure. */

import { type Answers, ask, type Question } from "../questions.ts";
import type { ReasonsToAsk } from "./reasons_to_ask.ts";
import type { UnpushedWork } from "./unpushed_work.ts";

/** The steps to take, once there are no `questions`. */
export interface Decision {
  move: boolean;
  commit: boolean;
  push: boolean;
  /** Why the work stays on this machine, if it does. */
  held?: string;
  questions: Question[];
}

const STAY = { move: false, commit: false, push: false };

/** The questions that are answered with `commit` or `leave`. */
const BEFORE_COMMIT = ["onShared", "onMissing"] as const;

export function decideTree(work: UnpushedWork, reasons: ReasonsToAsk, answers: Answers): Decision {
  const dirty = work.selection.included.length > 0;
  const questions: Question[] = [];
  const onDefault = reasons.onDefault?.why;
  const move = onDefault !== undefined && answers.onDefault === "branch";

  if (onDefault && answers.onDefault === "leave") return { ...STAY, held: onDefault, questions };
  // Commits on the default branch are safe where they are. On a detached HEAD they are not.
  if (onDefault && !move && !dirty && work.branch) return { ...STAY, held: onDefault, questions };
  const open = BEFORE_COMMIT.filter((name) => reasons[name] && answers[name] !== "commit");
  const refused = open.find((name) => answers[name] === "leave");
  if (refused) return { ...STAY, held: reasons[refused]?.why, questions };
  if (onDefault && !move && answers.onDefault !== "commit") {
    questions.push(ask("onDefault", `${onDefault}. Commit here, move to a branch, or leave?`));
  }
  questions.push(...open.map((name) => ask(name, `${reasons[name]?.why}. Commit, or leave?`)));

  const steps = { move, commit: dirty };
  if (onDefault && !move) return { ...steps, push: false, held: onDefault, questions };
  const pushing = decidePush(work, move ? { ...reasons, onMerged: undefined } : reasons, answers);
  return { ...steps, ...pushing, questions: [...questions, ...pushing.questions] };
}

const CONSENTS = [["onMerged", "push"], ["onRisky", "push"], ["onThirdParty", "send"]] as const;

export function decidePush(
  { destination }: UnpushedWork,
  reasons: ReasonsToAsk,
  answers: Answers,
): Pick<Decision, "push" | "held" | "questions"> {
  if (!destination) return { push: false, held: "There is no remote", questions: [] };
  if (answers.noPush) return { push: false, held: "--no-push was given", questions: [] };
  if (reasons.onRisky?.isFinal) return { push: false, held: reasons.onRisky.why, questions: [] };
  const open = CONSENTS.filter(([name, consent]) => reasons[name] && answers[name] !== consent)
    .map(([name]) => name);
  const refused = open.find((name) => answers[name] === "hold");
  if (refused) return { push: false, held: reasons[refused]?.why, questions: [] };
  const questions = open.map((name) => ask(name, `${reasons[name]?.why}. Push all the same?`));
  return { push: questions.length === 0, questions };
}
