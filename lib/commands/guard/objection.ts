/** What the guard is given, and what it says when it stops a call. */

import type { Client } from "../../interfaces/client.ts";
import type { Risk } from "../../safety/risk.ts";
import type { Places } from "../../base/places.ts";
import { harmless, redactUrls } from "../../base/text/escape.ts";
import { listSome } from "../../base/text/format.ts";

/** Where, when and by whom a call is made. These are also options of a sweep. */
export interface Occasion {
  places: Places;
  asker: Client;
  now: number;
  /** This system, unless given. */
  os?: string;
}

/** A call that may not simply go ahead. With `ask`, the user may still let it. */
export interface Objection {
  decision: "deny" | "ask";
  reason: string;
}

const MAX_LINES = 24;
const MAX_LINE_LENGTH = 600;

/** An objection whose lines may hold anybody's text, and stay one line each. */
export function object(decision: Objection["decision"], lines: readonly string[]): Objection {
  const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
  const reason = [...lines.slice(0, MAX_LINES), ...more]
    .map((line) => harmless(redactUrls(line))).join("\n");
  return { decision, reason };
}

/** A risk on one line, with its fix whole. */
export function describeRisk({ label, detail, items, fix }: Risk): string {
  const found = `${label}: ${detail}${items.length > 0 ? `: ${listSome(items)}` : ""}`;
  return `- ${found.slice(0, MAX_LINE_LENGTH).toWellFormed()}. Fix: ${fix}`;
}
