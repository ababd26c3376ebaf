/**
 * Joining the rollouts that hold one conversation. A fork, and a revert with Esc Esc, each start a
 * new rollout. It copies no history: its `history_base` names another rollout and an offset in it.
 */

import { linesForwards } from "../../../base/files/lines.ts";
import { basename } from "../../../base/files/quick_path.ts";
import { asNumber, asObject, asText, parseObject } from "../../../base/json.ts";
import { probeSync } from "../../../base/probe.ts";
import { isSessionId } from "../../../interfaces/client.ts";
import type { EarlierPart, TranscriptFile } from "../../../interfaces/entry.ts";

const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const NAME = new RegExp(String.raw`^rollout-.*?(${UUID})(?:_(${UUID}))?.*\.jsonl(\.zst)?$`);

/** The session's id in a path that is named as Codex names its rollouts. */
export function threadIdIn(path: string): string | undefined {
  return NAME.exec(basename(path))?.[1];
}

/** The id that a rollout has besides its session's, if a revert began it. */
export function revertIdIn(path: string): string | undefined {
  return NAME.exec(basename(path))?.[2];
}

/** What the name and the first line of a rollout say. */
export interface Rollout {
  path: string;
  /** Empty if the file is no rollout. A subagent has an id of its own. */
  threadId: string;
  /** The session that it is a subagent of. */
  parentId?: string;
  base?: Base;
}

/** The rollout that has the earlier history, up to an offset. */
interface Base {
  rolloutId: string;
  end: number;
}

/** One that cannot be read is known by its name, and whoever reads it next says why. */
export function readRollout(path: string): Rollout {
  const head = probeSync(() => {
    const [line] = linesForwards(path).take(1)
      .map(({ bytes }) => parseObject(new TextDecoder().decode(bytes)));
    return line?.type === "session_meta" ? asObject(line.payload) : undefined;
  });
  const meta = head.ok && head.value || {};
  const id = asText(meta.id) ?? "";
  const spawn = asObject(asObject(asObject(meta.source)?.subagent)?.thread_spawn);
  const base = asObject(meta.history_base);
  return {
    path,
    threadId: isSessionId(id) ? id : threadIdIn(path) ?? "",
    parentId: asText(meta.parent_thread_id ?? spawn?.parent_thread_id),
    // Despite its name, `thread_id` may be a revert's id.
    base: base &&
      { rolloutId: asText(base.thread_id) ?? "", end: asNumber(base.end_byte_offset) ?? 0 },
  };
}

/** Follows a rollout's bases back to the start. `listAll` is called only if it has one. */
export function findEarlier(
  rollout: Rollout,
  listAll: () => readonly string[],
): Pick<TranscriptFile, "earlier" | "lacksStart"> {
  if (!rollout.base) return {};
  const earlier: EarlierPart[] = [];
  const seen = new Set([rollout.path]);
  let base: Base | undefined = rollout.base;
  while (base) {
    const { rolloutId, end }: Base = base;
    const path = listAll().find((path) =>
      path.includes(rolloutId) && (revertIdIn(path) ?? threadIdIn(path)) === rolloutId
    );
    if (!path || seen.has(path)) return { earlier, lacksStart: true };
    seen.add(path);
    const found = readRollout(path);
    earlier.unshift({ sessionId: found.threadId, path, end });
    base = found.base;
  }
  return { earlier };
}
