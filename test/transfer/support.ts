// Two machines with one project, and a half-done session on the first.

import assert from "node:assert/strict";
import { join } from "node:path";
import { findTranscript } from "../../lib/model/session/transcripts.ts";
import { Desk } from "../support/sessions.ts";
import { connect, installSteward } from "../support/sshd.ts";
import { snapshot, write } from "../support/world.ts";

export const ID = "5e551011-0000-4000-8000-00000000c0de";

/** Made for these tests, with `age-keygen`. A key is much quicker than a passphrase. */
export const KEY = {
  public: "age1v4567wgst0hfytnpqjnalggap9w3523n7u5twqysm45mqgv47aysjxfgg2",
  secret: "AGE-SECRET-KEY-10YDCM6R3XTPT5HNZJ2TGKGSG6Q3TG9AX6SCMFVTCKCUTZMD38LHSXRPD4M",
};

export const read = (...parts) => Deno.readTextFileSync(join(...parts));

export class Machines {
  laptop = new Desk();
  devbox = new Desk({ homeName: "other user" });
  file = join(this.laptop.root, "refunds.steward");

  constructor({ hasClone = true } = {}) {
    const { laptop, devbox } = this;
    this.repo = laptop.repo("shop", { files: { "old.txt": "old\n", "gone.txt": "gone\n" } });
    Deno.writeTextFileSync(
      join(devbox.home, ".gitconfig"),
      `[url ${JSON.stringify(this.repo.bare)}]\ninsteadOf = ${this.repo.url}\n`,
      { append: true },
    );
    this.clone = join(devbox.home, ...hasClone ? ["src", "store"] : ["code", "shop"]);
    if (hasClone) devbox.git(devbox.home, "clone", "-q", "--template=", this.repo.url, this.clone);
    this.here = laptop.worktree(this.repo, "refunds", "refunds");
    this.there = join(this.clone, ".claude", "worktrees", "refunds");
    laptop.transcript({ id: ID, cwd: this.here, idle: 0 });
  }

  /** Work of every kind that can exist only in a worktree. */
  addWork() {
    const { laptop, here } = this;
    laptop.commit(here, { "pushed.txt": "pushed\n" });
    laptop.git(here, "push", "-q", "-u", "origin", "refunds");
    laptop.commit(here, { "unpushed.txt": "unpushed\n" });
    write(join(here, "README.md"), "staged\n");
    write(join(here, "added.txt"), "added\n");
    laptop.git(here, "add", "README.md", "added.txt");
    laptop.git(here, "rm", "-q", "gone.txt");
    Deno.removeSync(join(here, "old.txt"));
    write(join(here, "README.md"), "edited after staging\n");
    Deno.chmodSync(write(join(here, "bin", "run me.sh"), "#!/bin/sh\n"), 0o755);
    Deno.symlinkSync("README.md", join(here, "link"));
    Deno.chmodSync(write(join(here, ".env"), "MODE=test\n"), 0o600);
    write(join(here, "notes", "plan.md"), "Refund once.\n");
    return this;
  }

  async connect() {
    this.steward = installSteward(this.devbox);
    return await connect(this.laptop, this.devbox);
  }

  send(...flags) {
    return this.laptop.json(["send", "refunds", "devbox", "--yes", ...flags]);
  }

  takeBack(...flags) {
    return this.laptop.json(["receive", "devbox:refunds", "--yes", ...flags]);
  }

  pack(from = this.laptop, flags = [], name = "refunds") {
    return from.json([
      "send",
      name,
      "--file",
      this.file,
      "--recipient",
      KEY.public,
      "-y",
      ...flags,
    ]);
  }

  receiveArgs(to = this.devbox) {
    return ["receive", this.file, "--identity", write(join(to.root, "key.txt"), KEY.secret)];
  }

  /** Carries the session in a file, and gives the receiver's result. */
  async carry(from, to, flags = []) {
    await this.pack(from, flags);
    return await to.json([...this.receiveArgs(to), "--yes"]);
  }

  assertAlike(there = this.there) {
    assert.deepEqual(stateOf(this.devbox, there), stateOf(this.laptop, this.here));
    assert.equal(conversationOf(this.devbox), conversationOf(this.laptop));
  }

  async [Symbol.asyncDispose]() {
    await this.devbox[Symbol.asyncDispose]();
    await this.laptop[Symbol.asyncDispose]();
  }
}

/** A checkout's commit, index and files. */
export function stateOf(world, root) {
  return {
    head: world.git(root, "rev-parse", "HEAD"),
    index: world.git(root, "ls-files", "--stage"),
    files: snapshot(root, {
      times: false,
      skip: (name) => /^(\.git|node_modules)(\/|$)/.test(name),
    }),
  };
}

export function conversationOf(world, id = ID) {
  return read(findTranscript(world.places, id).path);
}

export function appendLine(world, line) {
  const { path } = findTranscript(world.places, ID);
  Deno.writeTextFileSync(path, `${JSON.stringify(line)}\n`, { append: true });
}

export function say(world, cwd, content) {
  const timestamp = new Date().toISOString();
  appendLine(world, { type: "user", sessionId: ID, cwd, timestamp, message: { content } });
}

/** Runs a command that must fail, and gives what it said on one line. */
export async function refusal(world, args, options) {
  const { code, stderr, stdout } = await world.steward(args, options);
  assert.notEqual(code, 0, stdout + stderr);
  return stderr.replace(/\s+/g, " ");
}
