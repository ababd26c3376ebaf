/** Failures that are not the session's own: the provider's, a server's or a tool's. Pure. */

import type { ApiFailure, ModelRequest, RecentTurns } from "./recent_turns.ts";

const UNREACHABLE = new RegExp(
  [
    String.raw`\bE(?:CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)\b`,
    "could not resolve host|failure in name resolution|network is unreachable|socket hang up",
    "connection (?:refused|reset|closed|timed out)|request timed out|fetch failed",
    String.raw`(?:http|status|status code|error)\W{1,3}(?:429|5\d\d)\b`,
    "bad gateway|service unavailable|gateway time-?out|too many requests|rate.limit(?:ed| exceeded)",
    "MCP (?:error -3200[01]|server .{0,80}(?:not connected|disconnected|unavailable))",
  ].join("|"),
  "i",
);

/** A request refused as too long is the session's fault, not an outage. */
const TOO_LONG = /prompt is too long|context (?:limit|window|length)/i;

/** The status of a malformed request, or its type where an agent logs only the answer's text. */
const INVALID = { status: 400, text: /invalid_request_error/ };
/** Providers give that status for these too, and a new session would fare no better. */
const OF_THE_ACCOUNT =
  /credit|billing|quota|usage limit|organi[sz]ation|api key|(invalid|unknown) model/i;

/** This many successful steps in a row end an outage. */
const STEPS_TO_RECOVER = 3;
/** Failures dominate if they are at least half of the events in this many steps. */
const LAST_STEPS = 10;

export interface Outages {
  failedRequests: number;
  retries: number;
  failedCalls: number;
  /** The latest failure, in its own words. */
  last?: string;
  /** Whether outside failures are what blocks the session now. */
  dominate: boolean;
  /** The last request was refused for its size. */
  tooLong: boolean;
  /** Each try is refused alike, so the fault is in the history that every request carries. */
  rejected: boolean;
}

/** Whether a call failed for a cause outside the session. */
export function failedOutside({ result }: ModelRequest["calls"][number]): boolean {
  return result?.isError === true && UNREACHABLE.test(result.text);
}

/** Those of the failures that are one refusal of a malformed request, given more than once. */
function findRejections(failures: readonly ApiFailure[]): ApiFailure[] {
  const invalid = failures.filter(({ final, status, text }) =>
    final && (status ? status === INVALID.status : INVALID.text.test(text)) &&
    !OF_THE_ACCOUNT.test(text)
  );
  // Each answer has its own request's id, and may count messages.
  const alike = Map.groupBy(invalid, ({ text }) => text.replace(/req_\w+|\w*\d\w*/g, ""));
  return [...alike.values()].filter(({ length }) => length > 1).flat();
}

export function findOutages({ steps, apiFailures }: RecentTurns): Outages {
  const isTooLong = ({ text }: ApiFailure): boolean => TOO_LONG.test(text);
  const rejections = findRejections(apiFailures.filter(({ step }) => step === steps.length));
  const ofProvider = apiFailures.filter((one) => !isTooLong(one) && !rejections.includes(one));
  const ofTools = steps.flatMap(({ calls }, index) =>
    calls.filter(failedOutside).map(({ result }) => ({ step: index + 1, text: result?.text ?? "" }))
  );
  const finals = ofProvider.filter(({ final }) => final);
  const latest = [...ofTools, ...ofProvider].sort((a, b) => a.step - b.step).at(-1);
  const isRecent = ({ step }: { step: number }): boolean => step > steps.length - LAST_STEPS;

  // A series of retries that finally succeeded counts as one failure.
  const retried = new Set(ofProvider.filter(isRecent).map(({ step }) => step)).size;
  const failed = Math.max(retried, finals.filter(isRecent).length) +
    ofTools.filter(isRecent).length;
  const wentWell =
    steps.slice(-LAST_STEPS).filter(({ calls }) => calls.length > 0 && !calls.some(failedOutside))
      .length;
  const unrecovered = latest !== undefined && steps.length - latest.step < STEPS_TO_RECOVER;
  const stopped = ofProvider.filter(({ step }) => step === steps.length);
  const isStopped = stopped.some(({ final }) => final) || stopped.length >= 3;
  return {
    failedRequests: finals.length,
    retries: ofProvider.length - finals.length,
    failedCalls: ofTools.length,
    last: latest?.text,
    dominate: isStopped || (unrecovered && failed >= 3 && failed >= wentWell),
    tooLong: apiFailures.some((failure) => failure.step === steps.length && isTooLong(failure)),
    rejected: rejections.length > 0,
  };
}
