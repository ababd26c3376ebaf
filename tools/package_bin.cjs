#!/usr/bin/env node
// The `steward` of the npm package. It is for Node since npm can make a command of that on every
// system. Where there is a shell, it hands over to hooks/bin/steward, which starts sooner.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const process = require("node:process");

const root = path.dirname(__dirname);
const [, command, ...args] = process.argv;

/** Points npm's link at the script, so that later runs do without Node. */
function relink(script) {
  try {
    const folder = fs.realpathSync(path.dirname(command));
    if (!fs.lstatSync(command).isSymbolicLink()) return;
    const link = path.join(folder, `.steward-${process.pid}.partial`);
    fs.symlinkSync(path.relative(folder, script), link);
    fs.renameSync(link, command);
  } catch {
    // The folder is not this user's to change, so every run goes through Node.
  }
}

function startInShell() {
  const script = path.join(root, "hooks", "bin", "steward");
  relink(script);
  return spawn("/bin/sh", [script, ...args], { stdio: "inherit" });
}

function startOnWindows() {
  const deno = require.resolve(`@deno/win32-${process.arch}/deno.exe`);
  const grants = require("./windows_grants.json")
    .map((flag) => flag.replace("=deno,", () => `=${deno},`));
  const script = path.join(root, "scripts", "steward.js");
  return spawn(
    deno,
    ["run", "-q", "--no-config", "--node-modules-dir=manual", ...grants, script, ...args],
    { stdio: "inherit", env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", STEWARD_DENO: deno } },
  );
}

const child = process.platform === "win32" ? startOnWindows() : startInShell();
// Ctrl-C reaches the child from the terminal, and it has work to finish before it ends.
process.on("SIGINT", () => {});
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 1));
