/**
 * Reading what sessions have learnt. A store is only ever appended to, and its lines are added up
 * here, so writers need not know of each other. A line with only an id and a time is a verification.
 */

import { DAY, parseTime } from "../../base/clock.ts";
import { sha256 } from "../../base/files/hash.ts";
import { asList, asNumber, asText, type JsonObject } from "../../base/json.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { join } from "../../base/files/quick_path.ts";
import { readLogBackwards } from "../../base/records/log.ts";
import type { RepositoryIdentity } from "../worktree/repository.ts";

export const LEARNING_TYPES = [
  "pattern",
  "pitfall",
  "preference",
  "tool",
  "architecture",
  "operational",
] as const;

export type LearningType = typeof LEARNING_TYPES[number];

export const MAX_CONFIDENCE = 10;

const HALF_LIFE = 90 * DAY;

/** One file of learnings. */
export interface LearningStore {
  scope: "project" | "global";
  path: string;
}

/** Something that a session has learnt. */
export interface Learning {
  id: string;
  scope: LearningStore["scope"];
  type: LearningType;
  content: string;
  tags: string[];
  /** From 1 to 10. Each duplicate adds one. */
  confidence: number;
  timesLogged: number;
  loggedAt: number;
  /** When it was last logged or verified. */
  verifiedAt: number;
  /** The confidence, halved for every 90 days since `verifiedAt`. */
  score: number;
}

export function globalStore(places: Places): LearningStore {
  return { scope: "global", path: join(places.steward, "learnings", "global.jsonl") };
}

/** The store that all clones of a repository share, and no other repository of that name. */
export async function projectStore(
  places: Places,
  { repo, remote, primary }: RepositoryIdentity,
): Promise<LearningStore> {
  const name = `${repo.toLowerCase()}-${(await sha256(remote ?? pathKey(primary))).slice(0, 8)}`;
  return { scope: "project", path: join(places.steward, "learnings", `${name}.jsonl`) };
}

/** The stores that apply in a repository. */
export async function storesOf(
  places: Places,
  repository: RepositoryIdentity,
): Promise<LearningStore[]> {
  return [await projectStore(places, repository), globalStore(places)];
}

/** The learnings in some stores, best first. */
export function readLearnings(stores: readonly LearningStore[], now: number): Learning[] {
  return stores.flatMap(readStore)
    .map((learning) => {
      const faded = learning.confidence *
        0.5 ** (Math.max(0, now - learning.verifiedAt) / HALF_LIFE);
      return { ...learning, score: Number(faded.toPrecision(3)) };
    })
    .sort((a, b) => b.score - a.score || b.verifiedAt - a.verifiedAt);
}

type Unranked = Omit<Learning, "score">;

function readStore({ scope, path }: LearningStore): Unranked[] {
  const learnings = new Map<string, Unranked>();
  for (const record of [...readLogBackwards(path)].reverse()) {
    const id = asText(record.id);
    const at = parseTime(record.at);
    if (!id || at === undefined) continue;
    const earlier = learnings.get(id);
    const logged = toLearning(record, { id, scope, loggedAt: at });
    const merged = earlier && logged ? reinforce(earlier, logged) : earlier ?? logged;
    if (merged) learnings.set(id, { ...merged, verifiedAt: Math.max(merged.verifiedAt, at) });
  }
  return [...learnings.values()];
}

function toLearning(
  record: JsonObject,
  known: Pick<Learning, "id" | "scope" | "loggedAt">,
): Unranked | undefined {
  const type = LEARNING_TYPES.find((each) => each === record.type);
  const content = asText(record.content);
  const confidence = asNumber(record.confidence);
  if (!type || !content || confidence === undefined) return undefined;
  const tags = asList(record.tags).flatMap((tag) => asText(tag) ?? []);
  return { ...known, type, content, tags, confidence, timesLogged: 1, verifiedAt: known.loggedAt };
}

function reinforce(original: Unranked, duplicate: Unranked): Unranked {
  return {
    ...original,
    tags: [...new Set([...original.tags, ...duplicate.tags])],
    confidence: Math.min(MAX_CONFIDENCE, Math.max(original.confidence + 1, duplicate.confidence)),
    timesLogged: original.timesLogged + 1,
  };
}

/** Text as it is compared: letter case, spacing and a closing full stop make no difference. */
export function comparable(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim().replace(/[.!。]$/, "");
}

/** Which learnings are wanted. */
export interface Query {
  /** Each must be in the content, a tag or the type. */
  words?: readonly string[];
  type?: LearningType;
  tags?: readonly string[];
}

export function matches(learning: Learning, { words = [], type, tags = [] }: Query): boolean {
  const text = `${comparable(learning.content)} ${learning.tags.join(" ")} ${learning.type}`;
  return (type === undefined || type === learning.type) &&
    tags.every((tag) => learning.tags.includes(tag)) &&
    comparable(words.join(" ")).split(" ").every((word) => text.includes(word));
}
