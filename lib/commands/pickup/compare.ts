/** Comparing a handoff with the repository as it is now. */

import { listBranchesContaining } from "../../git/history/containing.ts";
import { type LoggedCommit, readLog } from "../../git/history/log.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { isAncestor, resolveCommit } from "../../git/refs.ts";
import type { WorktreeLocation } from "../../model/worktree/location.ts";
import type { Handoff } from "../../model/handoff/model.ts";
import { citedCommits, citedPaths, names } from "../../model/handoff/record/citations.ts";
import {
  findCitedFiles,
  fingerprint,
  pastFiles,
  releasedBy,
} from "../../model/handoff/record/cited_files.ts";
import {
  isStillToCheck,
  parseStatements,
  type Statement,
} from "../../model/handoff/record/statements.ts";
import { findWiped, type FingerprintChange } from "./undone_edits.ts";

/** Something that the next session should know before it trusts a handoff. */
export interface PickupFinding {
  kind:
    | "rewritten"
    | "elsewhere"
    | "file-gone"
    | "edits-gone"
    | "commit"
    | "file-changed"
    | "stale-claim"
    | "to-check"
    | "notice";
  message: string;
  /** The handoff's line, for a claim. */
  line?: number;
}

export interface Comparison {
  status: "unchanged" | "advanced" | "conflicts";
  findings: PickupFinding[];
}

/** The kinds of finding that make the status `conflicts`. */
export const CONFLICTS: readonly PickupFinding["kind"][] = [
  "rewritten",
  "elsewhere",
  "file-gone",
  "edits-gone",
];

const MAX_NEW_COMMITS = 200;
const MAX_CITED_COMMITS = 30;

interface History {
  commits: LoggedCommit[];
  findings: PickupFinding[];
  /** The recorded commit, if HEAD descends from it. */
  base?: string;
}

/** Compares. If git cannot answer it throws, since a failure must not read as `unchanged`. */
export async function compare(
  handoff: Handoff,
  here: WorktreeLocation,
  home: string,
): Promise<Comparison> {
  const statements = parseStatements(handoff.text);
  const history: History = here.checkout ? await compareHistory(handoff, statements, here.root) : {
    commits: [],
    findings: [notice("This is not a git repository, so no history was compared")],
  };
  const { gone, wiped, changed } = handoff.files
    ? await compareHashes(handoff.files, statements, here.root, history.base)
    : await compareUnhashed(statements, history.commits, here, home);
  const touched = [...gone, ...wiped, ...changed];
  const claim = (
    kind: PickupFinding["kind"],
    { line }: Statement,
    message: string,
  ): PickupFinding => ({ kind, line, message });
  // The continuation prompt only repeats the claims above it.
  const inBody = statements.some((each) => each.part === "body" && isStillToCheck(each));
  const claims = statements.filter(({ part }) => part !== "prompt" || !inBody);
  const findings: PickupFinding[] = [
    ...history.findings,
    ...gone.map((path) => ({
      kind: "file-gone" as const,
      message: `${path} is cited, and is gone`,
    })),
    ...wiped.map((path) => ({
      kind: "edits-gone" as const,
      message:
        `${path} had uncommitted edits, and they are gone: look in git stash list, and in other checkouts`,
    })),
    ...history.commits.map(({ id, subject }) => ({
      kind: "commit" as const,
      message: `${id.slice(0, 8)} ${subject}`,
    })),
    ...changed.map((path) => ({ kind: "file-changed" as const, message: path })),
    ...claims.flatMap((each) => {
      const cited = touched.length > 0 ? citedPaths(each.text) : [];
      const affected = cited.some(({ path }) =>
        touched.some((file) => names(path, file) || path.endsWith(`/${file}`))
      );
      return affected ? [claim("stale-claim", each, each.text)] : [];
    }),
    ...(handoff.doubts ?? []).flatMap(({ claim: start, why }) => {
      const doubted = statements.find(({ text }) => text.startsWith(start));
      return doubted
        ? [claim("to-check", doubted, `When it was written, ${why}: ${doubted.text}`)]
        : [];
    }),
    ...claims.filter(isStillToCheck).map((each) => claim("to-check", each, each.text)),
  ];
  if (findings.some(({ kind }) => CONFLICTS.includes(kind))) {
    return { status: "conflicts", findings };
  }
  return {
    status: history.commits.length + changed.length > 0 ? "advanced" : "unchanged",
    findings,
  };
}

