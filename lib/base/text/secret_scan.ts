/** Searching a file's content for secrets: secretlint's rules for vendors' tokens, and our own. */

import {
  blankEscapes,
  isPlaceholder,
  matchShapes,
  type SecretFinding,
  type SecretSpan,
  toFindings,
} from "./secrets.ts";

/**
 * Our own rules for these match more forms with fewer false positives. The last obeys comments
 * that turn the search off, which only the user may do here, with `--include`.
 */
const UNUSED_RULES = /-(basicauth|database-connection-string|privatekey|filter-comments)$/;

const KINDS: Record<string, string> = {
  aws: "an AWS access key",
  github: "a GitHub token",
  gitlab: "a GitLab token",
  slack: "a Slack token",
};

/** The part of secretlint's rule interface that these rules use. */
interface RuleContext {
  createTranslator(): () => string;
  report(finding: { range: [start: number, end: number] }): void;
}

/** The lines of a file that hold a likely secret. */
export async function scanForSecrets(content: string): Promise<SecretFinding[]> {
  const text = blankEscapes(content);
  return toFindings(content, [...await matchVendorTokens(text), ...matchShapes(text)]);
}

/** Calls the rules directly: secretlint's engine keeps timings of every file that it has seen. */
async function matchVendorTokens(content: string): Promise<SecretSpan[]> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const spans: SecretSpan[] = [];
  for (const { meta: { id }, create } of rules) {
    if (UNUSED_RULES.test(id)) continue;
    const vendor = id.replace(/.*-rule-/, "");
    const kind = KINDS[vendor] ?? `a token for ${vendor}`;
    const context: RuleContext = {
      createTranslator: () => () => "",
      report({ range: [start, end] }) {
        if (!isPlaceholder(content.slice(start, end))) spans.push({ start, end, kind });
      },
    };
    await create(context, {}).file({ content, filePath: "content.txt", ext: ".txt" });
  }
  return spans;
}
