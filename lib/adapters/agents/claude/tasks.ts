/** The task lists that the client stores beside its transcripts. */

import { join } from "../../../base/files/quick_path.ts";
import { listNames, readText } from "../../../base/files/read.ts";
import { parseObject } from "../../../base/json.ts";
import type { Places } from "../../../base/places.ts";
import { isSessionId } from "../../../interfaces/client.ts";
import type { Task } from "../../../interfaces/entry.ts";
import { toTask } from "./transcript/tools.ts";

export function tasksFolder(places: Places): string {
  return join(places.config, "tasks");
}

/** The tasks in `<config>/tasks/<id>/`. A file that is not understood counts as an open task. */
export function readStoredTasks(places: Places, sessionId: string): Task[] {
  if (!isSessionId(sessionId)) return [];
  const folder = join(tasksFolder(places), sessionId);
  return listNames(folder).filter((name) => /^\d+\.json$/.test(name))
    .map((name) => toTask(`${parseInt(name)}`, parseObject(readText(join(folder, name)) ?? "")))
    .sort((a, b) => Number(a.id) - Number(b.id));
}
