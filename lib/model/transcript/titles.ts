/** The titles that a first prompt can give a session. Pure. */

const CARRIED = /^Go on with "(.+)", the work of an earlier session in this folder\./;
const PLAN = /^\s*Implement the following plan:\s+#+[ \t]+(.*\S)/;

/** The first sentence of a prompt that hands work on. The title must be one line. */
export function carryTitle(title: string | undefined): string {
  return `Go on with ${title ? `"${title}", ` : ""}the work of an earlier session in this folder.`;
}

/** The title of the work that a prompt hands on, if it does. */
export function carriedTitle(prompt: string): string | undefined {
  return CARRIED.exec(prompt)?.[1];
}

/** The heading of the plan, in the prompt with which a client starts afresh on an approved one. */
export function planTitle(prompt: string): string | undefined {
  return PLAN.exec(prompt)?.[1];
}
