import assert from "node:assert/strict";
import { join } from "node:path";
import { readGit } from "../../lib/git/read.ts";
import { readGh } from "../../lib/adapters/forges/github/gh.ts";
import { launcherFlags } from "../../tools/project.ts";
import { Github, NO_GH } from "../support/github.ts";
import { Desk } from "../support/sessions.ts";
import { findProgram, lacks, PROJECT, snapshot, WINDOWS, write } from "../support/world.ts";

/** A world in which a careless `git status`, diff or fetch would write or run something. */
function temptingWorld(desk) {
  const repo = desk.repo();
  const [touched, squashed, sparse] = [desk.pushed(repo), desk.session(repo), desk.pushed(repo)];
  desk.commit(squashed.path, { "a.js": "a\n" });
  desk.commit(squashed.path, { "b.js": "b\n" });
  desk.land(squashed, "squash");
  desk.fetch(repo);
  desk.elsewhere(repo, (clone) => desk.commit(clone, { "unfetched.js": "" }));
  desk.git(sparse.path, "sparse-checkout", "set", "--sparse-index", "docs");
  desk.git(touched.path, "update-index", "--assume-unchanged", "package.json");
  write(join(touched.path, "README.md"), "stashed\n");
  desk.git(touched.path, "stash");
  Deno.utimeSync(join(touched.path, "README.md"), 1, 1);
  write(join(repo.path, ".git", "info", "attributes"), "* filter=trap diff=trap\n");
  const trap = `touch ${JSON.stringify(join(desk.root, "ran"))}; cat`;
  for (
    const key of ["core.fsmonitor", "filter.trap.clean", "diff.trap.textconv", "diff.external"]
  ) {
    desk.git(repo.path, "config", key, trap);
  }
  desk.git(repo.path, "config", "core.untrackedCache", "true");
  return { repo, touched };
}

Deno.test(
  "a sweep leaves a whole world unchanged, to the byte and the mtime",
  { ignore: NO_GH },
  async () => {
    await using desk = new Desk();
    const github = new Github(desk);
    const { touched } = temptingWorld(desk);
    const before = snapshot(desk.root);
    const rows = await desk.json(["sweep", "--sizes"]);
    assert.deepEqual(rows.map(({ risk }) => risk), ["stashed(1)", null, null]);
    await desk.json(["sweep", "--explain", touched.id]);
    await desk.json(["sweep", "--write-resume", "--archive-orphaned", "--dry-run"]);
    assert.deepEqual(snapshot(desk.root), before);
    assert.ok(
      github.requests.length > 0 && github.requests.every(({ query }) => !/mutation/.test(query)),
    );
  },
);

Deno.test("a write from inside the script is refused, even with --write-resume", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  desk.session(desk.repo());
  const intruder = write(
    join(desk.root, "intruder.ts"),
    `if (Deno.mainModule.endsWith("sweep.ts")) {
      for (const path of ${
      JSON.stringify([desk.places.steward, join(desk.home, "code/app/.claude/handoffs")])
    }) {
        try { Deno.mkdirSync(path, { recursive: true }); console.error("wrote"); }
        catch (error) { console.error(error.name); }
      }
    }`,
  );
  desk.shadow("deno", `shift; exec "${Deno.execPath()}" run --preload "${intruder}" "$@"`);
  const { code, stderr } = await desk.steward(["sweep", "--write-resume"]);
  assert.equal(code, 0, stderr);
  assert.deepEqual(stderr.match(/^(NotCapable|wrote)$/gm), Array(4).fill("NotCapable"));
});

Deno.test("a command that only reads is left with its own grants, whatever the launcher had", async () => {
  using desk = new Desk();
  const { path: cwd } = desk.repo();
  const intruder = write(
    join(desk.root, "intruder.ts"),
    `addEventListener("unload", () => {
      const attempts = {
        deno: () => new Deno.Command("deno", { args: ["--version"] }).outputSync(),
        git: () => new Deno.Command("git", { args: ["version"] }).outputSync(),
        ps: () => new Deno.Command("ps").outputSync(),
        write: () => Deno.mkdirSync("made", { recursive: true }),
      };
      for (const [name, attempt] of Object.entries(attempts)) {
        try { attempt(); console.error("may " + name); } catch {}
      }
    });`,
  );
  const launcher = join(PROJECT, "scripts", "steward.ts");
  const args = ["run", ...launcherFlags(Deno.build.os), "--allow-write", "--preload", intruder];
  const { code, stderr } = await desk.spawn("deno", [...args, launcher, "siblings"], { cwd })
    .finished;
  assert.equal(code, 0, stderr);
  assert.deepEqual(stderr.match(/^may \w+/gm), ["may git"]);

  // A command that an earlier release installed grants only Deno.
  const earlier = args.map((flag) => flag.replace(/=deno,.*/, "=deno"));
  const run = await desk.spawn("deno", [...earlier, launcher, "siblings"], { cwd }).finished;
  assert.equal(run.code, 0, run.stderr);
});

Deno.test("under strace, no process of the sweep opens a file for writing or changes one", {
  ignore: NO_GH || lacks("strace"),
}, async () => {
  await using desk = new Desk();
  new Github(desk);
  temptingWorld(desk);
  const log = join(desk.root, "trace");
  const traced = ["-f", "-qq", "-y", "-s", "4096", "-e", "trace=%file", "-o", log];
  const { code, stderr } = await desk
    .spawn(findProgram("strace"), [...traced, join(PROJECT, "scripts", "steward.ts"), "sweep"])
    .finished;
  assert.equal(code, 0, stderr);

  const calls = Deno.readTextFileSync(log).split("\n");
  const changing =
    /O_WRONLY|O_RDWR|O_CREAT|O_TRUNC|\b(creat|mkdir|rename|unlink|rmdir|link|symlink|f?chmod|utime|truncate|mknod)\w*\(/;
  // Deno keeps its own cache of compiled code, outside the grants.
  const harmless = (call) => call.includes(desk.env.DENO_DIR) || /"\/dev\/(null|tty)"/.test(call);
  assert.deepEqual(
    calls.filter((call) => changing.test(call.replace(/execve\(.*/, "")) && !harmless(call)),
    [],
  );

  const started = new Set(
    calls.flatMap((call) => call.match(/execve\("[^"]*\/(git|gh)",/)?.[1] ?? []),
  );
  assert.deepEqual([...started].sort(), ["gh", "git"]);
});

Deno.test("git and gh can be asked only what is on their lists, with no name as an option", async () => {
  using desk = new Desk();
  const { path } = desk.repo();
  await assert.rejects(readGit(path, "gc"), /not read-only/);
  await assert.rejects(readGit(path, "hash-object", { flags: ["-w"] }), /not read-only/);
  await assert.rejects(readGit(path, "log", { flags: ["--output=x"] }), /not read-only/);
  await assert.rejects(readGit(path, "ls-remote", { names: ["--upload-pack=x"] }), /as an option/);
  await assert.rejects(readGh("pr merge"), /not read-only/);
  await assert.rejects(readGh("api user", { options: { method: "PATCH" } }), /not read-only/);
});
