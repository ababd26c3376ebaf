// A session in a checkout of the world, and the shutdown commands run from it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { listNames, readText } from "../../lib/base/files/read.ts";
import { newSessionId } from "../support/transcript.ts";
import { write } from "../support/world.ts";

export const HANDOFF = `# Handoff — Parse dates

## What I did
Wrote the parser.

## What's next
- Handle leap years.
- Write the docs.
`;

// Put together here, so that no scanner takes this file for a leak.
export const TOKEN = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");

export class Session {
  id = newSessionId();

  constructor(world, repo, cwd = repo.path) {
    Object.assign(this, { world, repo, cwd, env: { CLAUDE_CODE_SESSION_ID: this.id } });
  }

  /** A session in a new repository, on a new branch unless that is `main`. */
  static on(world, branch = "dates", options = {}) {
    const session = new Session(world, world.repo("app", options));
    if (branch !== "main") session.git("switch", "-q", "-c", branch);
    return session;
  }

  /** Starts a process that stands in for the session's client. */
  startClient(fields) {
    const client = this.world.liveClient({ sessionId: this.id, cwd: this.cwd, ...fields });
    this.env.CLAUDE_PID = String(client.pid);
    return client;
  }

  git(...args) {
    return this.world.git(this.cwd, ...args);
  }

  write(files) {
    for (const [path, content] of Object.entries(files)) write(join(this.cwd, path), content);
    return this;
  }

  read(path) {
    return readText(join(this.cwd, path));
  }

  hook(name, script) {
    Deno.chmodSync(
      write(join(this.repo.path, ".git/hooks", name), `#!/bin/sh\n${script}\n`),
      0o755,
    );
  }

  /** The paths that a branch has in a bare repository. */
  filesIn(bare, branch = "dates") {
    return this.world.git(bare, "ls-tree", "-r", "--name-only", branch).split("\n");
  }

  steward(args, input) {
    return this.world.steward(args, { cwd: this.cwd, env: this.env, input });
  }

  /** `sds run` with the usual words, as text. */
  runText(...flags) {
    return this.steward(["sds", "run", "-m", "Parse dates", "--handoff", "-", ...flags], HANDOFF);
  }

  /** `sds run` with the usual words. Each phase is also there under its name. */
  async run(...flags) {
    return parse(await this.runText("--json", ...flags));
  }

  /** `sds run` with nothing but the flags. */
  async resume(...flags) {
    return parse(await this.steward(["sds", "run", "--json", ...flags]));
  }

  /** The commit that the remote has for a branch, or "". */
  pushed(branch = "dates") {
    const format = "--format=%(objectname)";
    return this.world.git(this.repo.bare, "for-each-ref", format, `refs/heads/${branch}`);
  }

  head() {
    return this.git("rev-parse", "HEAD");
  }

  /** The paths that the last commit changed. */
  committed() {
    return this.git("show", "--format=", "--name-only", "--no-renames", "-z").split("\0").filter(
      Boolean,
    );
  }

  events() {
    const text = readText(join(this.world.places.sessions, "app", "events.jsonl")) ?? "";
    return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  }

  handoffs() {
    return listNames(join(this.world.places.handoffs, "app"));
  }
}

function parse({ code, stdout, stderr }) {
  assert.ok(stdout.startsWith("{"), stderr);
  const result = JSON.parse(stdout);
  assert.equal(code, result.ok ? 0 : 1);
  const flags = result.questions.flatMap(({ choices }) => choices.map(({ flag }) => flag));
  return { ...result, flags, ...Object.fromEntries(result.phases.map((one) => [one.name, one])) };
}

/** A further clone of the repository, at `~/code/<folder>`. */
export function clone(world, repo, folder) {
  const path = join(world.home, "code", folder);
  const rewrite = `url.${repo.bare}.insteadOf=${repo.url}`;
  world.git(world.root, "clone", "-q", "--template=", "-c", rewrite, repo.url, path);
  return { ...repo, path };
}

export async function waitFor(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20));
}
