/** Telling that a command failed because a sandbox keeps it from writing, and what to do then. */

import { messageOf, StewardError, UsageError } from "../errors.ts";
import { exists } from "../files/read.ts";
import { temporaryBeside } from "../files/write.ts";
import { join } from "../files/quick_path.ts";

/** What the sandboxes of Linux and macOS answer, in Deno's words and in git's. */
const REFUSED = /Read-only file system|Operation not permitted/;

export const LEAVE_SANDBOX =
  "Run the same command outside the sandbox. An agent must ask the user to approve that, " +
  "or leave it to them to run in their own terminal.";

const written: string[] = [];
const warnings: string[] = [];

/** Notes paths that this command is to write. */
export function noteWrittenPaths(paths: readonly string[]): void {
  written.push(...paths);
}

/** A failure that was only warned of may still be why the command fails. */
export function noteWarning(text: string): void {
  warnings.push(text);
}

/**
 * The error to show for a command that has failed, if it is kept from writing. Its paths are tried
 * only now, so that no command is refused which would have worked.
 */
export function explainSandbox(cause?: unknown): StewardError | undefined {
  if (cause instanceof UsageError) return undefined;
  const folder = written.find(isReadOnly);
  if (!folder && ![messageOf(cause), ...warnings].some((text) => REFUSED.test(text))) {
    return undefined;
  }
  const state = folder ? `"${folder}" cannot be written` : "it cannot write";
  const detail = cause === undefined ? "" : `\n${messageOf(cause)}`;
  return new StewardError(
    `Cannot finish the command: ${state} from here, as happens in an agent's sandbox${detail}`,
    { fix: `${LEAVE_SANDBOX} If there is no sandbox, check the permissions.`, cause },
  );
}

/** No system call answers this for every sandbox, so it makes a folder and removes it again. */
function isReadOnly(folder: string): boolean {
  const path = exists(folder) ? temporaryBeside(join(folder, "probe")) : folder;
  try {
    Deno.mkdirSync(path, { mode: 0o700 });
    Deno.removeSync(path);
    return false;
  } catch (error) {
    return error instanceof Deno.errors.PermissionDenied || REFUSED.test(messageOf(error));
  }
}
