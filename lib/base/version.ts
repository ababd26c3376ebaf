/** Copied from `deno.json` by `deno task generate`: a packed Steward has no such file. */
export const VERSION = "0.1.0";
