// Nothing is removed from under a process.

import assert from "node:assert/strict";
import { join } from "node:path";
import { exists } from "../../lib/base/files/read.ts";
import { parseLsof } from "../../lib/base/process/open_files.ts";
import { Desk } from "../support/sessions.ts";
import { findProgram, lacks, PROJECT, WINDOWS, write } from "../support/world.ts";
import { assertTidy, beforeGit } from "./support.ts";

const NEEDS_LSOF = { ignore: WINDOWS || lacks("lsof") };
const REMOVERS = [["park"], ["clean"], ["clean", "--deps"]];
const LSOF = JSON.stringify(findProgram("lsof"));

/** A finished worktree with something for each command to delete. */
function finished(desk, repo, name) {
  const session = desk.session(repo, { name });
  write(join(session.path, "node_modules/pad/index.js"), "installed\n");
  return session;
}

/** Starts a shell script, and gives its pid once it has answered a line of input. */
async function start(desk, script, argument) {
  const child = new Deno.Command("sh", {
    args: ["-c", script, "sh", argument],
    cwd: desk.home,
    env: desk.env,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const input = child.stdin.getWriter();
  desk.defer(() => (child.kill(), input.close().then(() => child.status)));
  await input.write(new TextEncoder().encode("ready\n"));
  for await (const _ of child.stdout) break;
  return child.pid;
}

async function refusalsOf(desk, command, paths, options) {
  const { code, stdout } = await desk.steward([...command, ...paths, "--yes", "--json"], options);
  assert.equal(code, 1, stdout);
  for (const path of paths) assert.ok(exists(join(path, "node_modules/pad/index.js")), path);
  const { skipped } = JSON.parse(stdout);
  return paths.map((path) => skipped.find((one) => one.path === path));
}

Deno.test(
  "a worktree that a process uses stays, and the process is named",
  NEEDS_LSOF,
  async () => {
    await using desk = new Desk({ homeName: "José \\ home" });
    const repo = desk.repo();
    const uses = [
      ['cd "$1/src"; exec cat', "cat", "is running in it"],
      ['exec cat 3<"$1/README.md"', "cat", "has README.md open"],
      ['exec cat 3>>"$1/node_modules/a é.log"', "cat", "has node_modules/a é.log open"],
      [
        'cp "$(command -v cat)" "$1/node_modules/cat"; exec "$1/node_modules/cat"',
        "cat",
        "has node_modules/cat open",
      ],
    ];
    const [paths, expected] = [[], []];
    for (const [index, [script, command, use]] of uses.entries()) {
      const { path } = finished(desk, repo, `busy${index}`);
      paths.push(path);
      expected.push(`${command} (pid ${await start(desk, script, path)}) ${use}`);
    }
    for (const command of REMOVERS) {
      const refusals = await refusalsOf(desk, command, paths);
      assert.deepEqual(refusals.map(({ reason }) => reason), expected, command.join(" "));
    }
    // Its name is the start of the others'.
    const free = finished(desk, repo, "busy");
    assert.deepEqual((await desk.json(["clean", "--yes"])).parked.map(({ path }) => path), [
      free.path,
    ]);
    assert.equal((await desk.json(["park", "--keep", paths[0]])).parked.length, 1);
  },
);

Deno.test("a check that fails is a refusal, with the cause and the fix", NEEDS_LSOF, async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const { path } = finished(desk, repo, "idle");
  const refuses = async (commands, cause, env) => {
    for (const command of commands) {
      const [{ reason, fix }] = await refusalsOf(desk, command, [path], { env });
      assert.match(reason, /^cannot tell whether a program is using it/);
      assert.match(`${reason}\n${fix}`, cause);
    }
  };

  // To `ps`, the client outside a sandbox does not exist.
  const client = { pid: 2 ** 30, sessionId: "sandboxed", cwd: repo.path };
  const entry = write(join(desk.places.sessions, `${client.pid}.json`), JSON.stringify(client));
  const env = { CLAUDE_PID: `${client.pid}`, CLAUDE_CODE_SESSION_ID: client.sessionId };
  await refuses(REMOVERS, /a sandbox hides other processes\nRun the same command outside/, env);
  Deno.removeSync(entry);

  Deno.mkdirSync(desk.bin, { recursive: true });
  for (const name of ["git", "ps"]) Deno.symlinkSync(findProgram(name), join(desk.bin, name));
  Deno.symlinkSync(Deno.execPath(), join(desk.bin, "deno"));
  await refuses([["park"]], /lsof is not installed\nInstall lsof/, { PATH: desk.bin });

  desk.shadow("lsof", "exit 1");
  await refuses(REMOVERS, /does not list even this process\nCheck/);
  assert.match((await desk.steward(["clean", "--yes"])).stdout, /lsof[^]*Nothing was cleaned/);
  const faults = [
    [`${LSOF} "$@"; echo "lsof: no memory" >&2; exit 1`, /lsof failed: lsof: no memory\nCheck/],
    [`${LSOF} "$@"; printf p1`, /cut short/],
    ["echo '1 /bin/sh 0 /dev/null'", /not understood\nInstall the full lsof/],
    ["exec sleep 60", /no answer within 3 s\nTry again/, { STEWARD_TIMEOUT_SECONDS: "3" }],
  ];
  for (const [script, cause, env] of faults) {
    desk.shadow("lsof", script);
    await refuses([["park"]], cause, env);
  }
});

Deno.test(
  "a file that is opened while the copy is made keeps the worktree",
  NEEDS_LSOF,
  async () => {
    await using desk = new Desk();
    const session = finished(desk, desk.repo(), "late");
    const [asked, done] = ["asked", "done"].map((name) => join(desk.root, name));
    await desk.spawn("mkfifo", [asked, done]).finished;
    const script =
      `read _; echo; read _ <"${asked}"; exec 3<"$1/README.md"; echo >"${done}"; read _`;
    const pid = await start(desk, script, session.path);
    beforeGit(
      desk,
      "fast-import",
      `[ ! -p "${asked}" ] || { echo >"${asked}"; read _ <"${done}"; rm "${asked}"; }`,
    );
    const [{ reason }] = await refusalsOf(desk, ["park"], [session.path]);
    assert.match(reason, new RegExp(`\\(pid ${pid}\\) has README.md open`));
    assert.deepEqual(await desk.json(["park", "--list"]), []);
    assertTidy(desk, session);
  },
);

Deno.test(
  "lsof's warnings are no alarm, and one call serves a whole plan",
  NEEDS_LSOF,
  async () => {
    using desk = new Desk();
    const repo = desk.repo();
    for (const name of ["a", "b", "c"]) finished(desk, repo, name);
    const calls = join(desk.root, "calls");
    const warning =
      "lsof: WARNING: cannot stat() fuse file system\\n      Output may be incomplete.\\n";
    desk.shadow("lsof", `printf x >>"${calls}"; ${LSOF} "$@"; printf '${warning}' >&2; exit 1`);
    assert.equal((await desk.json(["clean", "--dry-run"])).parked.length, 3);
    assert.equal(Deno.readTextFileSync(calls), "x");
  },
);

Deno.test("the user's own shell and pipeline stop clean, but not park", NEEDS_LSOF, async () => {
  using desk = new Desk();
  const { path } = finished(desk, desk.repo(), "here");
  const launcher = [Deno.execPath(), "run", "-A", join(PROJECT, "scripts", "steward.ts")];
  const typed = async (line) =>
    (await desk.spawn("sh", ["-c", `${line}; true`, "sh", ...launcher], { cwd: path }).finished)
      .stdout;
  assert.match(await typed('"$@" clean --yes'), /sh \(pid \d+\) is running in it\n.*cd out/);
  assert.match(await typed('exec 3<README.md; "$@" park .'), /sh \(pid \d+\) has README.md open/);
  assert.match(await typed('"$@" park . | cat | cat'), /^Parked/);
  assert.equal(exists(path), false);
});

Deno.test("both ends of a pipe get one name on macOS, and a socket is no file", () => {
  const [writer, reader] = parseLsof(
    "p7 R1 cdeno f1 tPIPE d0xa1 n->0xb2 f3 tunix n/w/ipc p8 R1 cjq f0 tPIPE d0xb2 n->0xa1 "
      .replaceAll(" ", "\n"),
  );
  assert.deepEqual(writer.files, [{ descriptor: "1", pipe: "0xa1,0xb2" }, { descriptor: "3" }]);
  assert.deepEqual(reader.files, [{ descriptor: "0", pipe: "0xa1,0xb2" }]);
});
