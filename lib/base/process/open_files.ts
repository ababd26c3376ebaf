/** What each process has open. Deno may not read `/proc`, and macOS has none, so lsof is asked. */

import { SECOND } from "../clock.ts";
import { StewardError } from "../errors.ts";
import { MissingProgramError, run } from "./run.ts";

/** Something that a process has open, has mapped, is executing or has as its working folder. */
export interface OpenFile {
  /** `cwd` for the working folder, `txt` or `mem` for a program or a mapping, or else a number. */
  descriptor: string;
  /** Its real path, if it is a file or a folder. */
  path?: string;
  /** If it is a pipe, a name that both ends share. */
  pipe?: string;
  /** If it is a network socket, the port at its end. */
  port?: number;
}

export interface ProcessFiles {
  pid: number;
  parent: number;
  command: string;
  files: OpenFile[];
}

const TIMEOUT = 60 * SECOND;
const CHECK_LSOF = "Check that lsof lists your processes, and try again.";

/** Lists the processes that this user may look at. Throws, saying why, if the system cannot tell. */
export async function listOpenFiles(): Promise<ProcessFiles[]> {
  // With no selection at all, Linux's lsof repeats every file for each thread.
  const processes = await askLsof("-d", "^rtd");
  // Output that was not understood must not read as "nobody is there".
  const own = processes.find(({ pid }) => pid === Deno.pid);
  if (own?.files.some(({ path }) => path !== undefined)) return processes;
  throw new StewardError("lsof does not list even this process", { fix: CHECK_LSOF });
}

/** The working folders of the programs whose names have this prefix. */
export async function findProgramFolders(name: string): Promise<string[]> {
  const processes = await askLsof("-a", "-c", name, "-d", "cwd");
  return [...new Set(processes.flatMap(({ files }) => files.flatMap(({ path }) => path ?? [])))];
}

/** A process that listens on TCP ports. */
export interface Listener {
  pid: number;
  command: string;
  cwd: string;
  ports: number[];
}

/** Lists the listening processes that this user may look at. */
export async function listListeners(): Promise<Listener[]> {
  const listening = await askLsof("-iTCP", "-sTCP:LISTEN");
  if (listening.length === 0) return [];
  const folders = await askLsof("-a", "-p", listening.map(({ pid }) => pid).join(), "-d", "cwd");
  return listening.flatMap(({ pid, command, files }) => {
    // Linux marks a folder that was removed from under the process.
    const cwd = folders.find((one) => one.pid === pid)?.files[0]?.path?.replace(
      / \(deleted\)$/,
      "",
    );
    const ports = [...new Set(files.flatMap(({ port }) => port ?? []))].sort((a, b) => a - b);
    return cwd ? { pid, command, cwd, ports } : [];
  });
}

async function askLsof(...selection: string[]): Promise<ProcessFiles[]> {
  if (Deno.build.os === "windows") throw new StewardError("Windows does not tell");
  const flags = ["-w", "-n", "-P", ...selection, "-F", "pRcftdin"];
  // It exits with 1 both on a failure and when any one process could not be looked at.
  const { code, stdout, stderr } = await run("lsof", flags, {
    cwd: "/",
    accept: [1],
    timeout: TIMEOUT,
  }).catch((error) => {
    if (!(error instanceof MissingProgramError)) throw error;
    throw new StewardError("lsof is not installed", { fix: error.fix });
  });
  // A warning is about a mount that it cannot look into, and goes on in indented lines.
  const failure = stderr.split("\n").find((line) => /^\S/.test(line) && !line.includes("WARNING"));
  if (code !== 0 && failure) throw new StewardError(`lsof failed: ${failure}`, { fix: CHECK_LSOF });
  return parseLsof(stdout);
}

/** Parses `lsof -F`: a field to a line, named by its first letter. `p` and `f` begin a record. */
export function parseLsof(output: string): ProcessFiles[] {
  if (output === "") return [];
  if (!output.startsWith("p") || !output.endsWith("\n")) throw notUnderstood();
  return output.split(/\n(?=p)/).map((record) => {
    const [{ p, R, c = "" } = {}, ...files] = record.split(/\n(?=f)/).map(parseFields);
    if (!/^\d+$/.test(p ?? "")) throw notUnderstood();
    return {
      pid: Number(p),
      parent: Number(R),
      command: unescape(c),
      files: files.map(toOpenFile),
    };
  });
}

function notUnderstood(): StewardError {
  return new StewardError("lsof's answer is cut short or not understood", {
    fix: "Install the full lsof, if yours is BusyBox's, and try again.",
  });
}

type Fields = Partial<Record<string, string>>;

function parseFields(lines: string): Fields {
  return Object.fromEntries(lines.split("\n").map((line) => [line.charAt(0), line.slice(1)]));
}

function toOpenFile(
  { f: descriptor = "", t: type, d: device, i: inode, n = "" }: Fields,
): OpenFile {
  // On Linux both ends have one inode. On macOS each end names the other's address.
  if (type === "FIFO") return { descriptor, pipe: inode };
  if (type === "PIPE") return { descriptor, pipe: [device, n.replace("->", "")].sort().join() };
  if (type?.startsWith("IPv")) return { descriptor, port: Number(/\d+$/.exec(n)?.[0]) };
  // A socket holds no data, and git's file system monitor keeps one in each git folder.
  return type !== "unix" && n.startsWith("/") ? { descriptor, path: unescape(n) } : { descriptor };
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
