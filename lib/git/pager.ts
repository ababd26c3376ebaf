/** Showing text in the user's pager. Git knows which that is and starts it, so no other grant is needed. */

import { feed, start } from "../base/process/run.ts";

/** Returns when the user has left the pager. Standard output must be a terminal. */
export async function page(text: string): Promise<void> {
  // Ctrl-C is the pager's to handle.
  const ignore = (): void => {};
  Deno.addSignalListener("SIGINT", ignore);
  // In this mode, `git column` copies its input.
  const child = start("git", { args: ["--paginate", "column", "--mode=never"], stdin: "piped" });
  feed(child, `${text}\n`);
  await child.status;
  Deno.removeSignalListener("SIGINT", ignore);
}
