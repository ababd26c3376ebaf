/** Every check of one row, with its evidence. Pure. */

import { worktreeOf } from "../../model/session/session.ts";
import { listSome, plural } from "../../base/text/format.ts";
import { paint, type Screen } from "../../base/terminal/screen.ts";
import { wrap } from "../../base/terminal/table.ts";
import type { Proof } from "../../safety/commits/kept.ts";
import { describeVerdict } from "../../safety/verdict.ts";
import { DISPOSITION_STYLES, headingOf, renderRisks } from "./report.ts";
import { MAX_ITEMS, type RiskKind } from "../../safety/risk.ts";
import type { Row } from "../../safety/row.ts";
import type { SweepFacts } from "../../safety/session_facts.ts";
import type { Tip, Work } from "../../safety/work.ts";

/** One thing that the sweep looks at. */
export interface SweepCheck {
  name: string;
  passed: boolean;
  evidence: string[];
}

/** Why a commit's work is kept, as a phrase. */
export function describeProof(proof: Proof): string {
  const commit = proof.commit.slice(0, 8);
  switch (proof.how) {
    case "pushed":
      return "a remote has it";
    case "local":
      return "the default branch has it, and there is no remote";
    case "parked":
      return "a park has it";
    case "merged":
      return `it was merged as #${proof.pullRequest}`;
    case "rebased":
      return `a remote has the same change as ${commit}`;
    case "squashed":
      return `a remote has it squashed into ${commit}`;
  }
}

/** The checks behind a row. */
export function listChecks(row: Row, facts: SweepFacts): SweepCheck[] {
  const { session } = facts;
  const work = facts.work?.ok ? facts.work.value : undefined;
  const check = (name: string, kinds: RiskKind[], evidence: string[]): SweepCheck => {
    const found = row.risks.filter(({ kind }) => kinds.includes(kind));
    const failures = found.map(({ label, detail }) => `${label} - ${detail}`);
    return { name, passed: found.length === 0, evidence: found.length > 0 ? failures : evidence };
  };
  const time = (at: number | undefined): string =>
    at === undefined ? "unknown" : new Date(at).toISOString();
  const worktree = worktreeOf(session);
  const unread = facts.work && !work ? ["not read"] : undefined;
  return [
    {
      name: "finished",
      passed: row.state === "MERGED" || row.state === "STALE",
      evidence: [
        `${row.state}: ${row.why}`,
        ...session.records.map((one) =>
          `record active at ${time(one.lastActivityAt)}: ${one.path}`
        ),
        ...session.transcripts.map(({ at, path }) => `transcript active at ${time(at)}: ${path}`),
        ...row.source === "worktree"
          ? [`reflog, index or folder touched at ${time(facts.activeAt)}`]
          : [],
      ],
    },
    {
      name: "ours",
      passed: row.excludedBecause === null,
      evidence: [row.excludedBecause ?? "in a repository of yours, and not marked to keep"],
    },
    check("readable", ["unreadable", "damaged", "other-machine", "leftover"], [
      worktree
        ? `worktree ${worktree.state}: ${worktree.root}`
        : "no worktree, so none would be removed",
    ]),
    check("pull requests", ["pr-unchecked"], [
      ...row.pullRequests.map(({ number, url, state, checked }) =>
        `${url ?? `#${number}`} ${state ?? "state unknown"}${checked ? "" : " (not checked)"}`
      ),
      ...row.forgeUnasked ? [`no forge was asked: ${row.forgeUnasked}`] : [],
      ...row.pullRequests.length === 0 && !row.forgeUnasked ? ["none found"] : [],
    ]),
    check("files", ["dirty", "local-only"], unread ?? describeFiles(work)),
    check("commits", ["unpushed", "branch-not-on-remote"], unread ?? describeTips(work)),
    check("stashes", ["stashed"], unread ?? ["none on this branch"]),
    check("operation", ["operation"], unread ?? ["none under way"]),
    check(
      "lock",
      ["locked"],
      unread ?? [work?.lock === undefined ? "none" : `not in the way: ${work.lock}`],
    ),
    check(
      "nested",
      ["nested"],
      unread ?? [
        work?.nested.length
          ? `no work in ${listSome(work.nested.map(({ path }) => path))}`
          : "none",
      ],
    ),
    check("not in use", ["in-use", "side-session"], [
      "no other session has it, or has worked in it lately",
    ]),
  ];
}

function describeFiles(work: Work | undefined): string[] {
  if (!work?.contents) return ["none would be removed"];
  if (!work.contents.ok) return ["not read"];
  if (work.parkedAs) return [`all saved in the park ${work.parkedAs}`];
  const { copies, litter, rebuildable } = work.contents.value;
  return [
    "nothing modified, staged or untracked",
    ...copies.length > 0 ? [`same as in the primary checkout: ${listSome(copies)}`] : [],
    ...litter.length > 0 ? [`logs, reports and other litter: ${listSome(litter)}`] : [],
    ...rebuildable.length > 0 ? [`rebuildable, or a link: ${listSome(rebuildable)}`] : [],
  ];
}

function describeTips(work: Work | undefined): string[] {
  if (work && !work.tips.ok) return ["not read"];
  const describe = ({ branch, ref, id, fate }: Tip): string =>
    `${branch ?? ref} at ${id.slice(0, 8)}: ${
      fate.kept ? describeProof(fate.proof) : `${plural(fate.commits.length, "commit")} not kept`
    }`;
  const tips = work?.tips.ok ? work.tips.value : [];
  return tips.length > 0 ? tips.map(describe) : ["no branch would be deleted"];
}

/** What a check is called when it has failed, where its own name would say the opposite. */
const FAILED: Partial<Record<string, string>> = {
  "finished": "still going",
  "ours": "left alone",
  "readable": "unreadable",
  "not in use": "in use",
};

/** A row's disposition, its checks, and its risks in full. */
export function renderExplanation(row: Row, checks: readonly SweepCheck[], screen: Screen): string {
  const name = headingOf(row);
  const [first = "", ...rest] = wrap(
    screen,
    `${name} ${row.name}: ${row.title ?? "(no title)"} (${row.sessionId})`,
  );
  const lines = checks.flatMap(({ name, passed, evidence }) => {
    const label = `  ${passed ? "ok" : "!!"} ${(passed ? name : FAILED[name] ?? name).padEnd(15)}`;
    const indent = " ".repeat(label.length);
    return evidence.flatMap((text, index) =>
      wrap(
        screen,
        name === "finished" && index === 0 ? describeVerdict(row) : text,
        index === 0 ? label : indent,
        indent,
      )
    )
      .map((line) =>
        line.replace(/^ {2}(ok|!!)/, (mark) => paint(screen, passed ? "green" : "red", mark))
      );
  });
  return [
    paint(screen, DISPOSITION_STYLES[name], name) + first.slice(name.length),
    ...rest,
    ...lines,
    ...row.risks.length > 0 ? ["", "  Risks", ...renderRisks(row.risks, screen, MAX_ITEMS)] : [],
  ].join("\n");
}
