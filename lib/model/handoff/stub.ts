/** Resume stubs: `resume-<slug>.md`, one for each session that the sweep found safe to clear. */

import { basename, join } from "node:path";
import { memoize } from "../../base/concurrency.ts";
import { messageOf } from "../../base/errors.ts";
import { listFolder } from "../../base/files/read.ts";
import { sha256 } from "../../base/files/hash.ts";
import { createFile, refuseLinksBelow, replaceFile } from "../../base/files/write.ts";
import { slugify, splitLines } from "../../base/text/format.ts";
import type { Handoff } from "./model.ts";
import { readHandoff } from "./read.ts";
import { withStamp } from "./stamp.ts";

/** A stub that the sweep asks for. */
export interface StubRequest {
  /** The handoff directory. */
  folder: string;
  /** The primary checkout or the config folder, below which no link is followed. */
  base: string;
  sessionId: string;
  title: string;
  branch: string | null;
  worktreePath: string | null;
  head: string | null;
  /** Markdown. */
  body: string;
}

/** What became of a {@linkcode StubRequest}. */
export interface StubResult {
  sessionId: string;
  path: string | null;
  outcome: "written" | "updated" | "unchanged" | "kept-edited" | "failed";
  reason?: string;
}

/** Writes each stub. One that fails does not stop the others. */
export async function writeStubs(
  requests: readonly StubRequest[],
  now: number,
): Promise<StubResult[]> {
  const entriesOf = memoize(listFolder);
  const results: StubResult[] = [];
  for (const request of requests) {
    const { sessionId, base, folder } = request;
    try {
      refuseLinksBelow(base, folder);
      results.push({ sessionId, ...await writeStub(request, entriesOf(folder), now) });
    } catch (error) {
      results.push({ sessionId, path: null, outcome: "failed", reason: messageOf(error) });
    }
  }
  return results;
}

async function writeStub(
  request: StubRequest,
  entries: readonly Deno.DirEntry[],
  now: number,
): Promise<Pick<StubResult, "path" | "outcome">> {
  const { folder, sessionId, title, worktreePath } = request;
  // The name ends in a mark of the session, by which it is found whatever its title or text become.
  const ending = `-${(await sha256(sessionId)).slice(0, 10)}.md`;
  const name = entries.find((each) => each.name.startsWith("resume-") && each.name.endsWith(ending))
    ?.name ?? `resume-${slugify(title, 40) || "session"}${ending}`;
  const path = join(folder, name);
  refuseLinksBelow(folder, path);

  const origin = {
    branch: request.branch ?? undefined,
    worktree: worktreePath ? basename(worktreePath) : undefined,
    head: request.head ?? undefined,
  };
  const digest = await digestOf(request.body);
  const stamp = { kind: "stub", writtenAt: now, sessionId, ...origin, digest } as const;
  const content = withStamp(request.body, stamp);
  const existing = readHandoff(path);
  if (!existing) return { path, outcome: createFile(path, content) ? "written" : "unchanged" };
  if (existing.digest !== await digestOf(existing.text)) return { path, outcome: "kept-edited" };
  if (existing.digest === digest && sameOrigin(existing, origin)) {
    return { path, outcome: "unchanged" };
  }
  replaceFile(path, content);
  return { path, outcome: "updated" };
}

/** The same for a text that git has checked out with other line endings. */
function digestOf(text: string): Promise<string> {
  return sha256(splitLines(text).join("\n").trimEnd());
}

function sameOrigin(a: Handoff, b: Pick<Handoff, "branch" | "worktree" | "head">): boolean {
  return a.branch === b.branch && a.worktree === b.worktree && a.head === b.head;
}
