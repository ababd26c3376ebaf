/** The live registry: one `<config>/sessions/<pid>.json` for each running client. */

import { latest } from "../../../base/clock.ts";
import { type Env, readEnv } from "../../../base/env.ts";
import { listNames, readText } from "../../../base/files/read.ts";
import { asNumber, asText, type JsonObject, parseObject } from "../../../base/json.ts";
import type { Places } from "../../../base/places.ts";
import { probeSync } from "../../../base/probe.ts";
import { join } from "../../../base/files/quick_path.ts";
import { type Client, isSessionId, type RegistryEntry } from "../../../interfaces/client.ts";

/** Reads the registry, dead clients included. */
export function readRegistry(places: Places): RegistryEntry[] {
  return listEntryNames(places).flatMap((name) => {
    const text = probeSync(() => readText(join(places.sessions, name)));
    if (text.ok && text.value === undefined) return [];
    const fields = text.ok ? parseObject(text.value ?? "") : undefined;
    return [{
      pid: asNumber(fields?.pid) ?? parseInt(name),
      sessionId: asText(fields?.sessionId),
      hostSessionId: asText(fields?.hostSessionId),
      cwd: asText(fields?.cwd),
      // A derived name is only the folder's, with a few random letters.
      name: fields?.nameSource === "derived" ? undefined : asText(fields?.name),
      status: asText(fields?.status),
      waitingFor: asText(fields?.waitingFor),
      statusSince: asNumber(fields?.statusUpdatedAt),
      tmux: asText(fields?.tmux),
      startedAt: asNumber(fields?.startedAt),
      updatedAt: latest([fields?.updatedAt, fields?.promptedAt, fields?.startedAt].map(asNumber)),
      pidDomain: asText(fields?.pidDomain),
      background: fields && backgroundOf(fields),
      damaged: fields === undefined,
    }];
  });
}

function backgroundOf(fields: JsonObject): RegistryEntry["background"] {
  // A terminal whose session was sent to the background names the job as parked.
  const jobId = asText(fields.jobId) ?? asText(fields.parkedJobId);
  const kind = asText(fields.kind) ?? "interactive";
  if (fields.spare === true) return { jobId, role: "spare" };
  if (jobId && !fields.jobId) return { jobId, role: "terminal" };
  return jobId || kind !== "interactive" ? { jobId } : undefined;
}

/** The registry's folder and its entries. */
export function listRegistryFiles(places: Places): string[] {
  return [places.sessions, ...listEntryNames(places).map((name) => join(places.sessions, name))];
}

function listEntryNames(places: Places): string[] {
  return listNames(places.sessions).filter((name) => /^\d+\.json$/.test(name));
}

/** Reads what the client tells its hooks and its Bash tool. */
export function claudeClient(env: Env = readEnv): Client {
  const sessionId = env("CLAUDE_CODE_SESSION_ID");
  const pid = env("CLAUDE_PID");
  return {
    sessionId: sessionId && isSessionId(sessionId) ? sessionId : undefined,
    pid: pid && /^[1-9]\d*$/.test(pid) ? Number(pid) : undefined,
    attended: env("CLAUDE_CODE_SESSION_ATTENDED") !== "0",
  };
}
