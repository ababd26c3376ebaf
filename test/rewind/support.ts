// A session in a world: its transcript, and the hooks that its client would fire.

import { join } from "node:path";
import { applyRewind } from "../../lib/commands/rewind/apply.ts";
import { pointOfPrompt, pointOfSnapshot } from "../../lib/commands/rewind/request.ts";
import { readSubject } from "../../lib/commands/show/subject.ts";
import { snapshotInBackground } from "../../lib/store/hooks/background.ts";
import { Transcript } from "../support/transcript.ts";
import { snapshot, write } from "../support/world.ts";

/** Every file and link of a checkout, with its mode, but for git's own and the dependencies. */
export function filesOf(root) {
  const skip = (path) => /^(\.git|node_modules|dist|\.claude)(\/|$)/.test(path);
  return Object.fromEntries(
    Object.entries(snapshot(root, { times: false, skip }))
      .filter(([, entry]) => (parseInt(entry) & 0o170000) !== 0o040000),
  );
}

export class Conversation {
  /** The files as they were when each prompt was sent. */
  sent = [];
  #turns = 0;

  constructor(world, cwd, transcript = new Transcript({ cwd })) {
    Object.assign(this, { world, cwd, transcript, id: transcript.sessionId });
  }

  /** Runs a hook's work in this process. */
  async #hook(event, pending) {
    const { world: { places }, id, cwd, turnId } = this;
    if (pending) write(join(places.store, "pending", pending), "");
    const payload = { event, sessionId: id, cwd, raw: { prompt_id: turnId } };
    await snapshotInBackground(places, payload, pending);
  }

  async begin(text) {
    this.turnId = `${this.id}-${++this.#turns}`;
    this.sent.push(filesOf(this.cwd));
    this.transcript.prompt(text, { promptId: this.turnId }).save(this.world);
    await this.#hook("UserPromptSubmit", `${this.id}@1`);
  }

  async end(reply = "Done.") {
    this.transcript.say(reply).save(this.world);
    await this.#hook("Stop");
  }

  /** A whole turn. `work` is a function, or files to write, with null for one to delete. */
  async turn(text, work = {}, reply = undefined) {
    await this.begin(text);
    if (typeof work === "function") await work();
    for (const [path, content] of Object.entries(work)) {
      if (content === null) Deno.removeSync(join(this.cwd, path), { recursive: true });
      else write(join(this.cwd, path), content);
    }
    await this.end(reply);
  }
}

/** Rewinds in this process: a session to before a prompt, or else to a snapshot. */
export async function rewind({ places }, name, number, options) {
  const point = number === undefined
    ? pointOfSnapshot(places, name)
    : pointOfPrompt(places, await readSubject(places, name), number);
  return await applyRewind(places, { ...point, files: [], includeOthers: false, ...options });
}