export function notice(message: string): PickupFinding {
  return { kind: "notice", message };
}

async function compareHistory(
  handoff: Handoff,
  statements: readonly Statement[],
  root: string,
): Promise<History> {
  const head = await resolveCommit(root, "HEAD");
  const then = handoff.head;
  const lost = then && await whyNotHere(then, head, root);
  if (lost) return { commits: [], findings: [lost] };

  const findings = then ? [] : await compareCitedCommits(statements, head, root);
  const range = then
    ? { revisions: ["HEAD", `^${then}`] }
    : { revisions: ["HEAD"], since: handoff.writtenAt + 1000 };
  const commits = head ? await readLog(root, { ...range, most: MAX_NEW_COMMITS }) : [];
  if (commits.length === MAX_NEW_COMMITS) {
    findings.push(notice(`Only the newest ${MAX_NEW_COMMITS} commits are listed`));
  }
  return { commits, findings, base: then };
}

/** Why the history of this checkout lacks a commit, if it does. */
async function whyNotHere(
  id: string,
  head: string | undefined,
  root: string,
): Promise<PickupFinding | undefined> {
  const commit = await resolveCommit(root, id);
  if (commit && head && await isAncestor(root, commit, head)) return undefined;
  const short = id.slice(0, 8);
  const [ref] = commit
    ? await listBranchesContaining(root, commit, ["refs/heads", "refs/remotes"])
    : [];
  const branch = ref?.replace(/^refs\/\w+\//, "");
  if (branch) {
    const message =
      `This checkout's history lacks ${short}, which ${branch} has: it was rewritten, or the work is on that branch`;
    return { kind: "elsewhere", message };
  }
  const state = commit ? "is on no branch now" : "is not in this repository";
  return { kind: "rewritten", message: `History was rewritten: ${short} ${state}` };
}

/** With no HEAD on record, a rewrite shows only in the commits that the text cites. */
async function compareCitedCommits(
  statements: readonly Statement[],
  head: string | undefined,
  root: string,
): Promise<PickupFinding[]> {
  const ids = [...new Set(statements.flatMap(({ text }) => citedCommits(text)))].slice(
    0,
    MAX_CITED_COMMITS,
  );
  const missing = await findMissingObjects(root, ids);
  const lost = await Promise.all(
    ids.filter((id) => !missing.has(id)).map((id) => whyNotHere(id, head, root)),
  );
  return [
    notice("It records no HEAD, so it was compared by its time and by what it cites"),
    ...[...missing].map((id) => notice(`${id} is cited, and is not a commit of this repository`)),
    ...lost.flatMap((finding) => finding?.kind === "rewritten" ? [finding] : []),
  ];
}

interface FileChanges {
  gone: string[];
  /** Their uncommitted edits were undone. */
  wiped: string[];
  changed: string[];
}

async function compareHashes(
  hashes: Readonly<Record<string, string>>,
  statements: readonly Statement[],
  root: string,
  base: string | undefined,
): Promise<FileChanges> {
  const gone: string[] = [];
  const changes = new Map<string, FingerprintChange>();
  const released = releasedBy(statements);
  for (const [path, then] of Object.entries(hashes)) {
    const now = await fingerprint(root, path);
    if (now === undefined && !released(path)) gone.push(path);
    else if (now !== undefined && now !== then) changes.set(path, { then, now });
  }
  const undone = base ? await findWiped(root, base, changes) : [];
  const wiped = undone.filter((path) => !released(path));
  return { gone, wiped, changed: [...changes.keys()].filter((path) => !wiped.includes(path)) };
}

async function compareUnhashed(
  statements: readonly Statement[],
  commits: readonly LoggedCommit[],
  here: WorktreeLocation,
  home: string,
): Promise<FileChanges> {
  const changes: FileChanges = { gone: [], wiped: [], changed: [] };
  const committed = new Set(commits.flatMap(({ files }) => files));
  const wasInGit = here.checkout && pastFiles(here.root);
  for (
    const { path, resolved, certain, absent, onDisk } of await findCitedFiles(
      statements,
      here,
      home,
    )
  ) {
    if (resolved && committed.has(resolved)) changes.changed.push(resolved);
    else if (certain && !absent && !onDisk && await wasInGit?.(path)) changes.gone.push(path);
  }
  return changes;
}
