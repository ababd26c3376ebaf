/** Adding to the learnings. */

import { StewardError, UsageError } from "../../base/errors.ts";
import { sha256 } from "../../base/files/hash.ts";
import { findSecrets } from "../../base/text/secrets.ts";
import { appendToLog, readLogBackwards } from "../../base/records/log.ts";
import {
  comparable,
  type Learning,
  LEARNING_TYPES,
  type LearningStore,
  MAX_CONFIDENCE,
  readLearnings,
} from "./store.ts";

const MAX_CHARACTERS = 2000;
const USUAL_CONFIDENCE = 5;

/** A learning that is yet to be logged. */
export type LearningDraft = Pick<Learning, "type" | "content" | "tags" | "confidence">;

/** Checks a learning as it was typed. */
export function toDraft(
  typed: { type: string; content: string; tags?: readonly string[]; confidence?: string },
): LearningDraft {
  const refuse = (state: string, fix: string): UsageError =>
    new UsageError(`Cannot log the learning: ${state}`, fix);
  const content = typed.content.trim().replace(/\s+/g, " ");
  if (content === "") throw refuse("it is empty", "Say it in a sentence.");
  if (content.length > MAX_CHARACTERS) {
    throw refuse(`it is longer than ${MAX_CHARACTERS} characters`, "Say it in a sentence or two.");
  }
  const [secret] = findSecrets([content, ...typed.tags ?? []].join("\n"));
  if (secret) throw refuse(`it seems to hold ${secret.kind}`, "Say where the secret is kept.");
  const type = LEARNING_TYPES.find((each) => each === typed.type.toLowerCase());
  if (!type) throw refuse(`"${typed.type}" is no type`, `Use one of ${LEARNING_TYPES.join(", ")}.`);
  const confidence = Number(typed.confidence ?? USUAL_CONFIDENCE);
  if (!Number.isInteger(confidence) || confidence < 1 || confidence > MAX_CONFIDENCE) {
    throw refuse(`its confidence is "${typed.confidence}"`, "Give a whole number from 1 to 10.");
  }
  return { type, content, tags: toTags(typed.tags), confidence };
}

/** Tags as they are stored, from words that may be lists with commas. */
export function toTags(typed: readonly string[] = []): string[] {
  return [...new Set(typed.flatMap((list) => comparable(list).split(/[\s,#]+/)).filter(Boolean))];
}

/** Parses `pitfall 8 #ci: what was learnt`. The confidence and the tags may be left out. */
export function parseDraft(text: string): LearningDraft {
  const colon = text.indexOf(":");
  const [type = "", ...rest] = text.slice(0, colon).trim().split(/\s+/);
  const [confidence, ...strays] = rest.filter((word) => !word.startsWith("#"));
  if (colon < 0 || strays.length > 0) {
    throw new UsageError(
      "Cannot log the learning: it does not begin with a type and a colon",
      "Write it as in 'pitfall 8 #ci: what was learnt'.",
    );
  }
  const tags = rest.filter((word) => word.startsWith("#"));
  return toDraft({ type, confidence, tags, content: text.slice(colon + 1) });
}

/** Logs a learning, or reinforces the one that says the same. A `shutdown` counts only once. */
export async function logLearning(
  store: LearningStore,
  draft: LearningDraft,
  now: number,
  shutdown?: string,
): Promise<Learning> {
  const id = (await sha256(`${store.scope} ${comparable(draft.content)}`)).slice(0, 10);
  const repeated = [...readLogBackwards(store.path)]
    .some((record) => shutdown !== undefined && record.shutdown === shutdown && record.id === id);
  if (!repeated) appendToLog(store.path, { id, at: new Date(now), ...draft, shutdown });
  return findLearning([store], id, now).learning;
}

/** Records that a learning still holds, which undoes its fading. */
export function verifyLearning(
  stores: readonly LearningStore[],
  id: string,
  now: number,
): Learning {
  const { store, learning } = findLearning(stores, id, now);
  appendToLog(store.path, { id: learning.id, at: new Date(now) });
  return findLearning([store], learning.id, now).learning;
}

function findLearning(
  stores: readonly LearningStore[],
  prefix: string,
  now: number,
): { store: LearningStore; learning: Learning } {
  const [found, ...others] = stores.flatMap((store) =>
    readLearnings([store], now).filter(({ id }) => prefix && id.startsWith(prefix.toLowerCase()))
      .map((learning) => ({ store, learning }))
  );
  if (found && others.length === 0) return found;
  const state = found ? "several ids begin so" : "no id begins so, here or in the global store";
  throw new StewardError(`Cannot find the learning "${prefix}": ${state}`, {
    fix: "Run steward learn list for the ids.",
  });
}
