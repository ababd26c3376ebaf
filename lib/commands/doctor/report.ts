import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { wrap } from "../../base/terminal/table.ts";
import type { DoctorCheck } from "./checks.ts";
import type { CheckStatus } from "./outcome.ts";

const STYLES: Record<CheckStatus, Style> = { ok: "green", limited: "yellow", fault: "red" };
const STATUS_WIDTH = 9;
const INDENT = " ".repeat(STATUS_WIDTH + 13);

/** A status, a subject and some text, in three columns. */
export function renderStatusRow(
  screen: Screen,
  { status, style }: { status: string; style: Style },
  subject: string,
  text: string,
): string[] {
  const label = paint(screen, style, status.padEnd(STATUS_WIDTH)) +
    subject.padEnd(INDENT.length - STATUS_WIDTH);
  const [first = "", ...rest] = text.split("\n").flatMap((line) => wrap(screen, line, INDENT));
  return [label + first.slice(INDENT.length), ...rest];
}

/** A line for each check, with the fix below it. */
export function renderChecks(checks: readonly DoctorCheck[], screen: Screen): string {
  return checks.flatMap(({ subject, status, found, fix }) => [
    ...renderStatusRow(screen, { status, style: STYLES[status] }, subject, found),
    ...(fix?.split("\n") ?? []).flatMap((line) => wrap(screen, line, INDENT))
      .map((line) => paint(screen, "cyan", line)),
  ]).join("\n");
}
