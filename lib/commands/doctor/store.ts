/** Where the store is, what it holds, and whether that is whole. */

import { SECOND } from "../../base/clock.ts";
import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probeSync, type Unreadable } from "../../base/probe.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { formatBytes, listSome, plural } from "../../base/text/format.ts";
import { outputLines } from "../../git/read.ts";
import { measureFolders } from "../../model/worktree/size.ts";
import { countLegacyRuns } from "../../store/legacy/journals.ts";
import { listOldParkIds } from "../../store/legacy/series.ts";
import { CONTENTS_FILE } from "../../store/objects/contents.ts";
import { findDamage } from "../../store/objects/repack.ts";
import {
  type Copy,
  listRepositories,
  repositoryPath,
  sizeOf,
  storeGit,
} from "../../store/objects/repository.ts";
import { lacksBackup } from "../../store/parks/backup.ts";
import type { Park } from "../../store/parks/park.ts";
import { listIds, listParks, parkPath, readPark } from "../../store/parks/records.ts";
import { listSnapshots } from "../../store/snapshots/records.ts";
import { listConversations } from "../../store/transcripts/records.ts";
import type { CheckOutcome } from "./outcome.ts";

/** Unless it is asked to be thorough, doctor reads objects for no longer than this. */
const READING_TIME = 3 * SECOND;

/** Something that is wrong. Without `isFault`, nothing is lost yet. */
interface Finding {
  found: string;
  fix: string;
  isFault?: boolean;
}

export async function checkStore(places: Places, isThorough: boolean): Promise<CheckOutcome> {
  const damagedRecords: string[] = [];
  const snapshots = listSnapshots(places, undefined, (path) => damagedRecords.push(path));
  const parks = listParks(places);
  const unreadable: Unreadable[] = [];
  const conversations = listConversations(places, unreadable)
    .filter(({ record }) => !record.isForgotten);
  const { damage, unread } = await readObjects(places, isThorough ? Infinity : READING_TIME);
  const findings = [
    ...damage,
    ...await findMissingCopies(places, [...parks, ...snapshots]),
    ...ifAny(damagedRecords, "Damaged records of snapshots", {
      fix: "To rebuild them: steward snapshot --tidy",
      isFault: true,
    }),
    ...ifAny(unreadable.map(({ path }) => path), "Conversations with a damaged record", {
      fix: "Take what you need from files/ in each of those folders, and then delete it.",
      isFault: true,
    }),
    ...checkParks(places, parks),
    ...checkMigration(places, snapshots.filter(({ copy }) => !copy).length),
  ];
  const held = [
    plural(snapshots.length, "snapshot"),
    plural(parks.length, "park"),
    plural(conversations.length, "conversation"),
  ].join(", ");
  const bytes = exists(places.store) ? measureFolders([places.store]).bytes : 0;
  const isEmpty = snapshots.length + parks.length + conversations.length === 0;
  return {
    status: findings.some(({ isFault }) => isFault) ? "fault" : findings[0] ? "limited" : "ok",
    found: [
      `${isEmpty ? "nothing yet" : `${formatBytes(bytes)} (${held})`} in ${places.store}`,
      ...findings.map(({ found }) => found),
      ...unread > 0
        ? [`To check the other ${formatBytes(unread)} too: steward doctor --thorough`]
        : [],
    ].join("\n"),
    fix: [...new Set(findings.map(({ fix }) => fix))].join("\n") || null,
  };
}

function ifAny(names: readonly string[], label: string, rest: Omit<Finding, "found">): Finding[] {
  return names.length > 0 ? [{ found: `${label}: ${listSome(names, 5)}`, ...rest }] : [];
}

const AFTER_DAMAGE =
  "recover and restore still give back each file that is whole. Check the disk, " +
  "run steward snapshot --tidy, and then steward snapshot in each checkout with unsaved work.";

/** Has git check the repositories, the smallest first, and gives the size of those left unchecked. */
async function readObjects(
  places: Places,
  time: number,
): Promise<{ damage: Finding[]; unread: number }> {
  const end = performance.now() + time;
  const folders = listRepositories(places).map((name) => repositoryPath(places, name))
    .map((folder) => ({ folder, size: sizeOf(folder) })).sort((a, b) => a.size - b.size);
  const damage: Finding[] = [];
  let unread = 0;
  for (const { folder, size } of folders) {
    const left = Math.ceil(end - performance.now());
    try {
      const said = left > 0 && await findDamage(folder, left);
      if (said) {
        damage.push({ found: `${folder} is damaged: ${said}`, fix: AFTER_DAMAGE, isFault: true });
      }
      if (said === false) unread += size;
    } catch (error) {
      if (performance.now() < end - 100) throw error;
      unread += size;
    }
  }
  return { damage, unread };
}

/** One process for each repository, which looks up each copy's list of files. */
async function findMissingCopies(
  places: Places,
  records: readonly { id: string; copy?: Copy }[],
): Promise<Finding[]> {
  const copies = records.flatMap(({ id, copy }) => copy ? [{ id, ...copy }] : []);
  const missing: string[] = [];
  for (const [name, own] of Map.groupBy(copies, ({ repository }) => repository)) {
    const folder = repositoryPath(places, name);
    const input = own.map(({ commit }) => `${commit}:${CONTENTS_FILE}\n`).join("");
    const asked = exists(folder) &&
      await storeGit(folder, "cat-file", { flags: ["--batch-check"], input, accept: "any" });
    const answers = asked ? outputLines(asked.stdout) : [];
    missing.push(
      ...own.filter((_, index) => !answers[index]?.includes(" blob ")).map(({ id }) => id),
    );
  }
  return ifAny(missing, "Snapshots or parks whose copy is missing", {
    fix: AFTER_DAMAGE,
    isFault: true,
  });
}

function checkParks(places: Places, parks: readonly Park[]): Finding[] {
  const ids = (test: (park: Park) => unknown): string[] => parks.filter(test).map(({ id }) => id);
  const unreadable = listIds(places).flatMap((id): Finding[] => {
    const read = probeSync(() => readPark(places, id));
    const fix =
      `If its repository has .git/steward/${id}.park, move ${parkPath(places, id)} away, ` +
      `and run there: ${shellCommand("steward", "restore", id)}`;
    return read.ok ? [] : [{ found: read.reason, fix, isFault: true }];
  });
  const fix = "To make the missing copies: steward setup";
  return [
    ...unreadable,
    ...ifAny(ids(({ backup }) => backup), "Parks that only this repository's git folder has", {
      fix,
    }),
    ...ifAny(ids((park) => lacksBackup(places, park)), "Parks with no second copy", { fix }),
    ...ifAny(
      ids(({ copy, oldRefs }) => copy && oldRefs === "needed"),
      "Parks whose commits only their repository has",
      {
        fix: "Keep that repository until you have run steward restore for each.",
      },
    ),
  ];
}

function checkMigration(places: Places, snapshots: number): Finding[] {
  const counts: [number, string][] = [
    [snapshots, "snapshot"],
    [listOldParkIds(places).length, "park"],
    [countLegacyRuns(places), "undo record"],
  ];
  const left = counts.filter(([count]) => count > 0).map(([count, noun]) => plural(count, noun));
  return ifAny(left, `Still in ${places.steward}, from an earlier release`, {
    fix: "They can be used from there. To move them now: steward snapshot --tidy",
  });
}
