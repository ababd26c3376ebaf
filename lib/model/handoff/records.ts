/** Session records: `<primary checkout>/.claude/handoffs/<time>_<slug>_<token>.md`. */

import { join } from "node:path";
import { randomToken } from "../../base/files/hash.ts";
import { listFolder } from "../../base/files/read.ts";
import { repositoryHandoffs } from "../../base/places.ts";
import type { Listing } from "./model.ts";
import { readHandoffs } from "./read.ts";
import { createHandoff } from "./write.ts";

/** Stores a record, and gives its path. `stem` is the file's name without its token. */
export function storeRecord(
  primary: string,
  { stem, content }: { stem: string; content: string },
  newToken: () => string = randomToken,
): string {
  const nameFor = (): string => `${stem}_${newToken()}.md`;
  return createHandoff({ base: primary, folder: repositoryHandoffs(primary), nameFor }, content);
}

/** The records and stubs in a handoff directory. A link there is not followed. */
export function listRecords(folder: string): Listing {
  const files = listFolder(folder).filter(({ name, isFile }) => isFile && /\.md$/i.test(name));
  return readHandoffs(files.map(({ name }) => join(folder, name)));
}
