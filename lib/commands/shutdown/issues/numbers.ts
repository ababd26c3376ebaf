/** Finding the issues that some work is about. Pure. */

const YEAR = "(19|20)\\d\\d";
const MONTH = "(0[1-9]|1[0-2])";
const DAY = "(0[1-9]|[12]\\d|3[01])";
const DATE = new RegExp(
  `^(${YEAR}[-_./](${MONTH}|\\d[-_./]\\d\\d?|q[1-4])|(${YEAR}|2\\d)${MONTH}${DAY}|${YEAR}${MONTH}|` +
    `\\d\\d?[-_./]\\d\\d?[-_./](${YEAR}|\\d\\d))(?![a-z\\d])`,
  "i",
);

/** The issue that a branch such as `12-fix-login` is named after. A date or a version is none. */
export function issueInBranch(branch: string): number | undefined {
  const digits = /^([1-9]\d{0,6})(?:[-_/]|$)/.exec(branch)?.[1];
  return digits && !DATE.test(branch) ? Number(digits) : undefined;
}

const REFERENCE = new RegExp(
  "(?<![\\w&/.#-])(?<closes>(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \\t]+)?" +
    "(?:https?://(?<url>[\\w.-]+/[\\w.-]+/[\\w.-]+)/issues/|(?<name>[\\w.-]+/[\\w.-]+)?#|gh-)" +
    "(?<number>[1-9]\\d{0,8})(?!\\w)",
  "gi",
);

/** A mention of an issue. */
export interface Reference {
  number: number;
  /** Whether the word before it is one by which GitHub closes an issue. */
  closes: boolean;
}

/** The text's references to `repository`, which is `host/owner/name` in lower case. */
export function findReferences(text: string, repository: string): Reference[] {
  const [host] = repository.split("/");
  // A template's example or a pasted log refers to nothing.
  const prose = text.replace(/<!--[^]*?(-->|$)|```[^]*?(```|$)|`[^`\n]*`/g, "\n");
  return [...prose.matchAll(REFERENCE)].flatMap(
    ({ groups: { closes, url, name, number } = {} }) => {
      const named = url ?? (name ? `${host}/${name}` : repository);
      if (named.toLowerCase() !== repository) return [];
      return { number: Number(number), closes: closes !== undefined };
    },
  );
}
