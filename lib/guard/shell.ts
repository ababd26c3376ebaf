/** Splits a shell command into simple commands and words. It runs nothing. */

/** A piece of a word: text with its quoting removed, a variable, or something only a run can tell. */
export type Part =
  | { kind: "text"; text: string }
  | { kind: "variable"; name: string; quoted: boolean }
  | { kind: "unknown"; source: string; runs?: ShellStatement };

export type Word = Part[];

/** A simple command, or the commands of a subshell, whose `cd` does not outlast it. */
export type ShellStatement = { words: Word[]; piped: boolean } | { subshell: ShellStatement[] };

const REDIRECTION = /(?:\d*|&)(<<<|<<-?|[<>]&|>>|>\||[<>])(?!\()[ \t]*/y;
const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?\?[^}]*)?\})/y;
const OTHER_EXPANSION = /\$(?:\{[^}]*\}?|[\d@*#?$!-]|'(?:[^'\\]|\\.)*'?)/y;

/** Parses a command line. PowerShell's is near enough to a POSIX one, given its own `escape`. */
export function parseShell(source: string, escape: "\\" | "`" = "\\"): ShellStatement[] {
  return new Parser(source, escape).statements();
}

class Parser {
  #at = 0;
  /** The delimiters of the here-documents that begin on the next line. */
  #hereDocuments: string[] = [];

  constructor(private readonly source: string, private readonly escape: string) {}

  statements(closer?: string): ShellStatement[] {
    const statements: ShellStatement[] = [];
    let words: Word[] = [];
    let piped = false;
    const endCommand = (): void => {
      if (words.length === 0) return;
      statements.push({ words, piped });
      words = [];
      piped = false;
    };
    while (this.#at < this.source.length && !(closer && this.#skip(closer))) {
      const operator = this.#match(REDIRECTION)?.[1];
      if (operator) {
        const target = this.#word(statements, closer);
        if (/^<<-?$/.test(operator)) this.#hereDocuments.push(spell(target));
      } else if (this.#match(/[ \t\r]+|#.*/y) || this.#skip(`${this.escape}\n`)) continue;
      else if (this.#skip("\n")) {
        endCommand();
        this.#skipHereDocuments();
      } else if (this.#match(/\|\||[;&)]/y)) endCommand();
      else if (this.#match(/\|&?/y)) {
        endCommand();
        piped = true;
      } else if (this.#match(/(?<==)\(/y)) {
        // An array's items are data, as the arguments of `:` are.
        const inner = this.statements(")");
        const items = inner.flatMap((one) => "words" in one ? one.words : []);
        statements.push(...inner.filter((one) => "subshell" in one));
        statements.push({ words: [[{ kind: "text", text: ":" }], ...items], piped: false });
      } else if (this.#match(/[<>]?\(/y)) {
        endCommand();
        statements.push({ subshell: this.statements(")") });
      } else words.push(this.#word(statements, closer));
    }
    endCommand();
    return statements;
  }

  /** Reads one word. The commands substituted into it are added to `statements`. */
  #word(statements: ShellStatement[], closer: string | undefined): Word {
    const word: Word = [];
    const add = (text: string): void => {
      const last = word.at(-1);
      if (last?.kind === "text") last.text += text;
      else word.push({ kind: "text", text });
    };
    const tilde = this.#match(/(\w+=)?~(?=[/\s;&|)]|$)/y);
    if (tilde?.[1]) add(tilde[1]);
    if (tilde) word.push({ kind: "variable", name: "HOME", quoted: true });
    for (let quoted = false; this.#at < this.source.length;) {
      const next = this.source.charAt(this.#at);
      if (!quoted && (" \t\r\n;&|()<>".includes(next) || next === closer)) break;
      const expansion = this.#expansion(statements, quoted);
      if (expansion) word.push(expansion);
      else if (!quoted && next === "'") add(this.#match(/'([^']*)'?/y)?.[1] ?? "");
      else if (this.#skip('"')) quoted = !quoted;
      else if (this.#skip(this.escape)) add(this.#escaped(quoted));
      else add(this.source.charAt(this.#at++));
    }
    return word;
  }

  #escaped(quoted: boolean): string {
    const character = this.source.charAt(this.#at++);
    if (character === "\n") return "";
    return quoted && !'"$`\\'.includes(character) ? this.escape + character : character;
  }

  #expansion(statements: ShellStatement[], quoted: boolean): Part | undefined {
    const start = this.#at;
    const variable = this.#match(VARIABLE);
    if (variable) return { kind: "variable", name: variable[1] ?? variable[2] ?? "", quoted };
    const closer = this.#skip("$(") ? ")" : this.escape !== "`" && this.#skip("`") && "`";
    if (closer) {
      const runs = { subshell: this.statements(closer) };
      statements.push(runs);
      return { kind: "unknown", source: this.source.slice(start, this.#at), runs };
    }
    if (quoted && this.source.startsWith("$'", start)) return undefined;
    if (!this.#match(OTHER_EXPANSION)) return undefined;
    return { kind: "unknown", source: this.source.slice(start, this.#at) };
  }

  #skipHereDocuments(): void {
    for (const delimiter of this.#hereDocuments.splice(0)) {
      while (this.#at < this.source.length) {
        if (this.#match(/([^\n]*)\n?/y)?.[1]?.trim() === delimiter) break;
      }
    }
  }

  #skip(text: string): boolean {
    const found = this.source.startsWith(text, this.#at);
    if (found) this.#at += text.length;
    return found;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.source);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }
}

/** A word as text, with its expansions left as they were written. */
export function spell(word: Word): string {
  return word.map((part) =>
    part.kind === "text" ? part.text : part.kind === "variable" ? `$${part.name}` : part.source
  ).join("");
}
