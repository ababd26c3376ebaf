/** What `steward setup` shows. Pure. */

import { agentNamed, AGENTS } from "../../adapters/agents/list.ts";
import type { DoctorCheck } from "../doctor/checks.ts";
import { renderChecks, renderStatusRow } from "../doctor/report.ts";
import { abbreviateHome } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import type { Settings } from "../../base/settings.ts";
import { plural } from "../../base/text/format.ts";
import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { wrap } from "../../base/terminal/table.ts";
import type { SetupStep, SetupSubject } from "./apply.ts";

export interface SetupReport {
  dryRun: boolean;
  remove: boolean;
  /** What snapshots copy and where, or after a removal what is kept. */
  notice: string;
  steps: SetupStep[];
  /** The doctor's, after a setup that was carried out. */
  checks: DoctorCheck[];
}

const TITLES: Partial<Record<SetupSubject, string>> = {
  owners: "Owners",
  statusLine: "Status line",
  keepDays: "History",
  store: "Saved work",
  snapshots: "Snapshots",
  files: "Files",
};

const STYLES: Record<SetupStep["status"], Style> = {
  done: "green",
  skipped: "dim",
  failed: "red",
  planned: "cyan",
};

export function describeSnapshots(places: Places, settings: Settings): string {
  if (!settings.snapshots) return "Snapshots are switched off, so lost work cannot be recovered.";
  const folder = abbreviateHome(places.store, places.home);
  return "As you work, the plugin takes snapshots: copies of changed, untracked and ignored " +
    "files, of commits that are not pushed, and of the conversation. Secrets such as .env are " +
    `copied too, and are not encrypted. The copies stay on this machine, in ${folder}, which only ` +
    `you can read, for ${
      plural(settings.snapshotDays, "day")
    }. The last copy of some work stays longer.`;
}

export function describeKept({ steward, handoffs, home }: Places): string {
  return "Your snapshots, parked worktrees, settings and handoffs are kept, in " +
    `${abbreviateHome(steward, home)} and ${abbreviateHome(handoffs, home)}.`;
}

export function renderParagraph(text: string, screen: Screen): string {
  return text.split("\n").flatMap((line) => wrap(screen, line)).join("\n");
}

/** `told`: the notice was shown already, before the questions. */
export function renderSetup(report: SetupReport, screen: Screen, told: boolean): string {
  const steps = report.steps.flatMap(({ subject, status, detail }) =>
    renderStatusRow(
      screen,
      { status, style: STYLES[status] },
      TITLES[subject] ?? agentNamed(subject).title,
      detail,
    )
  );
  // The list of every setting would push the rest off the screen.
  const checks = report.checks.filter((one) => one.subject !== "settings" || one.status !== "ok");
  const notice = told ? "" : `${renderParagraph(report.notice, screen)}\n`;
  return [
    `${notice}\n${steps.join("\n")}`,
    ...checks.length > 0
      ? [`${paint(screen, "bold", "steward doctor")}\n${renderChecks(checks, screen)}`]
      : [],
    renderParagraph(whatNext(report), screen),
  ].join("\n\n");
}

function whatNext({ dryRun, remove, steps }: SetupReport): string {
  const again = remove ? "steward setup --remove" : "steward setup";
  if (dryRun) return "Nothing was changed. To do it, leave out --dry-run.";
  if (steps.some(({ status }) => status === "failed")) return `Mend what failed, then: ${again}`;
  if (remove) return "The steward command is still installed. To set up again: steward setup";
  return steps.some(({ subject, status }) =>
      AGENTS.some(({ name }) => name === subject) && status === "done"
    )
    ? "Sessions get the plugin when they next start.\nTo see what needs you: steward status"
    : `No agent got the plugin. Once ${
      AGENTS.map(({ name }) => name).join(" or ")
    } is on PATH: steward setup`;
}
