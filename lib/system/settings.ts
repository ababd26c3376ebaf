/** The user's settings. Hooks read them on every prompt, so this loads no package. */

import { type Env, readEnv } from "./env.ts";
import { messageOf, UsageError } from "./errors.ts";
import { readWrittenText } from "./files.ts";
import { asObject, type JsonObject } from "./json.ts";
import type { Places } from "./places.ts";
import { join } from "./quick_path.ts";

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
  expected: 'a list of whole paths, such as ["~/code/shop"]',
  parse(given) {
    const items: unknown[] = Array.isArray(given) ? given : [given];
    const paths = items.map((item) => typeof item === "string" ? item.trim() : "");
    return paths.every((path) => /^(~$|(~|[a-z]:)?[\\/])/i.test(path)) ? paths : undefined;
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
  snapshotsExclude: { type: FOLDERS, default: [], description: "folders of which none is taken" },
  snapshotFileMegabytes: { type: AMOUNT, default: 50, description: "the largest file in one" },
  snapshotFiles: { type: AMOUNT, default: 10_000, description: "the most files in one" },
  snapshotMegabytes: { type: AMOUNT, default: 250, description: "the most that one holds" },
  snapshotStoreMegabytes: { type: AMOUNT, default: 2000, description: "the most that all hold" },
  snapshotDiskReserveMegabytes: {
    type: AMOUNT,
    default: 1000,
    description: "the room that they leave on the disk",
  },
  snapshotDays: { type: AMOUNT, default: 14, description: "how long one is kept" },
  snapshotLossDays: { type: AMOUNT, default: 30, description: "and the last one before a loss" },
} satisfies Record<string, Definition<unknown>>;

export type SettingKey = keyof typeof TABLE;

/** The value of every setting. */
export type Settings = {
  [Key in SettingKey]: NonNullable<ReturnType<(typeof TABLE)[Key]["type"]["parse"]>>;
};

export const SETTINGS: Readonly<Record<SettingKey, Definition<unknown>>> = TABLE;

const KEYS = Object.keys(TABLE) as SettingKey[];

/** The settings as found. In place of a bad value stands the file's, or else the default. */
export interface FoundSettings {
  values: Settings;
  /** Where each value came from: a variable's name, `settings.json` or `default`. */
  origins: Record<SettingKey, string>;
  problems: { message: string; fix: string }[];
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
  const report = (where: string, state: string, fix: string): void =>
    void problems.push({ message: `Cannot use ${where}: ${state}`, fix });
  const take = (key: SettingKey, given: unknown, variable?: string): void => {
    const { type } = SETTINGS[key];
    const value = type.parse(given);
    if (value === undefined) {
      const state = `${key} is ${JSON.stringify(given)}`;
      return report(variable ?? `"${path}"`, state, `Make ${key} ${type.expected}.`);
    }
    values[key] = value;
    origins[key] = variable ?? "settings.json";
  };

  let file: JsonObject = {};
  try {
    file = readObject(path);
  } catch (error) {
    report(`"${path}"`, messageOf(error), 'Make it plain JSON, such as {"staleDays": 7}.');
  }
  for (const [name, given] of Object.entries(file)) {
    const key = KEYS.find((one) => one.toLowerCase() === name.toLowerCase().replace(/[-_]/g, ""));
    if (!key) {
      const fix = `Remove it, or make it one of ${KEYS.join(", ")}.`;
      report(`"${path}"`, `there is no setting ${JSON.stringify(name)}`, fix);
    } else if (origins[key] === "default") take(key, given);
    else report(`"${path}"`, `${key} is set twice`, `Keep one spelling of ${key}.`);
  }
  for (const key of KEYS) {
    const { variable } = SETTINGS[key];
    const given = variable && env(variable)?.trim();
    if (given) take(key, given, variable);
  }
  return { values, origins, problems } as FoundSettings;
}

function readObject(path: string): JsonObject {
  const object = asObject(JSON.parse(readWrittenText(path)?.trim() || "{}"));
  if (!object) throw new TypeError("it is not a JSON object");
  return object;
}
