/** How `steward siblings` is shown. Pure. */

import { harmless } from "../../base/text/escape.ts";
import type { Screen } from "../../base/terminal/screen.ts";
import { renderTable, wrap } from "../../base/terminal/table.ts";
import { checkoutLabel } from "../../model/worktree/agent_name.ts";
import { describeSibling } from "../../safety/siblings.ts";
import type { SiblingsOverview } from "./overview.ts";

export function renderSiblingsOverview(found: SiblingsOverview, screen: Screen): string {
  const heading = wrap(
    screen,
    `The other checkouts of ${found.repo}, besides ${
      checkoutLabel(found.clone_path, found.agent)
    }:`,
  );
  if (found.siblings.length === 0) return `${harmless(found.repo)} has no other clone or worktree.`;
  const columns = [
    { title: "CHECKOUT" },
    { title: "STATE" },
    { title: "BRANCH", shrinkTo: 16, dropRank: 2 },
    { title: "PATH", dropRank: 1 },
  ];
  const rows = found.siblings.map((sibling) => {
    const { agent, branch, path } = sibling;
    const text = describeSibling(sibling);
    const state = text ? { text, style: "yellow" as const } : "clean";
    return [checkoutLabel(path, agent), state, branch ?? "none", path];
  });
  const errors = found.siblings.flatMap(({ error }) => error ? wrap(screen, error) : []);
  return [
    ...heading,
    ...renderTable(screen, columns, rows),
    ...errors,
    "",
    "For their sessions: steward status",
  ].join("\n");
}
