/** Likely secrets, by a file's name and by content. Nothing here ever returns the secret itself. */

import { splitLines } from "./format.ts";

const SECRET_NAMES: readonly (readonly [RegExp, string])[] = [
  [/(^|\/)(\.env([._-][^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars)$/, "an environment file"],
  [/(^|\/)id_(rsa|dsa|ecdsa|ed25519)([_-][^/.]*)?$/, "a private key"],
  [/\.(key|ppk|p8|p12|pfx|jks|keystore|kdbx)$|(key|private)[^/]*\.pem$/, "a key file"],
  [/(^|\/)([._]netrc|\.pgpass|\.pypirc|\.git-credentials|\.htpasswd)$/, "a file of passwords"],
  [/(^|\/)\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt))?$/, "a file of credentials"],
  [/(^|\/)(service[_-]?account|client_secret)[^/]*\.json$/, "a file of credentials"],
  [/(^|\/)(\.kube\/config|kubeconfig|\.docker\/config\.json)$/, "a file of credentials"],
  [/\.tfstate(\.backup)?$/, "Terraform state"],
];

const MEANT_TO_BE_SHARED = /[._-](example|sample|template|dist|defaults|pub|public)(\.[^/.]+)?$/;

/** What a file of this name usually holds, if that is a secret: `an environment file`. */
export function secretByName(path: string): string | undefined {
  const name = path.replaceAll("\\", "/").toLowerCase();
  if (MEANT_TO_BE_SHARED.test(name)) return undefined;
  return SECRET_NAMES.find(([pattern]) => pattern.test(name))?.[1];
}

interface Shape {
  kind: string;
  /** Global. Its last group, or else the whole match, is the secret. */
  pattern: RegExp;
  confirm?: (value: string) => boolean;
}

const PLACEHOLDER =
  /example|placeholder|redacted|changeme|your[_-]|dummy|(.)\1{7}|xxxx|\*\*\*|\.\.\.|…|^[$<{%[]/i;
const USUAL_PASSWORD = /^(pass(word|wd)?|pwd?|secret|token|postgres|root|admin|test|guest|user)$/i;

/** Whether a value mixes letters and digits as generated keys do, and words and code do not. */
function looksGenerated(value: string): boolean {
  return (value.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 2;
}

// A name may go on after its telling word, unless the rest says that the value is no secret.
const NAME_ENDING = String
  .raw`(?:[_-](?!id|name|file|path|url|hash|sha|type|arn|ref)[a-z\d]{1,20}){0,3}`;
const SECRET_WORD =
  String.raw`(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?<![a-z])(?:pass|pwd?|auth)|` +
  String
    .raw`(?:api|access|private|secret|account|signing|encryption|master|license)[_ -]?key)${NAME_ENDING}`;
/** `key` alone is everywhere in code, so it counts only in the name of an environment variable. */
const KEY_VARIABLE = String.raw`(?<!PUBLIC|PUBLISHABLE|CACHE|STORAGE|SITE|GPG)_(?:KEY|SALT)`;

/** Matches a literal value that is given to a name: not a call, nor a member of an object. */
function assignedTo(name: string, flags: string): RegExp {
  const value = String.raw`([\w+/=!@#%^&*~-]{12,500})(?![\w(]|\.\w)`;
  return new RegExp(
    String.raw`${name}["'\x60*]{0,3}[ \t]{0,20}(?::=?|=>?)[ \t]{0,4}["'\x60]?${value}`,
    flags,
  );
}

const SHAPES: readonly Shape[] = [
  { kind: "a GitHub token", pattern: /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})/g },
  { kind: "a GitLab token", pattern: /\bglpat-[\w-]{20,}/g },
  { kind: "an AWS access key", pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g },
  { kind: "an Anthropic key", pattern: /\bsk-ant-[\w-]{20,}/g },
  { kind: "an API key", pattern: /(?<![\w-])sk-(?!ant-)[\w-]{32,}/g, confirm: looksGenerated },
  { kind: "a Stripe key", pattern: /\b(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,}/g },
  { kind: "a Slack token", pattern: /\bxox[abeprs]-\d[\w-]{10,}/g },
  { kind: "a Slack webhook", pattern: /hooks\.slack\.com\/services\/(T\w+\/B\w+\/\w{16,})/g },
  { kind: "a Google key", pattern: /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{24,})/g },
  { kind: "a registry token", pattern: /\b(?:(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,})/g },
  { kind: "a SendGrid key", pattern: /\bSG\.[\w-]{22}\.[\w-]{43}/g },
  { kind: "a signed token", pattern: /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}/g },
  {
    kind: "a password in a URL",
    pattern: /:\/\/[^\s/:@]{0,200}:([^\s/@]{3,500})@/g,
    confirm: (value) => !USUAL_PASSWORD.test(value),
  },
  { kind: "a token in a URL", pattern: /https?:\/\/([\w-]{20,500})@/g, confirm: looksGenerated },
  {
    kind: "an authorization header",
    pattern: /\b(?:Bearer|Basic) ([\w.+/=-]{20,})/g,
    confirm: looksGenerated,
  },
  { kind: "a registry password", pattern: /\b_(?:auth|password) ?= ?"?([\w+/]{12,}=*)/g },
  { kind: "a password or key", pattern: assignedTo(SECRET_WORD, "gi"), confirm: looksGenerated },
  {
    // Within quotes, a dot or a bracket is part of the value and not of the code around it.
    kind: "a password or key",
    pattern: /passw(?:or)?d["']?[ \t]{0,20}[:=][ \t]{0,4}["']([^\s"']{12,500})["']/gi,
    confirm: looksGenerated,
  },
  { kind: "a password or key", pattern: assignedTo(KEY_VARIABLE, "g"), confirm: looksGenerated },
];

// The header alone is only talk about a key. A key has its data next, or an encryption header.
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){0,40}(?:Proc-Type|Version|[\w+/]{16})(?:[^-]|-(?!----))*/g;

function isSecret({ confirm }: Shape, value: string): boolean {
  return !PLACEHOLDER.test(value) && (confirm?.(value) ?? true);
}

/** Where a text has a likely secret. */
export interface SecretFinding {
  /** Counted from 1. */
  line: number;
  /** Such as `a GitHub token`. */
  kind: string;
}

/** The lines of a text that hold a likely secret. Placeholders and variables are none. */
export function findSecrets(text: string): SecretFinding[] {
  const found = [...text.matchAll(PRIVATE_KEY)]
    .map(({ index }) => ({ index, kind: "a private key" }));
  for (const shape of SHAPES) {
    for (const match of text.matchAll(shape.pattern)) {
      if (isSecret(shape, match.at(-1) ?? "")) found.push({ index: match.index, kind: shape.kind });
    }
  }
  const findings: SecretFinding[] = [];
  let line = 1;
  let counted = 0;
  for (const { index, kind } of found.sort((a, b) => a.index - b.index)) {
    line += splitLines(text.slice(counted, index)).length - 1;
    counted = index;
    if (findings.at(-1)?.line !== line) findings.push({ line, kind });
  }
  return findings;
}

/** The text with `[redacted]` in place of each likely secret. */
export function redactSecrets(text: string): string {
  return SHAPES.reduce(
    (rest, shape) =>
      rest.replace(shape.pattern, (whole: string, group: unknown) => {
        const value = typeof group === "string" ? group : whole;
        return isSecret(shape, value) ? whole.replaceAll(value, "[redacted]") : whole;
      }),
    text.replace(PRIVATE_KEY, "[redacted]"),
  );
}
