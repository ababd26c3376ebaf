/**
 * Likely secrets, by a file's name and in text. Nothing here ever returns the secret itself.
 * Hooks load this, so it needs no package. For the content of a file, see `secret_scan.ts`.
 */

import { splitLines } from "./format.ts";

const SECRET_NAMES: readonly (readonly [RegExp, string])[] = [
  [/(^|\/)(\.env([._-][^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars)$/, "an environment file"],
  [/(^|\/)id_(rsa|dsa|ecdsa|ed25519)([_-][^/.]*)?$/, "a private key"],
  [/\.(key|ppk|p8|p12|pfx|jks|keystore|kdbx)$|(key|private)[^/]*\.pem$/, "a key file"],
  [/(^|\/)([._]netrc|\.pgpass|\.pypirc|\.git-credentials|\.htpasswd)$/, "a file of passwords"],
  [/(^|\/)\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt))?$/, "a file of credentials"],
  [/(^|\/)(service[_-]?account|client_secret)[^/]*\.json$/, "a file of credentials"],
  [/(^|\/)(\.kube\/config|kubeconfig|\.docker\/config\.json)$/, "a file of credentials"],
  [/\.tfstate$/, "Terraform state"],
];

const MEANT_TO_BE_SHARED = /[._-](example|sample|template|dist|defaults|pub|public)(\.[^/.]+)?$/;
/** Such as `public_key.pem`. If it holds a private one after all, its content gives it away. */
const PUBLIC_KEY =
  /(^|\/)(?![^/]*(priv|secret|pair))([^/]*[._ -])?pub(lic)?(keys?)?([._ \d-][^/]*)?\.(pem|key)$/;
/** Such as `.env.d.ts`. Its content is searched like that of any other source. */
const SOURCE_CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|md)$/;
/** Suffixes of backup copies. */
const BACKUP_ENDING = /(~|\.(bak|backup|old|orig|save|sw[op]|tmp)| copy| \(?\d\)?)+$/;
const EMACS_AUTOSAVE = /(?<=^|\/)#([^/]+)#$/;

/** What a file of this name usually holds, if that is a secret: `an environment file`. */
export function secretByName(path: string): string | undefined {
  const name = path.replaceAll("\\", "/").toLowerCase().replace(EMACS_AUTOSAVE, "$1")
    .replace(BACKUP_ENDING, "");
  if ([MEANT_TO_BE_SHARED, PUBLIC_KEY, SOURCE_CODE].some((one) => one.test(name))) return undefined;
  return SECRET_NAMES.find(([pattern]) => pattern.test(name))?.[1];
}

interface Shape {
  kind: string;
  /** With the flags `d` and `g`. Its last group, or else the whole match, is the secret. */
  pattern: RegExp;
  confirm?: (value: string) => boolean;
}

