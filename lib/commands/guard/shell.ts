/** Reduces a Bash command to its simple commands and their words. It runs nothing. */

import * as bash from "unbash";
import { StewardError } from "../../base/errors.ts";

/** A piece of a word: text with its quoting removed, a variable, or something only a run can tell. */
export type Part =
  | { kind: "text"; text: string }
  | { kind: "variable"; name: string; quoted: boolean }
  | { kind: "unknown"; source: string; runs?: ShellStatement };

export type Word = Part[];

/** A simple command with its here-document, a pipeline, or a subshell, whose `cd` ends with it. */
export type ShellStatement =
  | { words: Word[]; stdin?: Word }
  | { pipeline: ShellStatement[][] }
  | { subshell: ShellStatement[] };

/** Every statement in the order written, whichever branch it is on. Throws on a syntax error. */
export function parseShell(source: string): ShellStatement[] {
  return statementsOf(bash.parse(source));
}

const plain = (text: string): Word => [{ kind: "text", text }];

function statementsOf(node: bash.SyntaxNode): ShellStatement[] {
  const error = node.type === "Script" && node.errors?.[0];
  if (error) {
    throw new StewardError(`Cannot read the command: ${error.message}`, {
      fix: "Mend its syntax, or make the removal a command of its own.",
    });
  }
  if (node.type === "Pipeline") return [{ pipeline: node.commands.map(statementsOf) }];
  if (node.type === "Subshell") return [{ subshell: statementsOf(node.body) }];
  const found: ShellStatement[] = [];
  const read = (one: bash.SyntaxNode): Word => wordOf(one, found);
  if (node.type === "Command") {
    const assignments = node.prefix.filter(({ type }) => type === "Assignment");
    const words = [...assignments, ...node.name ? [node.name] : [], ...node.args].map(read);
    const stdin = node.redirects.map(read).findLast((text) => text.length > 0);
    found.push({ words, stdin });
  } else if (node.type === "For" || node.type === "Select") {
    const items = node.wordlist?.map(read) ?? [[{ kind: "unknown", source: "$@" }]];
    found.push({ words: [plain("for"), read(node.name), ...items] }, ...statementsOf(node.body));
  } else bash.forEachChild(node, (child) => found.push(...statementsOf(child)));
  return /^(Command|Process)(Exp|Sub)/.test(node.type) ? [{ subshell: found }] : found;
}

/** The text that a node stands for. The commands substituted into it are added to `before`. */
function wordOf(node: bash.SyntaxNode, before: ShellStatement[], quoted = false): Word {
  const join = (parts: readonly bash.SyntaxNode[], inQuotes = quoted): Word =>
    parts.flatMap((part) => wordOf(part, before, inQuotes));
  switch (node.type) {
    case "Word": {
      const word = node.parts ? join(node.parts) : plain(node.value);
      if (!/^~(\/|$)/.test(node.text)) return word;
      const rest = plain(spell(word.slice(0, 1)).slice(1));
      return [{ kind: "variable", name: "HOME", quoted: true }, ...rest, ...word.slice(1)];
    }
    case "Assignment": {
      const earlier: Word = node.append ? [{ kind: "variable", name: node.name, quoted }] : [];
      return [...plain(`${node.name}=`), ...earlier, ...join([node.value])];
    }
    case "ArrayValue":
      // The items are data, as the arguments of `:` are.
      before.push({ words: [plain(":"), ...node.elements.map((item) => join([item]))] });
      return [{ kind: "unknown", source: "(...)" }];
    case "HereDoc": {
      const { parts, text } = node.body;
      if (parts) return join(parts, true);
      return plain(node.delimiter?.quoted ? text : text.replace(/\\([$`\\])/g, "$1"));
    }
    case "HereString":
      return node.target ? join([node.target], true) : [];
    case "DoubleQuoted":
    case "LocaleString":
      return join(node.parts, true);
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
    case "Glob":
      return plain(node.value);
    case "BraceExpansion":
      if (!node.text.includes("$")) return plain(node.text.replace(/["']/g, ""));
  }
  const inner = statementsOf(node);
  before.push(...inner);
  if (!("text" in node)) return [];
  const [, bare, braced] = /^\$(?:([a-z_]\w*)|\{([a-z_]\w*)(?::?\?.*)?\})$/i.exec(node.text) ?? [];
  const name = bare ?? braced;
  if (name) return [{ kind: "variable", name, quoted }];
  const runs = node.type === "CommandExpansion" ? inner[0] : undefined;
  return [{ kind: "unknown", source: node.text, runs }];
}

/** A word as text, with its expansions left as they were written. */
export function spell(word: Word): string {
  return word.map((part) =>
    part.kind === "text" ? part.text : part.kind === "variable" ? `$${part.name}` : part.source
  ).join("");
}
