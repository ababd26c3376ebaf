import { paint, type Screen, type Style } from "../ui/screen.ts";
import { wrap } from "../ui/table.ts";
import type { CheckStatus, DoctorCheck } from "./checks.ts";

const STYLES: Record<CheckStatus, Style> = { ok: "green", limited: "yellow", fault: "red" };
const STATUS_WIDTH = 9;
const INDENT = " ".repeat(STATUS_WIDTH + 13);

/** A line for each check, with the fix below it. */
export function renderChecks(checks: readonly DoctorCheck[], screen: Screen): string {
  return checks.flatMap(({ subject, status, found, fix }) => {
    const label = paint(screen, STYLES[status], status.padEnd(STATUS_WIDTH)) +
      subject.padEnd(INDENT.length - STATUS_WIDTH);
    const [first = "", ...rest] = found.split("\n").flatMap((line) => wrap(screen, line, INDENT));
    const mending = fix ? wrap(screen, fix, INDENT).map((line) => paint(screen, "cyan", line)) : [];
    return [label + first.slice(INDENT.length), ...rest, ...mending];
  }).join("\n");
}
