// An agent that Steward has never heard of, with only the required members. Preloading this file
// adds it to the list. A transcript is `~/.quill/<id>.log`, and `<id>.open` holds the folder of a
// session that is running.

import { join } from "node:path";
import { AGENTS } from "../../lib/adapters/agents/list.ts";
import { listNames } from "../../lib/base/files/read.ts";
import type { Agent } from "../../lib/interfaces/agent.ts";

const home = (places) => join(places.home, ".quill");
const idsWith = (places, extension) =>
  listNames(home(places)).filter((name) => name.endsWith(extension))
    .map((name) => name.slice(0, -extension.length));

const format = {
  agent: "quill",
  toEntries: ({ user, model, when, where }, offset) => [{
    offset,
    time: when,
    cwd: where,
    ...user
      ? { kind: "prompt", from: "person", text: user }
      : { kind: "reply", text: model, calls: [], endsTurn: true },
  }],
  markers: { usage: [], compaction: [], calls: [] },
};

const at = (sessionId, path) => ({ sessionId, path, format });
const list = (places) =>
  idsWith(places, ".log").map((id) => at(id, join(home(places), `${id}.log`)));

const QUILL: Agent = {
  name: "quill",
  title: "Quill",
  home,
  transcripts: {
    list: (places) => ({ files: list(places), unreadable: [] }),
    find: (places, id) => list(places).find(({ sessionId }) => sessionId === id),
    at,
  },
  cli: {
    resume: (sessionId, _cwd, args) => ["quill", "--reopen", sessionId, ...args],
    start: (prompt, _cwd, args) => ["quill", ...args, ...prompt ? [prompt] : []],
    cacheLife: Infinity,
    uncachedCost: 1,
  },
  listLive: (places) =>
    Promise.resolve(
      idsWith(places, ".open").map((sessionId) => ({
        agent: "quill",
        sessionId,
        cwd: Deno.readTextFileSync(join(home(places), `${sessionId}.open`)),
        damaged: false,
      })),
    ),
};

AGENTS.push(QUILL);
