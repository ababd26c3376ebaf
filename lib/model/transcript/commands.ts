/** What a shell command in a transcript was for, and how it ended. */

import type { FinishedCall, ToolCall } from "../../interfaces/entry.ts";

/** What a command can be for. Linting and type checking count as building. */
export type Purpose = "test" | "build" | "commit";

const TASK_RUNNER = String
  .raw`(?:npm|pnpm|yarn|bun|deno|cargo|go|dotnet|swift|mix|make|just|rake|bazel|zig|flutter|dart|mvnw?|gradlew?|sbt|composer)`;

function runs(tasks: string, programs: string): RegExp {
  return new RegExp(
    String
      .raw`^(?:${TASK_RUNNER}(?: (?!add |install |remove )\S+){0,4}? (?:${tasks})(?:[:_-]\S*)?|${programs})(?: |$)`,
  );
}

const PURPOSES: readonly (readonly [Purpose, RegExp])[] = [
  ["commit", /^git(?: -[cC] \S+| --\S+)* commit(?!.* --dry-run)(?: |$)/],
  [
    "test",
    runs(
      "tests?|nextest|spec|verify",
      "pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|playwright test|node --test",
    ),
  ],
  [
    "build",
    runs(
      "build|compile|check|typecheck|lint|clippy|vet|package",
      "make|ninja|tsc|eslint|ruff check|mypy|pyright|xcodebuild|cmake --build|(?:vite|next|docker) build",
    ),
  ],
];

const HEREDOC = /<<-?\s*(["']?)(\w+)\1([^\n]*)\n(?:[^]*?\n)??\s*\2(?=\s|$)/g;
const QUOTED = /'[^']*'|"(?:[^"\\]|\\[^])*"/g;
/** What may stand before the program's name: settings, wrappers, and the program's folder. */
const PREAMBLE =
  /^(?:(?:\w+=\S*|time|env|sudo|do|then|timeout \S+|npx(?: -y)?|bunx|(?:uv|poetry|pipenv) run|(?:bundle|pnpm) exec|\S*python[\d.]* -m) )*(?:\S*[\\/])?/;
const MAX_COMMAND_CHARACTERS = 20_000;

/** What the call's command is for: nothing, one thing, or several as in `npm test && git commit`. */
export function purposesOf({ command = "" }: Pick<ToolCall, "command">): Purpose[] {
  const steps = command.slice(0, MAX_COMMAND_CHARACTERS)
    .replace(HEREDOC, "$3").replace(QUOTED, "_").replaceAll("\\\n", " ").split(/[;&|()\n]+/)
    .map((step) => step.trim().replace(/\s+/g, " ").replace(PREAMBLE, ""));
  return [
    ...new Set(steps.flatMap((step) => PURPOSES.find(([, sign]) => sign.test(step))?.[0] ?? [])),
  ];
}

/** An exit code alone can mislead: `npm test | tail` exits 0. */
export type CommandOutcome = "passed" | "failed" | "unknown";

const SUMMARY_CHARACTERS = 4000;
const SAYS_FAILED =
  /\b[1-9]\d* (tests? )?(failed|failing|failures?|errors?)\b|^\W*(FAIL(ED|URE)?|not ok)\b|\bfail(ed|ures)?:? [1-9]|\berror TS\d|\bBUILD FAIL|npm (ERR!|error)/m;
const SAYS_PASSED =
  /\b[1-9]\d* (tests? )?(passed|passing)\b|^\W*(ok|OK|PASS)\b|\b(0 fail(ed|ures)|fail 0)\b|\bBUILD SUCCESS|[Aa]ll (tests|checks) passed/m;

export function outcomeOf(
  { call, result: { text, isError, started } }: FinishedCall,
): CommandOutcome {
  if (started) return "unknown";
  const command = (call.command ?? "").trim().replaceAll("\\\n", " ");
  const checks = purposesOf(call).some((purpose) => purpose !== "commit");
  // In a pipeline or a list, the exit code is some later command's.
  const masked = checks && /[|;\n]/.test(command) && !command.includes("pipefail");
  if (!masked) return isError ? "failed" : "passed";
  const summary = text.slice(-SUMMARY_CHARACTERS);
  if (SAYS_FAILED.test(summary)) return "failed";
  if (isError) return SAYS_PASSED.test(summary) ? "unknown" : "failed";
  return SAYS_PASSED.test(summary) ? "passed" : "unknown";
}

const WORD = String.raw`("[^"]*"|'[^']*'|[^\s;&|()<>]+)`;
const ENTERS = new RegExp(String.raw`(?:(?:^|[;&|(\n])\s*(?:cd|pushd)|\bgit -C)\s+${WORD}`, "g");
const WRITES_TO = new RegExp(
  String.raw`(?:(?<![\d=<>-])>>?|\b(?:tee|touch|mkdir)(?: -\w+)* )\s*${WORD}`,
  "g",
);
const CHANGES_FILES =
  /\bgit\b.* (add|commit|merge|rebase|cherry-pick|apply|am|pull|checkout|switch|restore|reset|mv)\s|\b(sed|perl) -\w*i|(^|[;&|\s])(mv|cp|patch) |\b(npm|pnpm|yarn|bun|pip|cargo) (install|add)\b/;

/**
 * The folders that a command enters in order to change something, and the files that it plainly
 * writes, as they were typed. A command that only looks, such as `git -C DIR status`, has none.
 * `startsIn` is a folder that the call enters for it.
 */
export function pathsWrittenBy(command: string, startsIn?: string): string[] {
  const text = command.slice(0, MAX_COMMAND_CHARACTERS).replace(HEREDOC, "$3");
  const named = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].map(([, word = ""]) => word.replace(/^["']|["']$/g, ""));
  const files = named(WRITES_TO).filter((path) => !path.startsWith("/dev/"));
  const writes = files.length > 0 || CHANGES_FILES.test(`${text} `);
  const folders = writes ? named(ENTERS) : [];
  // After a `cd`, a relative path is from there, and the folder stands for it.
  const paths = [...folders, ...files.filter((path) => folders.length === 0 || /^[~/]/.test(path))];
  return writes && startsIn && folders.length === 0 ? [startsIn, ...paths] : paths;
}
