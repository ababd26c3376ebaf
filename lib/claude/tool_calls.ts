/** What a call of one of the client's tools means. */

import { asText } from "../system/json.ts";
import type { ToolCall } from "./transcript_entry.ts";

const EDITORS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
const READERS = ["Read", "NotebookRead"];
const SHELLS = ["Bash", "PowerShell"];

function pathOf({ input }: ToolCall): string | undefined {
  return asText(input.file_path) ?? asText(input.notebook_path);
}

/** The file that the call writes. What a shell command writes cannot be told. */
export function editedPath(call: ToolCall): string | undefined {
  return EDITORS.includes(call.name) ? pathOf(call) : undefined;
}

/** The file that the call reads. */
export function readPath(call: ToolCall): string | undefined {
  return READERS.includes(call.name) ? pathOf(call) : undefined;
}

/** The command line that the call runs. */
export function commandOf(call: ToolCall): string | undefined {
  return SHELLS.includes(call.name) ? asText(call.input.command) : undefined;
}

/** What the call acts on, to name it by: a path, a command, a pattern or an address. */
export function subjectOf(call: ToolCall): string | undefined {
  const { pattern, url, query, description } = call.input;
  return pathOf(call) ?? commandOf(call) ??
    [pattern, url, query, description].map(asText).find(Boolean);
}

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
export function purposesOf(call: ToolCall): Purpose[] {
  const steps = (commandOf(call) ?? "").slice(0, MAX_COMMAND_CHARACTERS)
    .replace(HEREDOC, "$3").replace(QUOTED, "_").replaceAll("\\\n", " ").split(/[;&|()\n]+/)
    .map((step) => step.trim().replace(/\s+/g, " ").replace(PREAMBLE, ""));
  return [
    ...new Set(steps.flatMap((step) => PURPOSES.find(([, sign]) => sign.test(step))?.[0] ?? [])),
  ];
}
