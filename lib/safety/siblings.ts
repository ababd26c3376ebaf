/** What is unsaved in the other checkouts. Steward only ever reads them. */

import { basename } from "node:path";
import { messageOf } from "../base/errors.ts";
import type { Places } from "../base/places.ts";
import { plural } from "../base/text/format.ts";
import type { Checkout } from "../git/checkout.ts";
import { agentOf } from "../model/worktree/agent_name.ts";
import { isSessionFile } from "../model/worktree/conventions.ts";
import type { LocalRepository } from "../model/worktree/repository.ts";
import { listSiblingCheckouts } from "../model/worktree/siblings.ts";
import { readUnsaved } from "./unsaved.ts";

/** Another clone of the workspace, or another worktree of the repository. */
export interface Sibling {
  agent: string;
  path: string;
  /** Null on a detached HEAD. */
  branch: string | null;
  /** Whether it has uncommitted work. True also if it could not be read. */
  dirty: boolean;
  /** How many commits no remote has, if any. */
  unpushed?: number;
  /** How many ignored files exist only there, if any. */
  ignored?: number;
  /** Why it could not be read. */
  error?: string;
}

export function readSiblings(places: Places, repository: LocalRepository): Promise<Sibling[]> {
  return Promise.all(listSiblingCheckouts(repository).map((one) => readSibling(places, one)));
}

async function readSibling(places: Places, checkout: Checkout): Promise<Sibling> {
  const { root: path } = checkout;
  // A handoff is a note about the work, and no work itself.
  const countWork = (files: string[]): number => files.filter((one) => !isSessionFile(one)).length;
  try {
    const { branch = null, uncommitted, ignored, unpushed } = await readUnsaved(places, checkout);
    return {
      agent: agentOf(path),
      path,
      branch,
      dirty: countWork(uncommitted) > 0,
      unpushed: unpushed.length || undefined,
      ignored: countWork(ignored) || undefined,
    };
  } catch (error) {
    return { agent: basename(path), path, branch: null, dirty: true, error: messageOf(error) };
  }
}

/** What is unsaved in a sibling. Empty if it is clean. */
export function describeSibling({ dirty, unpushed, ignored, error }: Sibling): string {
  return error ? "unreadable" : [
    dirty && "uncommitted work",
    ignored && plural(ignored, "ignored file"),
    unpushed && plural(unpushed, "unpushed commit"),
  ].filter(Boolean).join(", ");
}
