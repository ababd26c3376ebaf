/** The user's settings. Hooks read them on every prompt, so this loads no package. */

import { nearestName } from "./text/spelling.ts";
import { type Env, readEnv } from "./env.ts";
import { messageOf, UsageError } from "./errors.ts";
import { lstat, readWrittenText } from "./files/read.ts";
import { asObject, type JsonObject } from "./json.ts";
import type { Places } from "./places.ts";
import { join } from "./files/quick_path.ts";

interface ValueType<T> {
  /** Completes "Make it ...". */
  expected: string;
  /** Takes a JSON value or a variable's text. Gives undefined for a bad one. */
  parse(given: unknown): T | undefined;
}

interface Definition<T> {
  type: ValueType<T>;
  default: T;
  /** The variable that wins over the file. */
  variable?: string;
  description: string;
}

const AMOUNT: ValueType<number> = {
  expected: "a number, zero or more",
  parse(given) {
    const amount = typeof given === "string" && given.trim() ? Number(given) : given;
    return typeof amount === "number" && amount >= 0 && amount < Infinity ? amount : undefined;
  },
};

const NAMES: ValueType<readonly string[]> = {
  expected: 'a list of names, such as ["me", "my-company"]',
  parse(given) {
    const items: unknown[] = Array.isArray(given) ? given : [given];
    if (!items.every((item) => typeof item === "string")) return undefined;
    return items.flatMap((item) => item.split(",")).map((name) => name.trim()).filter(Boolean);
  },
};

const SWITCH: ValueType<boolean> = {
  expected: "true or false",
  parse(given) {
    const word = String(given).trim().toLowerCase();
    return /^(true|on|yes|1)$/.test(word) || (/^(false|off|no|0)$/.test(word) ? false : undefined);
  },
};

const FOLDERS: ValueType<readonly string[]> = {
  expected: 'a list of whole paths, such as ["~/code/shop", "~/code/app-*"]',
  parse(given) {
    const items: unknown[] = Array.isArray(given) ? given : [given];
    const paths = items.map((item) => typeof item === "string" ? item.trim() : "");
    const isWhole = (path: string): boolean => /^(~$|(~|[a-z]:|\*\*)?[\\/])/i.test(path);
    // Two paths in one string would exclude neither.
    const isOne = (path: string): boolean => !/[,;]\s*~?[\\/]|\s~[\\/]/.test(path);
    return paths.every((path) => isWhole(path) && isOne(path)) ? paths : undefined;
  },
};

const TABLE = {
  owners: {
    type: NAMES,
    default: [],
    variable: "SESSION_SWEEP_OWNER",
    description: "your accounts and organisations",
  },
  mergedMinMinutes: {
    type: AMOUNT,
    default: 30,
    description: "idle time before a merged session is finished",
  },
  staleDays: { type: AMOUNT, default: 14, description: "idle time before any other session is" },
  ephemeralDays: { type: AMOUNT, default: 2, description: "idle time before a scheduled run is" },
  liveMinutes: {
    type: AMOUNT,
    default: 240,
    description: "how long an active transcript counts as in use",
  },
  snapshots: {
    type: SWITCH,
    default: true,
    variable: "STEWARD_SNAPSHOTS",
    description: "whether snapshots are taken",
  },
  snapshotsExclude: {
    type: FOLDERS,
    default: [],
    description: "repositories to take no snapshots of",
  },
  snapshotFileMegabytes: {
    type: AMOUNT,
    default: 50,
    description: "the largest file in a snapshot",
  },
  snapshotFiles: { type: AMOUNT, default: 10_000, description: "the most files in a snapshot" },
  snapshotMegabytes: { type: AMOUNT, default: 250, description: "the size limit of a snapshot" },
  snapshotStoreMegabytes: {
    type: AMOUNT,
    default: 2000,
    description: "the size limit of all snapshots",
  },
  snapshotDiskReserveMegabytes: {
    type: AMOUNT,
    default: 1000,
    description: "the disk space that snapshots leave free",
  },
  snapshotDays: {
    type: AMOUNT,
    default: 14,
    description: "how long what existed at a prompt is kept",
  },
  snapshotLossDays: {
    type: AMOUNT,
    default: 30,
    description: "how long the snapshot before a deletion is kept, if nobody was told of it",
  },
} satisfies Record<string, Definition<unknown>>;

export type SettingKey = keyof typeof TABLE;

/** The value of every setting. */
export type Settings = {
  [Key in SettingKey]: NonNullable<ReturnType<(typeof TABLE)[Key]["type"]["parse"]>>;
};

export const SETTINGS: Readonly<Record<SettingKey, Definition<unknown>>> = TABLE;

