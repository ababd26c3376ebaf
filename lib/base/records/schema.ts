import * as v from "valibot";
import { StewardError } from "../errors.ts";

export { v };

/**
 * Parses JSON text against a schema.
 *
 * The error names `what` and the field at fault, and never quotes the text, which may be private.
 */
export function parseJsonAs<T>(schema: v.GenericSchema<unknown, T>, text: string, what: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new StewardError(`Cannot read ${what}: it is not valid JSON`);
  }
  return parseAs(schema, value, what);
}

/** {@linkcode parseJsonAs} for a value that has been parsed already. */
export function parseAs<T>(schema: v.GenericSchema<unknown, T>, value: unknown, what: string): T {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const field = v.getDotPath(issue) ?? "the top level";
  throw new StewardError(`Cannot read ${what}: ${field} is not ${issue.expected ?? "valid"}`);
}
