import { StewardError } from "../../base/errors.ts";
import { run } from "../../base/process/run.ts";
import { splitLines } from "../../base/text/format.ts";

/** Runs `AGENT plugin ...`, and gives what it printed. */
export async function runPluginCommand(agent: string, ...args: string[]): Promise<string> {
  const label = [agent, "plugin", ...args].join(" ");
  const { code, stdout, stderr } = await run(agent, ["plugin", ...args], { accept: "any", label });
  if (code === 0) return stdout;
  // Warnings come first, and the cause last.
  const lines = splitLines(stderr.trim() || stdout.trim()).filter((line) => !/^warn/i.test(line));
  throw new StewardError(
    `${label} failed: ${lines.join(" ").slice(0, 400) || `exit code ${code}`}`,
  );
}
