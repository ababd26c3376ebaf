/** Telling that a session changed a file, in whichever checkout of the file's repository. */

import { basename, isAbsolute, normalize, relative, resolve, sep } from "node:path";
import { repositoryOf, type Session, worktreeOf } from "../../model/session/session.ts";
import { memoize } from "../../base/concurrency.ts";
import { UsageError } from "../../base/errors.ts";
import { lstat } from "../../base/files/read.ts";
import { expandHome, isWithin, pathKey, realPathOrSame } from "../../base/files/paths.ts";
import { probeSync } from "../../base/probe.ts";
import { pathsWrittenBy } from "../../model/transcript/commands.ts";
import type { Entry, ToolCall, TranscriptFile } from "../../interfaces/entry.ts";
import { readEntries } from "../../model/transcript/read.ts";
import { findSite } from "../../model/worktree/site.ts";
import { byteSearchFor } from "./byte_search.ts";
import type { Criterion } from "./criteria.ts";

/** A call whose result is not among this many lines was never answered. */
const LINES_TO_RESULT = 200;

interface Standpoint {
  cwd: string;
  home: string;
  /** The user has named repositories, which need not be the one that they are in. */
  elsewhere: boolean;
}

/** A change to the file that the user named, by an editing tool or plainly by a command. */
export function fileCriterion(name: string, { cwd, home, elsewhere }: Standpoint): Criterion {
  const isWanted = matcherOf(expandHome(name, home), cwd, elsewhere);
  return {
    search: byteSearchFor(basename(name)),
    reads: { subagents: true, output: false },
    passagesIn: (entry, { session, file }) =>
      (entry.kind === "reply" ? entry.calls : []).flatMap((call) =>
        [...call.edits, ...pathsWrittenBy(call.command ?? "")]
          .map((path) =>
            resolve(call.cwd ?? entry.cwd ?? session.cwd ?? home, expandHome(path, home))
          )
          .filter((path) => isWanted(path, session) && !hasFailed(file, entry, call))
          .map((text) => ({ role: "edit", text }))
      ),
  };
}

function matcherOf(
  name: string,
  cwd: string,
  elsewhere: boolean,
): (path: string, session: Session) => boolean {
  const real = memoize(realPathOrSame);
  const wanted = real(resolve(cwd, name));
  const info = lstat(wanted);
  if (info?.isDirectory) {
    throw new UsageError(`Cannot search for "${name}": it is a folder`, "Give --file a file.");
  }
  // Such a name is not meant from here, so it stands for any path that ends so.
  if ((!info || elsewhere) && !isAbsolute(name) && !/^\.\.?[\\/]/.test(name)) {
    return (path) => pathKey(path).endsWith(pathKey(sep + normalize(name)));
  }
  const key = keyOf(wanted);
  return (path, session) =>
    pathKey(basename(path)) === pathKey(basename(wanted)) && keyOf(real(path), session) === key;
}

/** The path that a file would have in its repository's primary checkout. */
function keyOf(path: string, session?: Session): string {
  const site = probeSync(() => findSite({ cwd: resolve(path, "..") }));
  const [root, primary] = site.ok && site.value.worktree
    ? [site.value.worktree.root, site.value.repository?.primary]
    // Only its session remembers a worktree that was outside the repository, and is gone.
    : [session && worktreeOf(session)?.root, session && repositoryOf(session)?.primary];
  const isInWorktree = root !== undefined && primary !== undefined && isWithin(root, path);
  return pathKey(isInWorktree ? resolve(primary, relative(root, path)) : path);
}

function hasFailed(file: TranscriptFile, { offset }: Entry, { id }: ToolCall): boolean {
  const result = readEntries(file, { from: offset, skim: true }).take(LINES_TO_RESULT)
    .flatMap((entry) => entry.kind === "results" ? entry.results : [])
    .find(({ callId }) => callId === id);
  return result !== undefined && (result.isError || result.denied);
}
