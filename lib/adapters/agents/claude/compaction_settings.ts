/** The user's settings that move the point at which the client compacts. */

import { type Env, readEnv } from "../../../base/env.ts";
import { readText } from "../../../base/files/read.ts";
import { asObject, type JsonObject, parseObject } from "../../../base/json.ts";
import type { Places } from "../../../base/places.ts";
import { probeSync } from "../../../base/probe.ts";
import { join } from "../../../base/files/quick_path.ts";
import { parseTokens } from "../../../base/text/format.ts";

export interface CompactionSettings {
  /** The client never compacts by itself. */
  off: boolean;
  /** In tokens: the window that holds whatever the model. */
  forcedWindow?: number;
  /** What `/autocompact` has saved, by model. */
  modelWindows: Readonly<Record<string, number | undefined>>;
  /** The window for any other model. */
  window?: number;
  /** The client compacts at this share of the window, if that is sooner. */
  percent?: number;
  /** Every model is held to the small window. */
  smallWindow: boolean;
}

const SMALLEST_WINDOW = 100_000;

function toWindow(value: unknown): number | undefined {
  const tokens = parseTokens(String(value));
  return tokens ? Math.max(SMALLEST_WINDOW, tokens) : undefined;
}

/** The client's settings for every project. */
export function userSettingsPath(places: Places): string {
  return join(places.config, "settings.json");
}

/** Like the client, this passes over a file that it cannot read. */
function readSettingsFile(path: string): JsonObject {
  const text = probeSync(() => readText(path));
  return (text.ok && text.value && parseObject(text.value)) || {};
}

/** The settings in force in `cwd`: the user's, then the project's, then the environment. */
export function readCompactionSettings(
  places: Places,
  cwd: string | undefined,
  env: Env = readEnv,
): CompactionSettings {
  const ofProject = cwd
    ? ["settings.json", "settings.local.json"].map((name) => join(cwd, ".claude", name))
    : [];
  const files = [userSettingsPath(places), ...ofProject].map(readSettingsFile);
  const setting = (name: string): unknown => files.findLast((file) => name in file)?.[name];
  const variable = (name: string): unknown =>
    files.map((file) => asObject(file.env)?.[name]).findLast((value) => value !== undefined) ??
      env(name);
  const isOn = (name: string): boolean => /^(1|true|yes|on)$/i.test(String(variable(name)));
  const percent = Number(variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"));
  const modelWindows = files.flatMap((file) => Object.entries(asObject(file.modelSettings) ?? {}))
    .map(([model, own]) => [model, toWindow(asObject(own)?.autoCompactWindow)] as const)
    .filter(([, window]) => window !== undefined);
  return {
    off: setting("autoCompactEnabled") === false || isOn("DISABLE_AUTO_COMPACT") ||
      isOn("DISABLE_COMPACT"),
    forcedWindow: toWindow(variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW")),
    modelWindows: Object.fromEntries(modelWindows),
    window: toWindow(setting("autoCompactWindow")),
    percent: percent > 0 && percent <= 100 ? percent : undefined,
    smallWindow: isOn("CLAUDE_CODE_DISABLE_1M_CONTEXT"),
  };
}
