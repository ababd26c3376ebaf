/** What a check of `steward doctor` gives. */

/** `limited`: Steward works, with less. `fault`: something will fail until it is mended. */
export type CheckStatus = "ok" | "limited" | "fault";

export interface CheckOutcome {
  status: CheckStatus;
  found: string;
  fix: string | null;
}

export function ok(found: string): CheckOutcome {
  return { status: "ok", found, fix: null };
}

export function limited(found: string, fix: string): CheckOutcome {
  return { status: "limited", found, fix };
}

export function fault(found: string, fix: string): CheckOutcome {
  return { status: "fault", found, fix };
}
