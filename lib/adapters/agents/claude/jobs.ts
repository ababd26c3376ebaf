/** Background sessions: one `<config>/jobs/<id>/state.json` each, which outlives its processes. */

import { DAY, parseTime } from "../../../base/clock.ts";
import { join } from "../../../base/files/quick_path.ts";
import { listFolder, modifiedAt, readText } from "../../../base/files/read.ts";
import { asNumber, asText, type JsonObject, parseObject } from "../../../base/json.ts";
import type { Places } from "../../../base/places.ts";
import { probeSync } from "../../../base/probe.ts";
import type { LiveSession } from "../../../interfaces/client.ts";

/** A job that was opened and given nothing to do is blocked too, but has asked nothing. */
const WANTS_FIRST_PROMPT = /^(send|type|enter|waiting for) (a|an|your) (first |initial )?prompt\b/i;

/** The path of each job's record, by the job's id. */
export function listJobFiles(places: Places): Map<string, string> {
  const folder = join(places.config, "jobs");
  return new Map(
    listFolder(folder).filter(({ isDirectory }) => isDirectory)
      .map(({ name }) => [name, join(folder, name, "state.json")]),
  );
}

/** The jobs that wait for the user, whether or not they have a process. */
export function readWaitingJobs(places: Places): LiveSession[] {
  return [...listJobFiles(places)].flatMap(([jobId, path]): LiveSession[] => {
    const text = probeSync(() => readText(path));
    if (text.ok && text.value === undefined) return [];
    const fields = text.ok ? parseObject(text.value ?? "") : undefined;
    const background = { jobId };
    if (!fields) {
      // Nothing ever removes a record, so a damaged one counts for a day only.
      const isRecent = Date.now() - (modifiedAt(path) ?? 0) < DAY;
      return isRecent ? [{ background, damaged: true, doubt: `"${path}" cannot be read` }] : [];
    }
    if (!isWaiting(fields)) return [];
    const updatedAt = asNumber(fields.updatedAt) ?? parseTime(asText(fields.updatedAt));
    return [{
      background,
      sessionId: asText(fields.sessionId),
      cwd: asText(fields.cwd),
      name: asText(fields.name) ?? asText(fields.intent),
      status: "waiting",
      asks: asText(fields.needs) ?? asText(fields.detail),
      statusSince: updatedAt,
      updatedAt,
      damaged: false,
    }];
  });
}

function isWaiting({ state, tempo, needs }: JsonObject): boolean {
  // `state` stays `blocked` after the user has answered, so `tempo` decides.
  return (tempo ?? state) === "blocked" && state !== "done" && state !== "stopped" &&
    !WANTS_FIRST_PROMPT.test(asText(needs) ?? "");
}

/**
 * Adds the waiting jobs to the running clients. A job may have a worker, and the terminal that sent
 * it to the background. Both get its status, and a session that both name is listed once.
 */
export function withJobs(
  clients: readonly LiveSession[],
  waiting: readonly LiveSession[],
): LiveSession[] {
  const jobOf = ({ background }: LiveSession): string | undefined => background?.jobId;
  const isUnused = ({ background, status }: LiveSession): boolean =>
    background?.role === "spare" && status !== "busy" && status !== "waiting";
  const byJob = Map.groupBy([...clients.filter((one) => !isUnused(one)), ...waiting], jobOf);
  return [...byJob].flatMap(([jobId, all]) => {
    if (jobId === undefined) return all;
    const record = all.find((one) => waiting.includes(one) && !one.damaged);
    const worker = all.find(({ pid, background }) => pid && background?.role !== "terminal");
    const { status, statusSince, waitingFor } = worker?.status === "waiting"
      ? worker
      : record ?? worker ?? all[0] ?? {};
    const members = worker
      ? [worker, ...all.filter(({ pid }) => pid), ...record ? [record] : []]
      : all;
    return [...Map.groupBy(members, ({ sessionId }) => sessionId).values()].flatMap(([one]) =>
      one ? { ...one, status, statusSince, waitingFor, asks: record?.asks } : []
    );
  });
}
