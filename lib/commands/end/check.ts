/** Checking a draft of a session record against the repository and the transcript. */

import { findMissingObjects } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import { editsAfter } from "../../model/session/history.ts";
import { isWithin, realPath } from "../../base/files/paths.ts";
import { probe } from "../../base/probe.ts";
import { excerpt, listSome } from "../../base/text/format.ts";
import { findSecrets, redactSecrets } from "../../base/text/secrets.ts";
import type { Purpose } from "../../model/transcript/commands.ts";
import type { WorktreeLocation } from "../../model/worktree/location.ts";
import type { RecordedSession } from "./author.ts";
import { citedCommits } from "../../model/handoff/record/citations.ts";
import {
  type CitedFile,
  findCitedFiles,
  pastFiles,
} from "../../model/handoff/record/cited_files.ts";
import { checkPrompt, type DraftFinding, findBareTags, findUntagged } from "./claims.ts";
import { parseStatements, type Statement } from "../../model/handoff/record/statements.ts";

/** Where and by whom a record is written. */
export interface Setting {
  here: WorktreeLocation;
  home: string;
  session: RecordedSession;
}

/** What the check of a draft found. Both lists of findings are in order of line. */
export interface RecordCheck {
  findings: DraftFinding[];
  /** The findings that cast doubt on a claim, without their advice for the writer. */
  doubts: DraftFinding[];
  files: CitedFile[];
}

export async function checkRecord(
  draft: string,
  setting: Setting,
): Promise<RecordCheck> {
  const statements = parseStatements(draft);
  const files = await findCitedFiles(statements, setting.here, setting.home);
  const missing = await probe(async () => [
    ...await findMissingFiles(files, setting.here),
    ...await findMissingCommits(statements, setting.here),
  ]);
  const unconfirmed = statements.flatMap((statement) => checkAgainstRuns(statement, setting));
  const advice = "Run it again, or tag it [unverified]";
  const findings: DraftFinding[] = [
    ...findSecretLines(draft),
    ...findUntagged(statements),
    // For a claim that the tests pass, the transcript is the basis.
    ...findBareTags(statements.filter((statement) => !claimedToPass(statement))),
    ...unconfirmed.map((one) => ({ ...one, message: `${one.message}. ${advice}` })),
    ...checkPrompt(statements),
    ...missing.ok ? missing.value : [
      {
        line: 1,
        rule: "unchecked",
        message: `files and commits were not checked: ${missing.reason}`,
      } as const,
    ],
  ];
  const doubts = [...unconfirmed, ...missing.ok ? missing.value : []];
  return { findings: sortAndRedact(findings), doubts: sortAndRedact(doubts), files };
}

function sortAndRedact(findings: readonly DraftFinding[]): DraftFinding[] {
  return findings.toSorted((a, b) => a.line - b.line)
    .map((finding) => ({ ...finding, message: redactSecrets(finding.message) }));
}

export function findSecretLines(text: string): DraftFinding[] {
  return findSecrets(text).map(({ line, kind }) => ({
    line,
    rule: "secret",
    message: `this seems to hold ${kind}. Say where it is kept instead`,
  }));
}

async function findMissingFiles(
  files: readonly CitedFile[],
  { checkout }: WorktreeLocation,
): Promise<DraftFinding[]> {
  const unfound = files.filter(({ certain, absent, onDisk }) => certain && !absent && !onDisk);
  if (unfound.length === 0) return [];
  const wasInGit = checkout && pastFiles(checkout.root);
  const refs = checkout ? [...(await readRefs(checkout.root)).keys()] : [];
  const findings: DraftFinding[] = [];
  for (const { path, line } of unfound) {
    if (refs.some((ref) => ref.endsWith(`/${path}`)) || await wasInGit?.(path)) continue;
    findings.push({ line, rule: "missing-file", message: `${path} is not on disk, nor in git` });
  }
  return findings;
}

async function findMissingCommits(
  statements: readonly Statement[],
  { checkout }: WorktreeLocation,
): Promise<DraftFinding[]> {
  const cited = statements.flatMap(({ text, line, part }) =>
    citedCommits(text).map((id) => ({ id, line, part }))
  );
  const ids = [...new Set(cited.map(({ id }) => id))];
  const missing = checkout ? await findMissingObjects(checkout.root, ids) : new Set(ids);
  for (const { id, part } of cited) if (part === "close-out") missing.delete(id);
  return cited.filter(({ id }) => missing.has(id)).map(({ id, line }) => ({
    line,
    rule: "missing-commit",
    message: `commit ${id} is not in this repository`,
  }));
}

const PASSES = String.raw`[^.;]{0,60}?\b(pass(es|ed|ing)?|green|succeed(s|ed)|clean)\b`;
const CLAIMS: readonly (readonly [Purpose, RegExp])[] = [
  [
    "test",
    new RegExp(
      String
        .raw`\b(tests?|suite|specs?|pytest|jest|vitest)\b${PASSES}|\bpass(es|ing|ed) (\w+ ){0,2}tests\b`,
      "i",
    ),
  ],
  ["build", new RegExp(String.raw`\b(build|lint|type.?check|tsc)\b${PASSES}`, "i")],
];
/** A claim that something fails, or about a run that was not this session's. */
const NOT_OURS =
  /(?<!\b(0|no) )\bfail(s|ed|ing)\b|(\bnot|n't|\bno longer) pass|\bCI\b|\bpipeline\b/i;

function claimedToPass({ text, tags }: Statement): Purpose | undefined {
  if (!tags.includes("verified") || NOT_OURS.test(text)) return undefined;
  return CLAIMS.find(([, claim]) => claim.test(text))?.[0];
}

function checkAgainstRuns(statement: Statement, setting: Setting): DraftFinding[] {
  const purpose = claimedToPass(statement);
  const doubt = purpose && doubtAbout(purpose, statement.text, setting);
  if (!doubt) return [];
  const message = `[verified] is not borne out: ${doubt}`;
  return [{ line: statement.line, rule: "not-borne-out", message }];
}

function doubtAbout(
  purpose: Purpose,
  claim: string,
  { here, session: { history } }: Setting,
): string | undefined {
  if (!history.ok) return history.reason;
  const spans = [...claim.matchAll(/`([^`]+)`/g)].flatMap(([, span]) => span ?? []);
  const { runs } = history.value;
  const fitting = runs.filter(({ purposes }) => purposes.includes(purpose));
  // The run that the claim names, which may be a script of the project's own, else the last.
  const run = fitting.findLast(({ command }) => spans.some((span) => command.includes(span))) ??
    runs.findLast(({ command }) => spans.some((span) => command.startsWith(span))) ??
    fitting.at(-1);
  if (!run) return `the transcript shows no ${purpose} command`;
  const command = `\`${excerpt(run.command, 80)}\``;
  if (run.outcome === "failed") return `${command} failed when it last ran`;
  if (run.outcome === "unknown") return `the transcript does not show how ${command} ended`;
  const edited = editsAfter(history.value, run).map(realPath)
    .filter((path) => isWithin(here.root, path) && !/\.md$/i.test(path))
    .map((path) => path.slice(here.root.length + 1));
  return edited.length > 0 ? `${listSome(edited, 3)} changed after ${command} last ran` : undefined;
}
