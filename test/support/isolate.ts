// Empties the test process's own environment, so that not even a test that calls the library
// directly can reach the developer's sessions, git settings or credentials.

import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

const KEPT = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|DENO_DIR|CI|STEWARD_TEST_\w+)$/i;
const LOCATES_CACHE = /^(HOME|USERPROFILE|LOCALAPPDATA|XDG_CACHE_HOME)$/i;

function variables(wanted) {
  return Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => wanted(name)));
}

function findDenoCache() {
  const { stdout } = new Deno.Command(Deno.execPath(), {
    args: ["info", "--json"],
    clearEnv: true,
    env: variables((name) => KEPT.test(name) || LOCATES_CACHE.test(name)),
  }).outputSync();
  return JSON.parse(new TextDecoder().decode(stdout)).denoDir;
}

// Test files run in threads of one process, so each step here must be safe to repeat.
if (!Deno.env.get("DENO_DIR")) Deno.env.set("DENO_DIR", findDenoCache());

const denoFolder = dirname(Deno.execPath());
const standIns = join(import.meta.dirname, "bin");
const folders = (Deno.env.get("PATH") ?? "").split(delimiter)
  .filter((path) => path !== denoFolder && path !== standIns);

/** Where the real programs are. The `deno` that npm links may be a slow wrapper. */
export const PROGRAM_FOLDERS = [denoFolder, ...folders];

// Windows has a gh.exe, and so goes without the stand-in, which is a shell script.
const hasGh = PROGRAM_FOLDERS.some((folder) => existsSync(join(folder, "gh")));

/** What every process of a test gets, besides a home. */
export const BASE_ENV = {
  ...variables((name) => KEPT.test(name)),
  PATH: [...hasGh ? [standIns] : [], ...PROGRAM_FOLDERS].join(delimiter),
  LANG: "C.UTF-8",
  DENO_NO_UPDATE_CHECK: "1",
  GIT_CONFIG_NOSYSTEM: "1",
  // No test can reach a real host, whatever URL a remote has.
  GIT_ALLOW_PROTOCOL: "file",
};

const nowhere = join(Deno.env.get("DENO_DIR"), "steward-tests-have-no-home");
const own = { ...BASE_ENV, HOME: nowhere, USERPROFILE: nowhere };
for (const [name, value] of Object.entries(own)) Deno.env.set(name, value);
for (const name of Object.keys(Deno.env.toObject())) {
  if (!(name in own) && !KEPT.test(name)) Deno.env.delete(name);
}
