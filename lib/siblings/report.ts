/** How `steward siblings` is shown. Pure. */

import type { Screen } from "../ui/screen.ts";
import { renderTable, wrap } from "../ui/table.ts";
import type { SiblingsOverview } from "./overview.ts";

export function renderSiblingsOverview(found: SiblingsOverview, screen: Screen): string {
  const heading = wrap(screen, `${found.agent} of ${found.repo}, in ${found.clone_path}`);
  if (found.siblings.length === 0) return [...heading, "No siblings."].join("\n");
  const columns = [
    { title: "AGENT" },
    { title: "STATE" },
    { title: "BRANCH", shrinkTo: 16 },
    { title: "PATH" },
  ];
  const rows = found.siblings.map(({ agent, dirty, error, branch, path }) => [
    agent,
    dirty ? { text: error ? "unreadable" : "dirty", style: "yellow" as const } : "clean",
    branch ?? "none",
    path,
  ]);
  const errors = found.siblings.flatMap(({ error }) => error ? wrap(screen, error) : []);
  return [...heading, ...renderTable(screen, columns, rows), ...errors].join("\n");
}
