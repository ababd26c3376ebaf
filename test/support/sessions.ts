// Desktop sessions in a world, and sweeping them.

import assert from "node:assert/strict";
import { join } from "node:path";
import { projectSlug } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { readOwnership } from "../../lib/git/remote/ownership.ts";
import { sweep } from "../../lib/safety/sweep.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { World, write } from "./world.ts";

/** A world with a desktop store. Its sessions are long stale unless told otherwise. */
export class Desk extends World {
  #serial = 0;
  now = Date.now();

  constructor(options) {
    super(options);
    this.store = join(this.home, "app", "claude-code-sessions");
    Deno.mkdirSync(this.store, { recursive: true });
    this.env.SESSION_SWEEP_STORE = this.store;
    this.env.SESSION_SWEEP_OWNER = "me";
  }

  #uuid() {
    return `${(++this.#serial).toString(16).padStart(8, "0")}-0000-4000-8000-000000000000`;
  }

  /** Writes a record. Further options are the record's own fields. */
  record({ idle = 20 * DAY, workspace = "live", ...fields } = {}) {
    const record = {
      sessionId: `local_${this.#uuid()}`,
      cliSessionId: this.#uuid(),
      title: `Task ${this.#serial}`,
      createdAt: this.now - idle - HOUR,
      lastActivityAt: this.now - idle,
      isArchived: false,
      ...fields,
    };
    const file = join(this.store, workspace, "org", `${record.sessionId}.json`);
    write(file, JSON.stringify(record));
    return { id: record.sessionId, transcriptId: record.cliSessionId, record, file };
  }

  /** A session in a new worktree, on a new branch with no commits. */
  session(repo, { name = `s${this.#serial}`, branch = `claude/${name}`, ...fields } = {}) {
    const path = this.worktree(repo, name, branch);
    const paths = { cwd: path, worktreePath: path, originCwd: repo.path, branch };
    return { ...this.record({ ...paths, ...fields }), path, branch, repo };
  }

  /** A clean session with one pushed commit: SAFE until a test alters it. */
  pushed(repo = this.repo(), fields = {}) {
    const session = this.session(repo, fields);
    session.head = this.commit(session.path, { [`src/${session.id}.js`]: "pushed();\n" });
    this.git(session.path, "push", "-q", "-u", "origin", "HEAD");
    return session;
  }

  /** Writes a transcript with one prompt, and then any further lines. Gives its path. */
  transcript({ id = this.#uuid(), cwd, idle = 20 * DAY, lines = [] }) {
    const timestamp = new Date(this.now - idle).toISOString();
    const prompt = { type: "user", sessionId: id, cwd, timestamp, message: { content: "Go on." } };
    const text = [prompt, ...lines].map((line) => `${JSON.stringify(line)}\n`).join("");
    return { id, path: write(join(this.places.projects, projectSlug(cwd), `${id}.jsonl`), text) };
  }

  /** Works in a fresh clone of the remote, as a colleague or GitHub itself would, and pushes. */
  elsewhere(repo, work) {
    const clone = join(this.root, `clone-${++this.#serial}`);
    this.git(this.root, "clone", "-q", "--template=", repo.bare, clone);
    work(clone);
    this.git(clone, "push", "-q", "--force", "origin", "HEAD");
    Deno.removeSync(clone, { recursive: true });
  }

  /** Pushes a session's HEAD, lands it on the remote's main, and deletes the remote branch. */
  land({ repo, path, branch }, style) {
    const head = this.git(path, "rev-parse", "HEAD");
    this.git(path, "push", "-q", "--force", "origin", `HEAD:refs/heads/${branch}`);
    this.elsewhere(repo, (clone) => {
      if (style === "merge") this.git(clone, "merge", "-q", "--no-ff", "-m", "Merge", head);
      else if (style === "rebase") this.git(clone, "cherry-pick", `HEAD..${head}`);
      else {
        this.git(clone, "merge", "-q", "--squash", head);
        this.git(clone, "commit", "-q", "-m", "Squash");
      }
    });
    this.git(repo.bare, "update-ref", "-d", `refs/heads/${branch}`);
    return head;
  }

  fetch(repo) {
    this.git(repo.path, "fetch", "-q", "--prune", "origin");
  }

  /** Sweeps in this process, where gh has no account. */
  sweep(options = {}) {
    const stores = { paths: [this.store], named: true };
    const ownership = readOwnership(this.places, (name) => this.env[name]);
    return sweep({ places: this.places, stores, ownership, now: this.now, ...options });
  }

  /** The row of a session, from a sweep in this process. */
  async row({ id }, options) {
    return rowOf((await this.sweep(options)).rows, id);
  }
}

export function rowOf(rows, id) {
  const found = rows.filter(({ sessionId }) => sessionId === id);
  assert.equal(found.length, 1, `rows for ${id}`);
  return found[0];
}

export function assertSafe(row) {
  assert.deepEqual(row.risks, []);
  assert.equal(row.disposition, "SAFE");
  assert.equal(row.safe, true);
}

/** Asserts that the row is blocked by exactly these risks. */
export function assertBlocked(row, ...labels) {
  assert.deepEqual(row.risks.map(({ label }) => label), labels, JSON.stringify(row.risks, null, 1));
  assert.deepEqual([row.disposition, row.safe, row.risk], ["BLOCKED", false, labels[0]]);
}
