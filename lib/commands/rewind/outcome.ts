/** What a rewind did, or would do. Read-only. */

import type { Places } from "../../base/places.ts";
import { StewardError } from "../../base/errors.ts";
import { inspectSettings, type Settings } from "../../base/settings.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { readGit } from "../../git/read.ts";
import type { ObjectSource } from "../../store/changes/compare.ts";
import { readPastStates, stateOfSurvey } from "../../store/changes/state.ts";
import { damagedCopy } from "../../store/objects/contents.ts";
import { pastLimits } from "../../store/snapshots/left_out.ts";
import { whyNoSnapshots } from "../../store/snapshots/occasion.ts";
import { readSnapshots, type Skipped, type Snapshot } from "../../store/snapshots/records.ts";
import { surveyCheckout } from "../../store/snapshots/survey.ts";
import { decideRewind, type RewindDecision } from "./decide.ts";
import { requireNoTurn } from "./others.ts";
import type { RewindRequest } from "./request.ts";

/** What `steward rewind --json` prints. */
export interface RewindOutcome {
  dryRun: boolean;
  /** The snapshot that the files go back to. */
  id: string;
  path: string;
  prompt: { number: number; text: string } | null;
  written: string[];
  removed: string[];
  skipped: Skipped[];
  /** The snapshot of the files before the rewind. `steward rewind UNDO` goes back to it. */
  undo: string | null;
  /** The commits that HEAD has gained since. They stay. */
  commitsSince: number;
  /** Whether HEAD is another commit than it was, as also after a reset. */
  headMoved: boolean;
  /** Whether `--include-others` would rewind more. */
  hasOthers: boolean;
  /** False if a file that was to be written or removed was not. */
  isComplete: boolean;
}

/** The settings, if the checkout may be rewound now. */
export async function requireRewindable(places: Places, request: RewindRequest): Promise<Settings> {
  const { checkout } = request.snapshot;
  const settings = inspectSettings(places).values;
  const why = whyNoSnapshots({ places, settings }, checkout);
  if (why) {
    throw new StewardError(
      `Cannot rewind "${checkout.root}": its files cannot be saved first, since ${why}`,
      {
        fix: "Nothing was changed. See steward doctor.",
      },
    );
  }
  await requireNoTurn(places, request);
  return settings;
}

export async function previewRewind(
  places: Places,
  request: RewindRequest,
): Promise<RewindOutcome> {
  const { snapshot } = request;
  const { checkout } = snapshot;
  const [settings, survey, states] = await Promise.all([
    requireRewindable(places, request),
    surveyCheckout(places, checkout),
    readPastStates(places, checkout.root, [snapshot]),
  ]);
  const lacksHead = async (head?: string): Promise<boolean> =>
    head !== undefined && (await findMissingObjects(checkout.root, [head])).size > 0;
  let past = states.get(snapshot.id);
  // Its commit was pushed at the time, so only an earlier snapshot can have it.
  if (await lacksHead(past?.head)) {
    past = (await readPastStates(places, checkout.root, [...readSnapshots(snapshot.series)]))
      .get(snapshot.id);
    if (await lacksHead(past?.head)) throw commitLost(snapshot);
  }
  if (!past) throw damagedCopy(`the snapshot ${snapshot.id}`);
  const present = stateOfSurvey(survey);
  const unsaved = pastLimits(settings, survey.files).map(({ path, reason }) => ({ path, reason }));
  present.skipped = [...present.skipped, ...unsaved];
  const source = { folder: checkout.root };
  const decision = await decideRewind(places, request, source, [present, past]);
  return await describeRewind(request, decision, source, [present.head, past.head]);
}

export function commitLost({ id, head }: Snapshot): StewardError {
  return new StewardError(
    `Cannot rewind to ${id}: it builds on the commit ${head}, which neither the repository nor the store has`,
    { fix: `Fetch that commit. For just the uncommitted files: steward recover ${id} --to DIR` },
  );
}

/** The outcome that a decision would have. */
export async function describeRewind(
  { snapshot, prompt }: RewindRequest,
  { groups, skipped, hasOthers }: RewindDecision,
  { folder, env }: ObjectSource,
  [head, formerHead]: [string | undefined, string | undefined],
): Promise<RewindOutcome> {
  const counted = head && head !== formerHead && await readGit(folder, "rev-list", {
    flags: ["--count"],
    names: [head, ...formerHead ? [`^${formerHead}`] : []],
    env,
  });
  return {
    dryRun: true,
    id: snapshot.id,
    path: snapshot.checkout.root,
    prompt: prompt ?? null,
    written: groups.flat().filter(({ after }) => after).map(({ path }) => path).sort(),
    removed: groups.flat().filter(({ after }) => !after).map(({ path }) => path).sort(),
    skipped,
    undo: null,
    commitsSince: counted ? Number(counted.stdout) : 0,
    headMoved: head !== snapshot.head,
    hasOthers,
    isComplete: true,
  };
}