const KEYS = Object.keys(TABLE) as SettingKey[];

/** The settings that say what must not be copied. */
const PRIVACY_KEYS: readonly string[] = ["snapshots", "snapshotsExclude"] satisfies SettingKey[];

/** Something wrong with the settings. */
export interface SettingsProblem {
  message: string;
  fix: string;
  /** Whether it leaves in doubt what may be copied. */
  stopsSnapshots: boolean;
}

/**
 * The settings as found. In place of a bad value stands the file's, or else the default, but
 * `snapshots` is off while any problem stops them.
 */
export interface FoundSettings {
  values: Settings;
  /** Where each value came from: a variable's name, `settings.json` or `default`. */
  origins: Record<SettingKey, string>;
  problems: SettingsProblem[];
}

export function settingsPath({ steward }: Pick<Places, "steward">): string {
  return join(steward, "settings.json");
}

/** The settings. Throws if any is wrong, since a default may be less careful than what was meant. */
export function readSettings(places: Pick<Places, "steward">, env: Env = readEnv): Settings {
  const { values, problems } = inspectSettings(places, env);
  if (problems.length === 0) return values;
  throw new UsageError(
    problems.map(({ message }) => message).join("\n"),
    problems.map(({ fix }) => fix).join("\n"),
  );
}

/** Like {@linkcode readSettings}, but lists what is wrong and never throws. */
export function inspectSettings(
  places: Pick<Places, "steward">,
  env: Env = readEnv,
): FoundSettings {
  const path = settingsPath(places);
  const values: JsonObject = Object.fromEntries(KEYS.map((key) => [key, SETTINGS[key].default]));
  const origins = Object.fromEntries(KEYS.map((key) => [key, "default"]));
  const problems: FoundSettings["problems"] = [];
  /** `key` is the setting that was meant, if that can be told. */
  const report = (where: string, state: string, fix: string, key?: string): void => {
    const stopsSnapshots = key === undefined || PRIVACY_KEYS.includes(key);
    const effect = stopsSnapshots ? " No snapshot is taken until then." : "";
    problems.push({ message: `Cannot use ${where}: ${state}`, fix: fix + effect, stopsSnapshots });
  };
  const take = (key: SettingKey, given: unknown, variable?: string): void => {
    const { type } = SETTINGS[key];
    const value = type.parse(given);
    if (value === undefined) {
      const state = `${key} is ${JSON.stringify(given)}`;
      return report(variable ?? `"${path}"`, state, `Make ${key} ${type.expected}.`, key);
    }
    values[key] = value;
    origins[key] = variable ?? "settings.json";
  };

  let entries: [string, unknown][] = [];
  try {
    entries = readEntries(path);
  } catch (error) {
    report(`"${path}"`, messageOf(error), 'Make it plain JSON, such as {"staleDays": 7}.');
  }
  for (const [name, given] of entries) {
    const key = KEYS.find((one) => one.toLowerCase() === name.toLowerCase().replace(/[-_]/g, ""));
    if (!key) {
      const fix = `Remove it, or make it one of ${KEYS.join(", ")}.`;
      // The names that begin with "snapshot" are too alike to tell which was meant.
      const meant = nearestName(name, KEYS.filter((one) => !one.startsWith("snapshot")));
      report(`"${path}"`, `there is no setting ${JSON.stringify(name)}`, fix, meant);
    } else if (origins[key] === "default") take(key, given);
    else report(`"${path}"`, `${key} is set twice`, `Keep one spelling of ${key}.`, key);
  }
  for (const key of KEYS) {
    const { variable } = SETTINGS[key];
    const given = variable && env(variable)?.trim();
    if (given) take(key, given, variable);
  }
  if (problems.some(({ stopsSnapshots }) => stopsSnapshots)) {
    values.snapshots = false;
    origins.snapshots = "until the settings are mended";
  }
  return { values, origins, problems } as FoundSettings;
}

/** The file's entries. One whose name is written twice, which `JSON.parse` hides, comes twice. */
function readEntries(path: string): [string, unknown][] {
  const text = readWrittenText(path);
  if (text === undefined && lstat(path)) throw new Error("it is a link whose target is missing");
  const object = asObject(JSON.parse(text?.trim() || "{}"));
  if (!object) throw new TypeError("it is not a JSON object");
  return Object.entries(object).flatMap(([name, value]): [string, unknown][] => {
    const isRepeated = (text ?? "").split(JSON.stringify(name)).slice(1)
      .filter((after) => /^\s*:/.test(after)).length > 1;
    return isRepeated ? [[name, value], [name, value]] : [[name, value]];
  });
}
