/**
 * Rewrites what derives from the grants, the commands, the settings and the version. With
 * `--check` it only says what is out of date.
 *
 * @module
 */

import manifest from "../deno.json" with { type: "json" };
import { COMMANDS, HOOKS, type Mode } from "../lib/base/grants/table.ts";
import { permissionFlags } from "../lib/base/grants/permissions.ts";
import { shellWord } from "../lib/base/text/escape.ts";
import { commandsTable, grantsTable, settingsTable } from "./reference.ts";
import { launcherFlags, pathOf, placesIn } from "./project.ts";

type Rewrite = (text: string) => string;

const NAMES = Object.keys(COMMANDS);

/** Linux reads only 255 bytes of a shebang, so there the longest variables go by their starts. */
const SHORTENED: Readonly<Record<string, string>> = {
  "CODEX_HOME": "CODEX_H*",
  "CODEX_THREAD_ID": "CODEX_TH*",
  "SESSION_SWEEP_*": "SESSION_SW*",
  "STEWARD_*": "STEW*",
  "DISABLE_*": "DISA*",
  "XDG_CONFIG_HOME,XDG_DATA_HOME": "XDG_*",
};

function shebang(flags: readonly string[]): Rewrite {
  const line = Object.entries(SHORTENED)
    .reduce((text, [names, start]) => text.replace(names, start), flags.join(" "));
  return (text) => `#!/usr/bin/env -S deno run -q ${line}\n${text.replace(/^#!.*\n/, "")}`;
}

function directFlags(mode: Mode): string[] {
  // A plan is applied by the launcher, so run directly, such a script may only look.
  // Otherwise the line has room for its main folder alone.
  const write = mode.planned ? [] : mode.write.slice(0, 1);
  const places = placesIn("${HOME}/.claude", "${HOME}/.local/share/steward");
  return permissionFlags({ ...mode, write }, places, { os: "linux" });
}

/** Replaces the lines between the two that hold `generated:start NAME` and `generated:end`. */
function section(lines: readonly string[], name = ""): Rewrite {
  return (text) =>
    text.replace(
      new RegExp(`(generated:start ?${name}.*\\n)[^]*?(^.*generated:end)`, "m"),
      (_, before: string, after: string) => `${before}${lines.join("\n")}\n${after}`,
    );
}

function shellGrants(): string[] {
  const arm = (name: string, flagsOn: (os: string) => string[]): string[] =>
    [["windows", "Windows_NT"], ["linux", "*"]].map(([os = "", pattern]) => {
      const flags = flagsOn(os).map((flag) => flag.includes("=") ? `"${flag}"` : flag);
      return `    ${name}:${pattern}) set -- ${flags.join(" ")} "$@" ;;`;
    });
  return [
    ...arm("steward", (os) => launcherFlags(os).map((flag) => flag.replace("=deno,", "=$deno,"))),
    // Setup writes the status line's command, grants and all.
    ...Object.entries(HOOKS).filter(([name]) => name !== "status_line").flatMap(([name, grants]) =>
      arm(name, (os) => permissionFlags(grants, placesIn("$config", "$store"), { os }))
    ),
  ];
}

function denoJson(text: string): string {
  // One task serves every system, and Windows needs the most variables.
  const flags = launcherFlags("windows").map((flag) => shellWord(flag, "linux")).join(" ");
  const whereCalled = (file: string, granted = flags): string =>
    `root="$PWD" && cd "$INIT_CWD" && deno run -q ${granted} "$root/${file}"`;
  const config = JSON.parse(text);
  config.exports = {
    ".": "./mod.ts",
    ...Object.fromEntries(
      ["steward", ...NAMES].map((name) => [`./${name}`, `./scripts/${name}.ts`]),
    ),
    "./install": "./tools/install.ts",
  };
  config.tasks = {
    ...config.tasks,
    install: whereCalled("tools/install.ts", flags.replace("HOME,", "HOME,DENO_INSTALL_ROOT,")),
    compile: whereCalled("tools/compile.ts"),
    steward: whereCalled("scripts/steward.ts"),
    ...Object.fromEntries(NAMES.map((name) => [name, `deno task -q steward ${name}`])),
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

/**
 * Codex on Windows runs a hook in PowerShell or cmd, where `sh` is not on `PATH` and `bash` may be
 * WSL's. Git knows where its own is, and these words mean the same in both shells.
 */
function withWindowsCommands(text: string): string {
  const git = 'git -C "${CLAUDE_PLUGIN_ROOT}" -c "alias.steward-sh=!sh" steward-sh';
  const config = JSON.parse(text, (_, value) => {
    if (value?.type !== "command") return value;
    return { ...value, commandWindows: value.command.replace(/^sh (.*) \|\| .*$/, `${git} $1`) };
  });
  return `${JSON.stringify(config, null, 2)}\n`;
}

const withVersion: Rewrite = (text) =>
  text.replace(/"\d+\.\d+\.\d+[^"]*"/, `"${manifest.version}"`);

const tables = {
  commands: await commandsTable(),
  settings: settingsTable(),
  grants: grantsTable(),
};

const rewrites: Record<string, Rewrite> = {
  "scripts/steward.ts": shebang(launcherFlags("linux")),
  ...Object.fromEntries(
    Object.entries(COMMANDS)
      .map(([name, command]) => [`scripts/${name}.ts`, shebang(directFlags(command.default))]),
  ),
  "hooks/grants.sh": section(shellGrants()),
  "hooks/hooks.json": withWindowsCommands,
  "docs/reference.md": (page) =>
    Object.entries(tables).reduce((text, [name, lines]) => section(lines, name)(text), page),
  "deno.json": denoJson,
  ".claude-plugin/plugin.json": withVersion,
  "lib/base/version.ts": withVersion,
};

for (const [name, rewrite] of Object.entries(rewrites)) {
  const text = Deno.readTextFileSync(pathOf(name));
  if (rewrite(text) === text) continue;
  if (Deno.args.includes("--check")) {
    console.error(`${name} is out of date: run deno task generate`);
    Deno.exitCode = 1;
  } else Deno.writeTextFileSync(pathOf(name), rewrite(text));
}
