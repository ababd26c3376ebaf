/** Host aliases in ssh's settings. `ssh -G` would know more, but it runs `Match exec` commands. */

import { readEnv } from "../../base/env.ts";
import { listNames, readText } from "../../base/files/read.ts";
import { expandHome } from "../../base/files/paths.ts";
import { probeSync } from "../../base/probe.ts";
import { basename, dirname, join, resolve } from "../../base/files/quick_path.ts";

const MAX_INCLUDE_DEPTH = 8;

/** The host that `~/.ssh/config` sends an alias to, in lower case, if it names one. */
export function resolveSshAlias(
  alias: string,
  home: string | undefined = readEnv("HOME") ?? readEnv("USERPROFILE"),
): string | undefined {
  if (home === undefined) return undefined;
  const found = probeSync(() => findHostName(alias, home, join(home, ".ssh", "config"), 0));
  return found.ok ? found.value?.replaceAll("%h", alias).toLowerCase() : undefined;
}

/** As in ssh, the first value that applies wins. */
function findHostName(
  alias: string,
  home: string,
  file: string,
  depth: number,
): string | undefined {
  let applies = true;
  for (const line of (readText(file) ?? "").split("\n")) {
    const [, key = "", rest = ""] = /^\s*(\w+)[\s=]+(.*)/.exec(line.replace(/\s#.*/, "")) ?? [];
    const values = (rest.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replaceAll('"', ""));
    const keyword = key.toLowerCase();
    if (keyword === "host") applies = matchesList(alias, values);
    else if (keyword === "match") {
      const [, hosts] = /^(?:original)?host (\S+)$/i.exec(values.join(" ")) ?? [];
      applies = hosts ? matchesList(alias, hosts.split(",")) : values[0] === "all";
    } else if (applies && keyword === "hostname") return values[0];
    else if (applies && keyword === "include" && depth < MAX_INCLUDE_DEPTH) {
      for (const included of values.flatMap((pattern) => listIncluded(home, pattern))) {
        const found = findHostName(alias, home, included, depth + 1);
        if (found) return found;
      }
    }
  }
  return undefined;
}

function listIncluded(home: string, pattern: string): string[] {
  const path = resolve(join(home, ".ssh"), expandHome(pattern, home));
  return listNames(dirname(path)).filter((name) => matches(name, basename(path))).sort()
    .map((name) => join(dirname(path), name));
}

function matchesList(name: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => matches(name, pattern)) &&
    !patterns.some((pattern) => pattern.startsWith("!") && matches(name, pattern.slice(1)));
}

function matches(name: string, pattern: string): boolean {
  const source = pattern.split("*").map((part) => part.split("?").map(RegExp.escape).join("."));
  return new RegExp(`^${source.join(".*")}$`, "i").test(name);
}
