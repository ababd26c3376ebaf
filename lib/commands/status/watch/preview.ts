/** The part of what `steward show` tells that fits below the rows. */

import type { Places } from "../../../base/places.ts";
import { excerpt, listSome, plural, splitLines } from "../../../base/text/format.ts";
import { describeSession, type SessionReport } from "../../show/show.ts";
import { readSubject } from "../../show/subject.ts";

const MOST_FILES = 6;

/** Lines of plain text, the most telling first. */
export async function readPreview(places: Places, name: string): Promise<string[]> {
  return outline(await describeSession(places, await readSubject(places, name)));
}

function outline({ prompts, changes, base, conflicts, problems }: SessionReport): string[] {
  const last = prompts.at(-1);
  const reply = prompts.findLast(({ reply }) => reply)?.reply ?? "";
  const changed = `${plural(changes.length, "file")} changed${base ? ` against ${base}` : ""}`;
  return [
    last ? `Prompt ${last.number}: ${excerpt(last.text, 200)}` : "It has no prompts.",
    ...changes.length > 0
      ? [`${changed}: ${listSome(changes.map(({ path }) => path), MOST_FILES)}`]
      : [],
    ...conflicts.map(({ name, paths }) => `Would conflict with ${name}: ${listSome(paths)}`),
    ...problems,
    ...splitLines(reply && `Last reply: ${reply.slice(0, 4000)}`).filter((line) => line.trim())
      .map((line) => line.replaceAll("\t", "  ")),
  ];
}
