/** The comment that an issue gets. Pure. */

import { codeSpan, harmless } from "../../../base/text/escape.ts";
import { excerpt, plural } from "../../../base/text/format.ts";
import { redactSecrets } from "../../../base/text/secrets.ts";
import { chosenName } from "../../../model/worktree/agent_name.ts";

// With these, a comment stays under 150 words whatever it quotes.
const TITLES = 5;
const TITLE_WORDS = 12;
const NEXT_WORDS = 40;

/** What a comment tells. */
export interface IssueProgress {
  agent: string;
  branch: string | undefined;
  /** Newest first. */
  titles: readonly string[];
  pushed: boolean;
  pullRequest: { number: number; state: string } | undefined;
  next: string | undefined;
}

export function renderComment(progress: IssueProgress): string {
  const { agent, branch, titles, pushed, pullRequest, next } = progress;
  const quote = (text: string): string => codeSpan(firstWords(text, TITLE_WORDS));
  const commits = titles.slice(0, TITLES).map((title) => `- ${quote(title)}`);
  if (titles.length > TITLES) {
    commits.push(`- and ${plural(titles.length - TITLES, "earlier one")}`);
  }
  const word = (text: string): string => codeSpan(text.replace(/\s/g, "-"));
  return [
    `${chosenName(agent) ? `${word(agent)} ended a session` : "A session ended"}${
      branch ? ` on ${word(branch)}` : ""
    }.`,
    commits.length > 0 && [pushed ? "Commits:" : "Commits, not all pushed:", ...commits].join("\n"),
    `Pull request: ${pullRequest ? `#${pullRequest.number} (${pullRequest.state})` : "none"}.`,
    next && `Next: ${asProse(firstWords(next, NEXT_WORDS))}`,
  ].filter(Boolean).join("\n\n");
}

function firstWords(text: string, count: number): string {
  const words = redactSecrets(text).trim().split(/\s+/);
  return excerpt(words.slice(0, count).join(" ") + (words.length > count ? "…" : ""), count * 12);
}

/** Sets as code each word that could be markup, a link or a mention. */
function asProse(text: string): string {
  return harmless(text.replaceAll("`", "")).split(" ").map((word) =>
    /^[("']?[\p{L}\p{M}\p{N}'’-]*[)"'.,;:!?…]*$/u.test(word) ? word : codeSpan(word)
  ).join(" ");
}