const PLACEHOLDER =
  /example|placeholder|redacted|changeme|your[_-]|dummy|(.)\1{7}|xxxx|\*\*\*|\.\.\.|…|^[<{%[]|^--[a-z]|^\$[A-Z_a-z]+$|[$#]\{|\$\(/i;
const USUAL_PASSWORD =
  /^((my|db)?_?pass(word|wd)?|pwd?|secret|token|postgres|root|admin|test|guest|user|bar|\$\w+)$/i;
const SAMPLE_PASSWORD = /^([a-z]{1,6}|\d{1,6}|([a-z_-]|%20)*(pass|secret)[a-z_-]*)$/;
const WORD_OF_CODE = /Key|Token|Secret|Pass(word|phrase)|Credential|String|Hash|Auth/;

/** Whether a value is a placeholder like `<your key>`. It may be huge, so only its start counts. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value.slice(0, 200));
}

/** Whether a value changes between digits, capitals and small letters more often than words do. */
function looksGenerated(value: string): boolean {
  if ((value.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0) >= 5) return true;
  return (value.match(/[a-z\d]{10,}/gi) ?? []).some((run) => {
    const words = run.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
    // A short identifier may consist of short words, but a long one rarely does.
    return run.length / words.length < (run.length < 24 ? 3 : 4);
  });
}

function looksLikeKey(value: string): boolean {
  return value.length >= 12 && !/:\/\/|^\.{0,2}\/\w+\/|[\\(]/.test(value) &&
    looksGenerated(value) &&
    !WORD_OF_CODE.test(value);
}

/** Whether it looks like a password that a person chose: words, a capital or symbol, a number. */
function looksLikePassword(value: string): boolean {
  if (/pass|secret|test|hash|key|string|base64|utf-?\d|sha-?\d|:\/\/|^\^/i.test(value)) {
    return false;
  }
  return looksGenerated(value) || [/\d/, /[a-z]{3}/, /[A-Z!@#]/].every((part) => part.test(value));
}

const { raw } = String;

// A name may continue after its keyword, unless the suffix shows that the value is no secret.
const NAME_ENDING = raw`(?:[_-](?!id|name|file|path|url|hash|sha|type|arn|ref)[a-z\d]{1,20}){0,3}`;
const PASSWORD_NAME = raw`(?:passw(?:or)?d|passphrase|(?<![a-z])(?:pass|pwd?))${NAME_ENDING}`;
const KEY_NAME = raw`(?:secret|(?<!page_?|next_?|key)token|credentials?|(?<![a-z])auth|` +
  raw`(?:api|app|auth|access|private|secret|account|signing|encryption|master|license)[_ .-]?key)` +
  NAME_ENDING;
/** `key` alone is everywhere in code, so it counts only in the name of an environment variable. */
const KEY_VARIABLE = raw`_(?<!(?:PUBLIC|PUBLISHABLE|CACHE|STORAGE|SITE|GPG)_)(?:KEY|SALT)`;

const QUOTE = raw`["'\x60]`;
const NAME_CLOSE = raw`[ "'\x60*\])]{0,4}[ \t]{0,40}`;
/** As in `: string`, `: &'static str`, Go's ` string`, C's `[]` and C#'s `{ get; }`. */
const TYPE = raw`(?::[ \w&'<>[\]|?.]{1,30}|string |\[\d*\] ?|\{ ?get;[ \w;]{0,30}\} ?)`;
const QUOTED = raw`[bru@]?${QUOTE}([^\s"'\x60]{8,500}) ?${QUOTE}`;
/** Neither a call, a member of an object nor a generic type. */
const BARE = raw`([\w+/=!@#%^*~$-]{8,500})(?![\w+/=!@#%^*~$([-]|\.\w|<\w)`;

/** The ways in which a value follows its name. */
const ASSIGNMENTS = [
  // name = "v", name: T = "v", env["name"] = "v", name || "v"
  raw`${NAME_CLOSE}(?:${TYPE}?=>?|:=?|<-|(?:\?\?|\|\|)=?|or)\s{0,20}${QUOTED}`,
  // set("name", "v"), setName("v"), #define NAME "v"
  raw`(?: ?${QUOTE}, ?|\(|[ \t]{1,40})${QUOTED}`,
  // NAME=v, name: v, --name v, set -x NAME v
  raw`(?:${NAME_CLOSE}[:=][ \t]{0,4}${QUOTE}?|(?<=(?:--|ENV |set -\w{1,3} )[\w-]{1,60}) )${BARE}`,
  // <name>v</name>, <item id="name">v</item>
  raw`"?>\s{0,20}(?:<!\[CDATA\[)?([^\s<>\]]{8,500})\s{0,20}(?:\]\]>)?</`,
  // A name and a value as two fields, as in Kubernetes, Terraform and property lists.
  raw`(?:</key>\s{0,40}<string>|[\s"',{]{1,40}(?:value|default)"? ?[:=] ?["']?)([^\s"'<]{8,500})`,
];

function assignedTo(name: string, flags: string, confirm: Shape["confirm"]): Shape {
  const pattern = new RegExp(`${name}(?:${ASSIGNMENTS.join("|")})`, `dg${flags}`);
  return { kind: "a password or key", pattern, confirm };
}

/** The kind of secret that spans several lines. */
export const PRIVATE_KEY = "a private key";

const URL_PASSWORD: Shape = {
  kind: "a password in a URL",
  pattern: /:\/\/[^\s/:@]{0,200}:([^\s/@"'\x60[\]<>{}\\]{3,500})@/dg,
  confirm: (value) => !USUAL_PASSWORD.test(value),
};

// Counts such as `{10,}` have an upper bound, or a run of megabytes would overflow the stack.
const SHAPES: readonly Shape[] = [
  {
    // A header alone only mentions a key. In a real one, data or an encryption header follows.
    kind: PRIVATE_KEY,
    pattern:
      /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s"'+,]{0,60}(?:Proc-Type|Version|[\w+/]{16})[^-]*(?:-(?!----)[^-]*){0,20}/dg,
  },
  // Vendors' tokens that secretlint's preset lacks, or knows only in some of their forms.
  { kind: "a GitHub token", pattern: /\bgh[pousr]_[A-Za-z0-9]{30,500}/dg },
  { kind: "an AWS access key", pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg },
  { kind: "an Anthropic key", pattern: /\bsk-ant-[\w-]{20,500}/dg },
  { kind: "an API key", pattern: /(?<![\w-])sk-[\w-]{32,500}/dg, confirm: looksGenerated },
  { kind: "a Stripe key", pattern: /\b(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,500}/dg },
  { kind: "a Google key", pattern: /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{24,500})/dg },
  { kind: "a registry token", pattern: /\bpypi-AgE[\w-]{40,500}/dg },
  {
    kind: "a signed token",
    pattern: /(?<![\w-])eyJ[\w-]{10,9000}\.eyJ[\w-]{10,9000}\.[\w-]{16,2000}/dg,
  },
  // Secrets of any shape, recognised by their context.
  // Documentation is full of URLs whose password is a short word.
  {
    ...URL_PASSWORD,
    confirm: (value) => !USUAL_PASSWORD.test(value) && !SAMPLE_PASSWORD.test(value),
  },
  { kind: "a token in a URL", pattern: /https?:\/\/([\w-]{20,500})@/dg, confirm: looksGenerated },
  {
    kind: "an authorization header",
    pattern: /\b(?:Bearer|Basic|Token) ([\w.+/=-]{20,5000})/dg,
    confirm: looksLikeKey,
  },
  { kind: "a registry password", pattern: /(?<![\w.])_(?:auth|password)="?([\w+/]{12,500}=*)/dg },
  assignedTo(PASSWORD_NAME, "i", looksLikePassword),
  assignedTo(KEY_NAME, "i", looksLikeKey),
  assignedTo(KEY_VARIABLE, "", looksLikeKey),
];

/**
 * Any vendor's token, with no list of vendors: a short prefix and a long generated rest. That is
 * right for a note or a line on screen. Source has too many ids of that form.
 */
const ANY_TOKEN: Shape = {
  kind: "an access token",
  pattern: new RegExp(
    raw`(?<![a-zA-Z\d])(?:[a-z]{2,10}_(?=[\w+-]{27})|` +
      // The few whose prefix does not end in `_`.
      raw`SG\.|hv[a-z]\.|dapi|glpat-|xox[a-z]-|xapp-|hooks\.slack\.com/services/\w+/\w+/)` +
      raw`(?:[\w+=-]|[./](?=[\w+/-]{8})){16,2000}`,
    "dg",
  ),
  confirm: (value) => /[A-Z].*[A-Z].*[A-Z]|[a-z\d]{24}/.test(value) && looksGenerated(value),
};

/** The place of a likely secret in a text. */
export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
}

/** Where a text has a likely secret. */
export interface SecretFinding {
  /** Counted from 1. */
  line: number;
  /** Such as `a GitHub token`. */
  kind: string;
}

/** Replaces a quoted string's escapes with spaces, as in a notebook. Offsets stay the same. */
export function blankEscapes(text: string): string {
  return text.replace(
    /\\{1,8}(?:[nrt]|(?=")|u001b\[[\d;]{0,20}m)/g,
    (escape) => " ".repeat(escape.length),
  );
}

/** What Steward's own rules find in a text whose escapes are blanked. */
export function matchShapes(text: string, shapes: readonly Shape[] = SHAPES): SecretSpan[] {
  return shapes.flatMap(({ kind, pattern, confirm }) =>
    text.matchAll(pattern).flatMap(({ indices }) => {
      const [start, end] = indices?.findLast(Boolean) ?? [0, 0];
      const value = text.slice(start, end);
      const isStandIn = kind !== PRIVATE_KEY && isPlaceholder(value);
      return isStandIn || confirm?.(value) === false ? [] : [{ start, end, kind }];
    }).toArray()
  );
}

/** One finding for each line on which a span starts. */
export function toFindings(text: string, spans: readonly SecretSpan[]): SecretFinding[] {
  const findings: SecretFinding[] = [];
  let line = 1;
  let counted = 0;
  for (const { start, kind } of spans.toSorted((a, b) => a.start - b.start)) {
    line += splitLines(text.slice(counted, start)).length - 1;
    counted = start;
    if (findings.at(-1)?.line !== line) findings.push({ line, kind });
  }
  return findings;
}

function matchProse(text: string): SecretSpan[] {
  return matchShapes(blankEscapes(text), [...SHAPES, URL_PASSWORD, ANY_TOKEN]);
}

/** The lines of a note or a message that hold a likely secret. Placeholders do not count. */
export function findSecrets(text: string): SecretFinding[] {
  return toFindings(text, matchProse(text));
}

/** The text with `[redacted]` in place of each likely secret. */
export function redactSecrets(text: string): string {
  let redacted = "";
  let copied = 0;
  for (const { start, end } of matchProse(text).sort((a, b) => a.start - b.start)) {
    if (start >= copied) redacted += `${text.slice(copied, start)}[redacted]`;
    copied = Math.max(copied, end);
  }
  return redacted + text.slice(copied);
}
