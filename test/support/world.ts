// A scratch machine: a home, real repositories with bare remotes, and the commands run in it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { isGitDirectory } from "../../lib/git/checkout.ts";
import { findPlaces } from "../../lib/base/places.ts";
import { BASE_ENV, PROGRAM_FOLDERS } from "./isolate.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const FIXTURES = join(PROJECT, "test", "fixtures");
export const WINDOWS = Deno.build.os === "windows";

/** Whether every world has the defaults planned for git 3.0. It needs git 2.47 or later. */
const GIT_3 = Boolean(BASE_ENV.STEWARD_TEST_GIT_3);
assert.ok(!GIT_3 || hasGit(2, 47), "STEWARD_TEST_GIT_3 needs git 2.47 or later on PATH");

const GIT_3_DEFAULTS = "[init]\ndefaultRefFormat = reftable\ndefaultObjectFormat = sha256\n" +
  "[safe]\nbareRepository = explicit\n";

const decode = (bytes) => new TextDecoder().decode(bytes);

/** Writes a file, and the folders above it. Gives the path. */
export function write(path, content) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  if (typeof content === "string") Deno.writeTextFileSync(path, content);
  else Deno.writeFileSync(path, content);
  return path;
}

/** Every path below `root`, links not followed. */
export function* walk(root) {
  for (const entry of Deno.readDirSync(root)) {
    const path = join(root, entry.name);
    yield path;
    if (entry.isDirectory) yield* walk(path);
  }
}

/** The mode, content and (unless `times` is false) mtime of everything below `root`. */
export function snapshot(root, { times = true, skip = (_path) => false } = {}) {
  const found = {};
  for (const path of walk(root)) {
    const name = relative(root, path).replaceAll("\\", "/");
    if (skip(name)) continue;
    const info = Deno.lstatSync(path);
    const content = info.isSymlink
      ? `-> ${Deno.readLinkSync(path)}`
      : info.isFile
      ? Deno.readFileSync(path).toBase64()
      : "";
    found[name] = [info.mode, times ? info.mtime.getTime() : 0, content].join(" ");
  }
  return found;
}

/** The repositories that this test file has built, by all that went into them. */
const BUILT_REPOS = new Map();

function readFolder(root) {
  return Array.from(walk(root), (path) => {
    const { isFile, mode } = Deno.lstatSync(path);
    return { name: relative(root, path), mode, bytes: isFile && Deno.readFileSync(path) };
  });
}

function writeFolder(root, entries) {
  Deno.mkdirSync(root, { recursive: true });
  for (const { name, mode, bytes } of entries) {
    if (bytes) Deno.writeFileSync(join(root, name), bytes, { mode: mode ?? undefined });
    else Deno.mkdirSync(join(root, name));
  }
}

/** The path of a program on the tests' PATH, if it is installed. */
export function findProgram(name) {
  return PROGRAM_FOLDERS.map((folder) => join(folder, WINDOWS ? `${name}.exe` : name))
    .find((path) => {
      try {
        return Deno.statSync(path).isFile;
      } catch {
        return false;
      }
    });
}

/** For `ignore:`. CI installs everything, so there a missing program fails the test instead. */
export function lacks(name) {
  return !findProgram(name) && !(BASE_ENV.CI && Deno.build.os === "linux");
}

/** Whether the tests' git is this version or a later one. */
export function hasGit(wantedMajor, wantedMinor) {
  const { stdout } = new Deno.Command("git", { args: ["version"] }).outputSync();
  const [major, minor] = new TextDecoder().decode(stdout).match(/\d+/g).map(Number);
  return major > wantedMajor || (major === wantedMajor && minor >= wantedMinor);
}

/** Use with `using`, or with `await using` once something has been registered with `defer`. */
export class World {
  #cleanUps = [];
  /** Seconds since the epoch for the next git call. Fixed, so that hashes are stable. */
  clock = 1_700_000_000;

