/**
 * The kept conversations. Each is a folder `<store>/transcripts/<agent>/<session id>/`, with
 * `kept.json`, and with `files/` laid out like the agent's home.
 */

import { agentNamed, AGENTS } from "../../adapters/agents/list.ts";
import { DAY } from "../../base/clock.ts";
import { join } from "../../base/files/quick_path.ts";
import { listNames, modifiedAt } from "../../base/files/read.ts";
import { removeTree, withLock } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probeSync, type Unreadable } from "../../base/probe.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import type { AgentName, TranscriptFile } from "../../interfaces/entry.ts";

/** `kept.json`. Files are named by their paths in `files/`, with forward slashes. */
export interface KeptRecord {
  /** The checkouts that the session has worked in. */
  roots: string[];
  transcript: string;
  /** These two are for an agent that does not keep them in or beside the transcript. */
  title?: string;
  subagents?: [sessionId: string, name: string][];
  /** How much of the copy is from before the agent's own transcript was deleted and began anew. */
  earlierBytes?: number;
  /** When its work was first seen to be finished. New lines clear it. */
  finishedAt?: number;
  /** It held something that was forgotten. Its files are gone, and are not copied again. */
  isForgotten?: boolean;
}

/** One session's folder. */
export interface KeptConversation {
  agent: AgentName;
  sessionId: string;
  folder: string;
  record: KeptRecord;
}

const KEPT = defineRecord<KeptRecord>({
  version: 1,
  parse: (fields) => ({ roots: [], transcript: "", ...fields }),
});

export function transcriptsFolder({ store }: Places): string {
  return join(store, "transcripts");
}

export function keptFolder(places: Places, agent: AgentName, sessionId: string): string {
  return join(transcriptsFolder(places), agent, sessionId);
}

export function keptPath(folder: string, name = ""): string {
  return join(folder, "files", ...name.split("/"));
}

export function readKeptRecord(folder: string): KeptRecord | undefined {
  return KEPT.read(join(folder, "kept.json"));
}

export function writeKeptRecord(folder: string, record: KeptRecord): void {
  KEPT.write(join(folder, "kept.json"), record);
}

/** Every conversation that has a record. One whose record is damaged goes to `unreadable`. */
export function listConversations(
  places: Places,
  unreadable: Unreadable[] = [],
): KeptConversation[] {
  const read = <T>(path: string, reader: (path: string) => T): T | undefined => {
    const result = probeSync(() => reader(path));
    if (!result.ok) unreadable.push({ path, reason: result.reason });
    return result.ok ? result.value : undefined;
  };
  return AGENTS.flatMap(({ name: agent }) =>
    (read(join(transcriptsFolder(places), agent), listNames) ?? []).flatMap((sessionId) => {
      const folder = keptFolder(places, agent, sessionId);
      const record = read(folder, readKeptRecord);
      return record ? [{ agent, sessionId, folder, record }] : [];
    })
  );
}

/** The copy, to be read like the agent's own. */
export function transcriptOf(
  { agent, sessionId, folder, record }: KeptConversation,
): TranscriptFile {
  const { at } = agentNamed(agent).transcripts;
  return {
    ...at(sessionId, keptPath(folder, record.transcript)),
    title: record.title,
    subagents: record.subagents?.map(([id, name]) => at(id, keptPath(folder, name))),
  };
}

/** How long after its last change a copy may stay. Only a user who has the agent keep less sets one. */
export function ageLimit(places: Places, agent: AgentName): number {
  const { retention, retentionSetting } = agentNamed(agent).transcripts;
  const chosen = retention?.(places).terminal ?? Infinity;
  return chosen < (retentionSetting?.usualDays ?? 0) * DAY ? chosen : Infinity;
}

/** A copy has the time of its original. */
export function isOlderThan(limit: number, { path }: TranscriptFile, now: number): boolean {
  return limit === 0 || now - (modifiedAt(path) ?? now) >= limit;
}

/** Runs `work` while no other process changes a kept conversation. */
export function withTranscriptsLock<T>(places: Places, work: () => T | Promise<T>): Promise<T> {
  return withLock(join(transcriptsFolder(places), "lock"), work);
}

/** The record goes last, so that a killed run leaves nothing that upkeep cannot find. */
export function removeConversation(folder: string): void {
  removeTree(keptPath(folder));
  removeTree(folder);
}
