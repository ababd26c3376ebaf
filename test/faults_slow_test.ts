// Every command, on a machine where something is wrong. Each must give the right result or name
// the cause, leave no child behind, and lose nothing.

import assert from "node:assert/strict";
import { join } from "node:path";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { HOUR } from "../lib/base/clock.ts";
import { COMMANDS } from "../lib/base/grants/table.ts";
import { take } from "./snapshot/support.ts";
import { Github, NO_GH } from "./support/github.ts";
import { noteSaying } from "./support/hooks.ts";
import { Desk, rowOf } from "./support/sessions.ts";
import { findProgram, lacks, PROJECT, walk, WINDOWS, write } from "./support/world.ts";

const LAUNCHER = join(PROJECT, "scripts", "steward.ts");
const WORK = "exists nowhere else\n";
const TOKEN = "s3cr3t-in-the-url";
const posix = { ignore: WINDOWS };

/** A stale session with unsaved work, and a line for every command to try in its worktree. */
async function furnish(desk) {
  const session = desk.pushed();
  desk.record({ idle: HOUR });
  desk.record({ workspace: "old" });
  const { path, transcriptId: id } = session;
  desk.transcript({ id, cwd: path });
  write(join(path, "mine.js"), WORK);
  const snapshot = await take(desk, path);
  write(join(path, "later.js"), "to be rewound\n");
  const identity = await generateIdentity();
  const [key, parcel] = [write(join(desk.root, "key"), identity), join(desk.root, "sent.steward")];
  const note = write(join(desk.root, "note.md"), noteSaying("Go on."));
  const record = write(join(desk.root, "record.md"), "# Record\n\nWrote `mine.js`.\n");
  const handoff = write(
    join(desk.root, "handoff.md"),
    "# Handoff — Mine\n## What I did\nWrote it.\n## What's next\nTest it.\n",
  );
  const inPrimary = (...args) => Object.assign(args, { cwd: session.repo.path });
  const lines = [
    ["sweep"],
    ["sweep", "--write-resume", "--archive-orphaned", "--yes"],
    ["unarchive", "--last", "--yes"],
    ["mailbox", "write", note],
    ["mailbox", "reinit"],
    ["end", "evidence"],
    ["end", "write", record, "--slug", "mine"],
    ["pickup"],
    ["health", id],
    ["health", "mark", id, "canonical"],
    ["budget", id],
    ["siblings"],
    ["learn", "log", "Tests need a database", "--type", "pitfall"],
    ["startup"],
    ["doctor"],
    ["completions", "bash"],
    ["status"],
    ["find", "go on"],
    ["resume", id, "--dry-run"],
    ["setup", "--dry-run"],
    ["snapshot"],
    ["recover", "--yes"],
    ["show", id, "--diff"],
    ["rewind", snapshot.id, "--yes"],
    ["send", id, "--file", parcel, "--recipient", await identityToRecipient(identity), "--yes"],
    ["receive", parcel, "--identity", key, "--yes"],
    inPrimary("clean", "--yes"),
    inPrimary("clean", "--undo", "--yes"),
    inPrimary("park", path, "--yes"),
    inPrimary("restore", path),
    ["sds", "run", "--message", "Mine", "--handoff", handoff, "--no-exit"],
    ["health", "reset", id, "--yes"],
  ];
  assert.deepEqual([...new Set(lines.map(([name]) => name))].sort(), Object.keys(COMMANDS).sort());
  return { session, lines };
}

// What follows from an earlier line having failed, as it was right to.
const NOTHING_TO_DO = /left to undo|no park|nothing is parked|sent\.steward.*no such file/i;

/** Runs every line, through `prefix` if there is one. With no `cause`, all must succeed. */
async function tryAll(desk, { session, lines }, { cause, env, prefix = [] } = {}) {
  const outputs = [];
  for (const args of lines) {
    const [program, ...words] = [...prefix, LAUNCHER, ...args];
    const { code, stdout, stderr } = await desk.spawn(program, words, {
      cwd: args.cwd ?? session.path,
      env,
    }).finished;
    const said = `steward ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`;
    assert.doesNotMatch(
      said,
      /^\s+at .*:\d+|Uncaught|panicked|TypeError|Requires \w+ access/m,
      said,
    );
    if (code !== 0) {
      assert.ok(code <= 2 && cause && (cause.test(said) || NOTHING_TO_DO.test(said)), said);
    }
    outputs.push(said);
  }
  assert.equal(Deno.readTextFileSync(join(session.path, "mine.js")), WORK);
  const [report] = outputs;
  assert.match(report, /BLOCKED \(1\)/);
  return outputs.join("\n");
}

