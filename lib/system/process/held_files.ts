/** Asking the system what other processes have open, without touching it. Deno may not read `/proc`. */

import { splitLines } from "../../text/format.ts";
import { SECOND } from "../clock.ts";
import { StewardError } from "../errors.ts";
import { exists } from "../files.ts";
import { basename } from "../quick_path.ts";
import { MissingProgramError, run } from "./run.ts";
import { parseTasklist } from "./table.ts";

const timeout = 15 * SECOND;

/**
 * Those of some lock files that a process holds. Their names must be plain and unique, since both
 * programs spell folders in their own ways. Needs `lsof` or else `lslocks`, and so not Windows.
 */
export async function findHeldFiles(paths: readonly string[]): Promise<string[]> {
  const lines = await askLsof(paths).catch(async (error: unknown) => {
    // Many a Linux lacks lsof, and nearly every one has this.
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

/** The folders that the programs whose names begin so are running in. Needs `lsof`. */
export async function findProgramFolders(name: string): Promise<string[]> {
  const flags = ["-w", "-Fn", "-a", "-c", name, "-d", "cwd"];
  const { stdout } = await run("lsof", flags, { accept: [1], timeout });
  // In some locales it writes each byte outside ASCII as an escape.
  const unescaped = stdout.replace(
    /(\\x[\da-f]{2})+/g,
    (escapes) => new TextDecoder().decode(Uint8Array.fromHex(escapes.replaceAll("\\x", ""))),
  );
  return [...new Set(unescaped.match(/(?<=^n)\/.*/gm))];
}

/** Whether a program whose name begins so is running. Windows only. */
export async function isProgramRunning(name: string): Promise<boolean> {
  const flags = ["/fo", "csv", "/nh", "/fi", `IMAGENAME eq ${name}*`];
  return parseTasklist((await run("tasklist", flags, { timeout })).stdout).length > 0;
}
