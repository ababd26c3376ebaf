/** What a session must have in it to be found: words that were said, or a change to a file. */

import { asObject } from "../../base/json.ts";
import type { ByteSearch } from "../../base/files/lines.ts";
import type { Session } from "../../model/session/session.ts";
import type { Entry, TranscriptFile } from "../../interfaces/entry.ts";
import { byteSearchFor } from "./byte_search.ts";
import { patternOf } from "./spelling.ts";

/** A piece of a transcript's line that can be a match. The text of an `edit` is the file's path. */
export interface Passage {
  role: "user" | "assistant" | "tool" | "edit";
  text: string;
}

/** Where a line is from. */
export interface LineSource {
  session: Session;
  file: TranscriptFile;
  /** The file is a subagent's. */
  delegated: boolean;
}

/** One thing that a session must have. */
export interface Criterion {
  /** Finds the lines that are worth parsing. */
  search: ByteSearch;
  /** Whether it looks at subagents' transcripts, and at the output of tools. */
  reads: { subagents: boolean; output: boolean };
  /** The passages of a line that meet it. */
  passagesIn(entry: Entry, source: LineSource): Passage[];
}

/** A word or phrase that the user or the model said or, with `tools`, that a tool got or gave. */
export function phraseCriterion(phrase: string, tools: boolean): Criterion {
  const pattern = patternOf(phrase);
  return {
    search: byteSearchFor(phrase),
    reads: { subagents: tools, output: tools },
    passagesIn(entry, { delegated }) {
      // To its session a subagent is a tool, and its prompts are not the user's.
      const isOwn = !delegated && !entry.sidechain;
      const said = saidIn(entry).map((one): Passage => isOwn ? one : { ...one, role: "tool" });
      return [...said, ...tools ? toolTextsIn(entry) : []]
        .filter(({ role, text }) => (tools || role !== "tool") && pattern.test(text));
    },
  };
}

function saidIn(entry: Entry): Passage[] {
  if (entry.kind === "reply") return [{ role: "assistant", text: entry.text }];
  const text = entry.kind === "prompt" && entry.from === "person" ? entry.text : entry.typed;
  return text === undefined ? [] : [{ role: "user", text }];
}

function toolTextsIn(entry: Entry): Passage[] {
  const texts = entry.kind === "reply"
    ? entry.calls.map(({ command, input }) => command ?? stringsIn(input).join("\n"))
    // The result of a refused call is the client's words, or a hook's.
    : entry.kind === "results"
    ? entry.results.flatMap(({ denied, text }) => denied ? [] : text)
    : [];
  return texts.map((text) => ({ role: "tool", text }));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return (Array.isArray(value) ? value : Object.values(asObject(value) ?? {})).flatMap(stringsIn);
}