/** A PATH that has everything but one program. */
function pathWithout(desk, missing) {
  Deno.mkdirSync(desk.bin, { recursive: true });
  const ofGit = ["git", "git-upload-pack", "git-receive-pack"];
  for (const name of ["deno", "gh", "ps", "lsof", "sh", "kill", ...ofGit]) {
    const path = name !== missing && findProgram(name);
    if (path) Deno.symlinkSync(path, join(desk.bin, name));
  }
  return desk.bin;
}

/** Makes a program hang. Gives a function that lists those of its processes that still run. */
function hang(desk, program) {
  const log = write(join(desk.root, "hanging"), "");
  desk.shadow(program, `echo $$ >> "${log}"\nexec sleep 600`);
  const started = () => Deno.readTextFileSync(log).split("\n").filter(Boolean);
  const running = async () => {
    assert.ok(started().length > 0);
    const { stdout } = await desk.spawn("ps", ["-o", "stat=", "-p", started().join(",")]).finished;
    return stdout.split("\n").filter((state) => /^[^Z\s]/.test(state.trim()));
  };
  return { started, running };
}

for (const program of ["git", "gh"]) {
  Deno.test(`with ${program} missing`, posix, async () => {
    using desk = new Desk();
    const env = { PATH: pathWithout(desk, program) };
    const cause = program === "git" ? /Cannot run git|git.*not installed/ : undefined;
    await tryAll(desk, await furnish(desk), { env, cause });
  });

  Deno.test(`with ${program} failing`, posix, async () => {
    using desk = new Desk();
    desk.shadow(program, "echo 'fatal: broken today' >&2; exit 128");
    await tryAll(desk, await furnish(desk), { cause: /broken today/ });
  });

  Deno.test(`with ${program} hanging`, posix, async () => {
    using desk = new Desk();
    const { running } = hang(desk, program);
    await tryAll(desk, await furnish(desk), {
      env: { STEWARD_TIMEOUT_SECONDS: "1" },
      cause: /gave no answer within 1 s/,
    });
    assert.deepEqual(await running(), []);
  });
}

