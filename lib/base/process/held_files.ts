/** Asking the system which lock files are held, without touching them. Deno may not read `/proc`. */

import { splitLines } from "../text/format.ts";
import { SECOND } from "../clock.ts";
import { StewardError } from "../errors.ts";
import { exists } from "../files/read.ts";
import { basename } from "../files/quick_path.ts";
import { MissingProgramError, run } from "./run.ts";

const timeout = 15 * SECOND;

/**
 * Which of these lock files a process holds. Their names must be plain and unique, since both
 * programs print folders in their own ways. Needs `lsof` or else `lslocks`, and so not Windows.
 */
export async function findHeldFiles(paths: readonly string[]): Promise<string[]> {
  const lines = await askLsof(paths).catch(async (error: unknown) => {
    // Many Linux systems lack lsof, but nearly all have lslocks.
    const listed = await run("lslocks", ["-nru", "-o", "PATH"], { timeout }).catch(() => {
      throw error instanceof MissingProgramError
        ? new StewardError("lsof is not installed")
        : error;
    });
    return splitLines(listed.stdout);
  });
  const held = new Set(lines.map((line) => basename(line)));
  return paths.filter((path) => held.has(basename(path)));
}

async function askLsof(paths: readonly string[]): Promise<string[]> {
  // It exits with 1 both on a failure and when any of the files is not open.
  const { stdout, stderr } = await run("lsof", ["-Fn", "--", ...paths], { accept: [1], timeout });
  // It also warns of every mount that it cannot look into, on indented lines after the first.
  const [failure] = splitLines(stderr).filter((line) =>
    /^\S/.test(line) && !line.includes("WARNING") &&
    !paths.some((path) => line.includes(basename(path)) && !exists(path))
  );
  if (failure) throw new StewardError(`lsof failed: ${failure}`);
  return splitLines(stdout);
}
