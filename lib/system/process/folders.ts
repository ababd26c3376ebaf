/** Which folder each process stands in. Deno may not read `/proc`, and macOS has none, so lsof is asked. */

import { StewardError } from "../errors.ts";
import { MissingProgramError, run } from "./run.ts";

/** A process, and the real path of its working folder. */
export interface StandingProcess {
  pid: number;
  command: string;
  folder: string;
}

/** Lists the processes that this user may look at. Throws, saying why, if the system cannot tell. */
export async function listProcessFolders(): Promise<StandingProcess[]> {
  const processes = await askLsof();
  // Output that was not understood must not read as "nobody is there".
  if (processes.some(({ pid }) => pid === Deno.pid)) return processes;
  throw new StewardError("lsof does not list even this process");
}

/** The folders that the programs whose names begin so are running in. */
export async function findProgramFolders(name: string): Promise<string[]> {
  return [...new Set((await askLsof("-a", "-c", name)).map(({ folder }) => folder))];
}

async function askLsof(...filter: string[]): Promise<StandingProcess[]> {
  if (Deno.build.os === "windows") throw new StewardError("Windows does not tell");
  const flags = ["-w", "-n", "-P", ...filter, "-d", "cwd", "-F", "pcn"];
  // It exits with 1 if any one process could not be looked at.
  const { stdout } = await run("lsof", flags, { cwd: "/", accept: [1] }).catch((error) => {
    throw error instanceof MissingProgramError ? new StewardError("lsof is not installed") : error;
  });
  return parseLsof(stdout);
}

/** Parses `lsof -F pcn`: a field to a line, named by its first letter. */
function parseLsof(output: string): StandingProcess[] {
  return output.split(/^p/m).flatMap((fields) => {
    const [command, folder] = [/^c(.*)/m, /^n(.*)/m].map((field) => field.exec(fields)?.[1]);
    if (folder === undefined) return [];
    return { pid: parseInt(fields), command: unescape(command ?? ""), folder: unescape(folder) };
  });
}

const ESCAPES: Partial<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/** Outside a UTF-8 locale, lsof writes each byte of `é` as `\xc3\xa9`. */
function unescape(text: string): string {
  return text.replace(
    /(?:\\x[0-9a-f]{2})+|\\(.)/g,
    (bytes, letter?: string) =>
      letter === undefined
        ? new TextDecoder().decode(Uint8Array.fromHex(bytes.replaceAll("\\x", "")))
        : ESCAPES[letter] ?? letter,
  );
}
