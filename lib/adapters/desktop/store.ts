/** The desktop app's store: `<store>/<account>/<organisation>/local_<id>.json`. */

import { dirname, join } from "node:path";
import { latest } from "../../base/clock.ts";
import { messageOf, StewardError, UsageError } from "../../base/errors.ts";
import { listFolder, listNames, readText, unlessAbsent } from "../../base/files/read.ts";
import { pathKey, realPath } from "../../base/files/paths.ts";
import { type Probe, probeSync } from "../../base/probe.ts";
import type { StoreLocations } from "./locations.ts";
import { type DesktopRecord, type Lease, parseLeases, readDesktopRecords } from "./record.ts";

/** An account and organisation pair. The app has one of them loaded. */
export interface Workspace {
  path: string;
  /** Archived ones included. */
  records: DesktopRecord[];
  lastSeenAt: number | undefined;
  /** The one with the newest activity in its store, which is taken to be the loaded one. */
  live: boolean;
}

/** One install of the app. */
export interface DesktopStore {
  path: string;
  workspaces: Workspace[];
  leases: Probe<Lease[]>;
}

/**
 * Reads every store that exists. A folder of one that cannot be listed is an error, since any
 * session could be in it; a record that cannot be read is only damaged.
 */
export async function readDesktopStores(
  { paths, named }: StoreLocations,
): Promise<DesktopStore[]> {
  const seen = new Set<string>();
  // Links, and Windows's redirected folders, show one folder under several names.
  const isNew = (path: string): boolean => {
    if (seen.has(pathKey(path))) return false;
    seen.add(pathKey(path));
    return true;
  };
  const stores: DesktopStore[] = [];
  for (const path of paths) {
    try {
      const info = unlessAbsent(() => Deno.statSync(path));
      if (!info?.isDirectory && named) {
        throw new StewardError(info ? "it is not a folder" : "there is no such folder");
      }
      if (info?.isDirectory && isNew(realPath(path))) {
        stores.push(await readStore(path, isNew));
      }
    } catch (error) {
      throw new UsageError(
        `Cannot read the desktop store at "${path}": ${messageOf(error)}`,
        named
          ? "Set SESSION_SWEEP_STORE to the app's claude-code-sessions folder, or unset it."
          : "Check that you can list it and the folders in it.",
      );
    }
  }
  return stores;
}

async function readStore(
  path: string,
  isNew: (path: string) => boolean,
): Promise<DesktopStore> {
  const folders = subfolders(path).flatMap(subfolders).map(realPath).filter(isNew);
  const read = await readDesktopRecords(
    folders.flatMap((workspace) =>
      listNames(workspace).filter(isRecordName).map((name) => ({
        path: join(workspace, name),
        workspace,
      }))
    ),
  );
  const all = read.filter((record) => record !== undefined);
  const workspaces = folders.map((folder) => {
    const records = all.filter(({ workspace }) => workspace === folder);
    return {
      path: folder,
      records,
      lastSeenAt: latest(records.map(({ lastSeenAt }) => lastSeenAt)),
    };
  });
  if (all.length === 0 && [path, ...subfolders(path)].some(holdsRecords)) {
    throw new StewardError("its records are not in <account>/<organisation> folders");
  }
  const newest = latest(workspaces.map(({ lastSeenAt }) => lastSeenAt));
  return {
    path,
    workspaces: workspaces.map((one) => ({ ...one, live: one.lastSeenAt === newest })),
    leases: probeSync(() => readLeases(join(dirname(path), "git-worktrees.json"))),
  };
}

function subfolders(path: string): string[] {
  return listFolder(path)
    // The backups that account switchers leave, which the app never loads.
    .filter((entry) => !entry.isFile && !entry.name.includes(".superseded"))
    .map((entry) => join(path, entry.name));
}

function isRecordName(name: string): boolean {
  return /^local_.*\.json$/.test(name);
}

function holdsRecords(path: string): boolean {
  return listNames(path).some(isRecordName);
}

function readLeases(path: string): Lease[] {
  const leases = parseLeases(readText(path) ?? "{}");
  if (!leases) throw new StewardError(`"${path}" is damaged`);
  return leases;
}

/** Every record of the stores, archived ones included. */
export function allRecords(stores: readonly DesktopStore[]): DesktopRecord[] {
  return stores.flatMap(({ workspaces }) => workspaces).flatMap(({ records }) => records);
}