Deno.test("when no file can grow, as on a full disk", posix, async () => {
  using desk = new Desk();
  const prefix = ["sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "sh"];
  await tryAll(desk, await furnish(desk), {
    prefix,
    cause: /too large|failed to write|unable to write/i,
  });
});

Deno.test("in a home with a space, a comma and Hangul, with GIT_DIR and LD_LIBRARY_PATH set", {
  ignore: NO_GH,
}, async () => {
  await using desk = new Desk({ homeName: "Kim, 민수" });
  new Github(desk);
  const decoy = join(desk.repo("decoy").path, ".git");
  const env = { GIT_DIR: decoy, GIT_INDEX_FILE: join(decoy, "index"), LD_LIBRARY_PATH: "/opt/lib" };
  const furnished = await furnish(desk);
  await tryAll(desk, furnished, { env });
  const { repo, branch } = furnished.session;
  assert.equal(`${desk.git(repo.bare, "show", `${branch}:mine.js`)}\n`, WORK);
  assert.equal(desk.git(decoy, "log", "--all", "--format=%s"), "Start");
});

Deno.test("a token in a remote's URL appears in no output and no file", posix, async () => {
  using desk = new Desk();
  const furnished = await furnish(desk);
  const { repo } = furnished.session;
  desk.git(repo.path, "remote", "set-url", "origin", `https://me:${TOKEN}@github.com/me/app.git`);
  // Older git quotes the whole URL when it cannot connect.
  desk.shadow(
    "git",
    `case "$*" in *ls-remote* | *push*) echo "fatal: unable to access '$("${
      findProgram("git")
    }" remote get-url origin)'" >&2; exit 128 ;; esac
    exec "${findProgram("git")}" "$@"`,
  );
  const said = await tryAll(desk, furnished, { cause: /unable to access/ });
  assert.match(said, /https:\/\/\*\*\*@github\.com/);
  assert.ok(!said.includes(TOKEN));
  const holders = [...walk(desk.home)].filter((path) =>
    Deno.lstatSync(path).isFile && Deno.readTextFileSync(path).includes(TOKEN)
  );
  assert.deepEqual(holders, [join(repo.path, ".git", "config")]);
});

const IS_ROOT = Deno.uid() === 0;
// Without these two capabilities, root is held to a file's mode like anybody else.
const AS_A_USER = IS_ROOT ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

Deno.test("what cannot be read blocks its row, and stops no command without saying so", {
  ignore: WINDOWS || (IS_ROOT && lacks("setpriv")),
}, async () => {
  await using desk = new Desk();
  const furnished = await furnish(desk);
  const { repo, path, transcriptId } = furnished.session;
  const close = (closed) => {
    Deno.chmodSync(closed, 0);
    desk.defer(() => Deno.chmodSync(closed, 0o700));
  };
  close(join(write(join(path, "closed", "more.js"), WORK), ".."));
  close(desk.transcript({ id: transcriptId, cwd: path }).path);
  await tryAll(desk, furnished, { prefix: AS_A_USER, cause: /Permission denied/ });

  const sessions = Array.from({ length: 6 }, () => desk.session(repo));
  const [untracked, ignored, tracked, whole, record, transcript] = sessions;
  close(join(write(join(untracked.path, "new", "a.js"), WORK), ".."));
  close(join(write(join(ignored.path, "notes", "a.md"), WORK), ".."));
  close(join(write(join(tracked.path, "src", "app.js"), WORK), ".."));
  close(whole.path);
  close(record.file);
  close(desk.transcript({ id: transcript.transcriptId, cwd: transcript.path }).path);
  const sound = desk.session(repo);
  // Git's warning about this one comes first, and must not hide the others.
  close(write(join(desk.home, ".config", "git", "ignore"), ""));
  const [program, ...words] = [...AS_A_USER, LAUNCHER, "sweep", "--json"];
  const rows = JSON.parse((await desk.spawn(program, words).finished).stdout);
  for (const { id } of sessions) assert.match(rowOf(rows, id).risks[0].detail, /Permission denied/);
  assert.equal(rowOf(rows, sound.id).safe, true);
});

Deno.test("a file or a worktree that vanishes in mid-sweep blocks its row", posix, async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [file, folder] = [desk.pushed(repo), desk.pushed(repo)];
  const secret = write(join(file.path, ".env"), WORK);
  desk.shadow(
    "git",
    `"${findProgram("git")}" "$@"; code=$?
    case "$PWD $*" in
      "${file.path} "*status*) mv "${secret}" "${desk.root}" ;;
      *for-each-ref*) mv "${folder.path}" "${desk.root}" ;;
    esac
    exit $code`,
  );
  const rows = await desk.json(["sweep", "--offline"]);
  assert.deepEqual(rows.map(({ risk }) => risk), ["unreadable", "unreadable"]);
});

Deno.test("a closed pipe is no error, and stops no work half done", posix, async () => {
  using desk = new Desk();
  const { session, lines } = await furnish(desk);
  for (const args of lines) {
    const { finished } = desk.spawn("sh", [
      "-c",
      '{ "$@"; echo "exit $?" >&2; } | true',
      "sh",
      LAUNCHER,
      ...args,
    ], {
      cwd: args.cwd ?? session.path,
    });
    assert.match((await finished).stderr, /^exit 0$/m, `steward ${args.join(" ")}`);
  }
});

Deno.test("Ctrl-C ends a command at once, and its children with it", posix, async () => {
  using desk = new Desk();
  const { session, lines } = await furnish(desk);
  const wanted = ["sweep", "end", "startup", "park", "sds"];
  for (const args of wanted.map((name) => lines.find(([first]) => first === name))) {
    const { started, running } = hang(desk, "git");
    const { child, finished } = desk.spawn(LAUNCHER, args, { cwd: args.cwd ?? session.path });
    while (started().length === 0) await new Promise((resolve) => setTimeout(resolve, 20));
    child.kill("SIGINT");
    const { code, stderr } = await finished;
    assert.equal(code, 130, stderr);
    assert.deepEqual(await running(), []);
  }
  assert.equal(Deno.readTextFileSync(join(session.path, "mine.js")), WORK);
});
