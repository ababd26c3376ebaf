/**
 * What a session's model is told at its next prompt, after a rewind or a move. Each is a file in
 * `rewound/`, named `SESSION@TIME`, so that `hooks/snapshot.sh` can see without Deno whether there is any.
 */

import { join } from "../../base/files/quick_path.ts";
import { listNames, modifiedAt, readText } from "../../base/files/read.ts";
import { removeTree, replaceFile } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";

function listFiles({ store }: Places, folder: string, prefix = ""): string[] {
  return listNames(join(store, folder)).filter((name) => name.startsWith(prefix))
    .map((name) => join(store, folder, name));
}

export function addNotice({ store }: Places, sessionId: string, text: string): void {
  replaceFile(join(store, "rewound", `${sessionId}@${Date.now()}`), text);
}

/** A session's notices, oldest first. Each is given only once. */
export function takeNotices(places: Places, sessionId: string): string[] {
  return listFiles(places, "rewound", `${sessionId}@`).flatMap((path) => {
    const text = readText(path);
    removeTree(path);
    return text ?? [];
  });
}

/** Deletes the notices from before a time, and what killed hooks left in `pending/` by then. */
export function expireNotices(places: Places, before: number): void {
  for (const path of ["rewound", "pending"].flatMap((folder) => listFiles(places, folder))) {
    if ((modifiedAt(path) ?? before) < before) removeTree(path);
  }
}
