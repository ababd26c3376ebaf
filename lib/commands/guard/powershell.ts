/** Rewrites PowerShell as Bash that calls the same programs with the same arguments. Pure. */

const BASH_KEYWORD = /(?<![\w$-])(?:if|else|for|while|until|do|done|in|case|select|function)\b/;

/** At each place, the first pattern that matches is replaced. */
const REWRITES: [RegExp, (text: string) => string][] = [
  [/<#[^]*?#>|(?<!\S)#.*/, () => ""],
  [/@'\r?\n[^]*?\n'@|@"\r?\n[^]*?\n"@/, () => "$text"],
  [/'[^']*'|\$\{\w+\}|&&|>&/, (text) => text],
  [/"(?:[^"`]|`[^])*"/, (text) => text.replaceAll("\\", "\\\\").replace(/`([^])/g, "\\$1")],
  [/`\r?\n|\r/, () => " "],
  [/`[^]|\\/, (text) => `\\${text.at(-1)}`],
  // Brackets may stand anywhere, as a substitution may. A block's commands get lines of their own.
  [/[$@]?\(/, () => "$( "],
  [/[{;]/, () => "\n"],
  [/\}/, () => "\n: "],
  [/[&,]/, () => " "],
  [BASH_KEYWORD, (text) => `''${text}`],
];

const TOKEN = new RegExp(REWRITES.map(([{ source }]) => `(${source})`).join("|"), "g");

export function powerShellAsBash(source: string): string {
  return source.replace(
    TOKEN,
    (text, ...groups: unknown[]) =>
      REWRITES[groups.findIndex((group) => group !== undefined)]?.[1](text) ?? text,
  );
}