  constructor({ homeName = "home", git3 = GIT_3 } = {}) {
    this.root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "steward-" }));
    this.home = join(this.root, homeName);
    this.bin = join(this.root, "bin");
    this.env = {
      ...BASE_ENV,
      PATH: [this.bin, BASE_ENV.PATH].join(delimiter),
      HOME: this.home,
      // So that tmux's default socket is this world's own.
      TMUX_TMPDIR: this.root,
      USERPROFILE: this.home,
      CLAUDE_CONFIG_DIR: join(this.home, ".claude"),
    };
    this.places = findPlaces((name) => this.env[name]);
    Deno.mkdirSync(this.places.config, { recursive: true });
    write(
      join(this.home, ".gitconfig"),
      "[user]\nname = Dev\nemail = dev@example.invalid\n[init]\ndefaultBranch = main\n" +
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n[receive]\nautogc = false\n" +
        '[protocol "file"]\nallow = always\n' + (git3 ? GIT_3_DEFAULTS : ""),
    );
  }

  defer(cleanUp) {
    this.#cleanUps.unshift(cleanUp);
  }

  [Symbol.dispose]() {
    assert.equal(this.#cleanUps.length, 0, "this world needs `await using`");
    Deno.removeSync(this.root, { recursive: true });
  }

  async [Symbol.asyncDispose]() {
    for (const cleanUp of this.#cleanUps.splice(0)) await cleanUp();
    this[Symbol.dispose]();
  }

  /** Runs git, and gives its trimmed output. A failure throws. */
  git(cwd, ...args) {
    const { code, stdout, stderr } = this.tryGit(cwd, ...args);
    assert.equal(code, 0, `git ${args.join(" ")}: ${stderr}`);
    return stdout.trimEnd();
  }

  tryGit(cwd, ...args) {
    const date = `@${++this.clock} +0000`;
    const env = {
      ...this.env,
      PATH: BASE_ENV.PATH,
      GIT_AUTHOR_DATE: date,
      GIT_COMMITTER_DATE: date,
    };
    // Under `safe.bareRepository=explicit`, git works in a bare repository only if told to.
    if (isGitDirectory(cwd)) env.GIT_DIR = cwd;
    const done = new Deno.Command("git", { args, cwd, env, clearEnv: true }).outputSync();
    return { code: done.code, stdout: decode(done.stdout), stderr: decode(done.stderr) };
  }

  /** Writes the files in a checkout and commits everything. Gives the commit's id. */
  commit(cwd, files, message = `Change ${Object.keys(files).join(", ")}`) {
    for (const [path, content] of Object.entries(files)) write(join(cwd, path), content);
    this.git(cwd, "add", "-A");
    this.git(cwd, "commit", "-q", "-m", message);
    return this.git(cwd, "rev-parse", "HEAD");
  }

  /**
   * A primary checkout at `~/code/<folder>`, whose `origin` reads as a repository on GitHub and
   * leads to a bare one in this world.
   */
  repo(name = "app", { owner = "me", folder = name, files = {} } = {}) {
    const path = join(this.home, "code", folder);
    const bare = join(this.root, "forge", owner, `${name}.git`);
    const url = `git@github.com:${owner}/${name}.git`;
    const repo = { path, bare, url, name: `${owner}/${name}` };
    // Building one takes a dozen processes, so one that would come out the same is copied.
    const key = Object.keys(files).length === 0 && !existsSync(path) && !existsSync(bare) &&
      JSON.stringify([url, this.clock, this.#gitSettings()]);
    if (BUILT_REPOS.has(key)) this.#copyRepo(repo, BUILT_REPOS.get(key));
    else {
      this.#buildRepo(repo, name, files);
      if (key) {
        const [checkout, remote] = [path, bare].map(readFolder);
        BUILT_REPOS.set(key, { checkout, remote, bare, clock: this.clock });
      }
    }
    return repo;
  }

  #gitSettings() {
    return [
      Deno.readTextFileSync(join(this.home, ".gitconfig")),
      Object.entries(this.env).filter(([name]) => /^(GIT|XDG)_/.test(name)),
    ];
  }

  #copyRepo({ path, bare }, built) {
    writeFolder(path, built.checkout);
    writeFolder(bare, built.remote);
    const config = join(path, ".git", "config");
    const [from, to] = [built.bare, bare].map((folder) => JSON.stringify(folder));
    write(config, Deno.readTextFileSync(config).split(from).join(to));
    this.git(path, "update-index", "--refresh");
    this.clock = built.clock;
  }

  #buildRepo({ path, bare, url }, name, files) {
    Deno.mkdirSync(path, { recursive: true });
    this.git(this.root, "init", "-q", "--bare", "--template=", bare);
    this.git(path, "init", "-q", "--template=");
    this.commit(path, {
      ".gitignore": ".claude/worktrees/\n.env\nnode_modules/\ndist/\nnotes/\n",
      "README.md": `# ${name}\n`,
      "package.json": "{}\n",
      "src/app.js": Array.from({ length: 20 }, (_, line) => `step(${line});\n`).join(""),
      ...files,
    }, "Start");
    Deno.writeTextFileSync(
      join(path, ".git", "config"),
      `[url ${JSON.stringify(bare)}]\ninsteadOf = ${url}\n` +
        `[remote "origin"]\nurl = ${url}\nfetch = +refs/heads/*:refs/remotes/origin/*\n`,
      { append: true },
    );
    this.git(path, "push", "-q", "-u", "origin", "main");
    this.git(path, "remote", "set-head", "origin", "main");
  }

  /** Adds `.claude/worktrees/<name>` on a new branch from `origin/main`. Gives its path. */
  worktree(repo, name, branch = `claude/${name}`) {
    const path = join(repo.path, ".claude", "worktrees", name);
    this.git(repo.path, "worktree", "add", "-q", "--no-track", "-b", branch, path, "origin/main");
    return path;
  }

  /** Puts a shell script ahead of the real program of that name. Not on Windows. */
  shadow(program, script) {
    Deno.chmodSync(write(join(this.bin, program), `#!/bin/sh\n${script}\n`), 0o755);
  }

  /** Starts a program with only this world's environment. `finished` gives its output. */
  spawn(program, args, { cwd = this.home, env = {}, input, uid } = {}) {
    const child = new Deno.Command(program, {
      args,
      cwd,
      uid,
      gid: uid,
      env: { ...this.env, ...env },
      clearEnv: true,
      stdin: input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const fed = input === undefined
      ? undefined
      : new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    const finished = Promise.all([child.output(), fed]).then(([{ code, signal, ...streams }]) => ({
      code,
      signal,
      stdout: decode(streams.stdout),
      stderr: decode(streams.stderr),
    }));
    return { child, finished };
  }

  /** Runs a file of the project with the grants in its shebang, on any system. */
  script(path, args, { denoFlags = [], ...options } = {}) {
    const file = join(PROJECT, path);
    const flags = Deno.readTextFileSync(file).split("\n", 1)[0].split(" ").slice(3)
      .map((flag) => flag.replaceAll("${HOME}", this.home))
      .map((flag) => WINDOWS ? flag.replace("=HOME,", "=HOME,USERPROFILE,") : flag);
    return this.spawn(Deno.execPath(), [...flags, ...denoFlags, file, ...args], options);
  }

  /** Runs `steward ...args` through the launcher. Gives `{ code, stdout, stderr }`. */
  steward(args, options) {
    return this.script("scripts/steward.ts", args, options).finished;
  }

  /** Runs `steward ...args --json`, which must succeed, and parses what it prints. */
  async json(args, options) {
    const { code, stdout, stderr } = await this.steward([...args, "--json"], options);
    assert.equal(code, 0, `steward ${args.join(" ")}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Starts a process that stands in for a client, and enters it in the live registry. */
  liveClient(fields) {
    const { child, finished } = this.spawn(Deno.execPath(), ["eval", "setInterval(() => {}, 1e6)"]);
    const entry = { pid: child.pid, startedAt: Date.now(), status: "idle", ...fields };
    write(join(this.places.sessions, `${child.pid}.json`), JSON.stringify(entry));
    const kill = () => {
      try {
        child.kill("SIGKILL");
      } catch {
        // It has ended already.
      }
      return finished;
    };
    this.defer(kill);
    return { pid: child.pid, finished, kill };
  }
}
