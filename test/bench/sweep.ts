import assert from "node:assert/strict";
import { join } from "node:path";
import { Github } from "../support/github.ts";
import { Desk } from "../support/sessions.ts";
import { PROJECT, write } from "../support/world.ts";
import { peakMemory, race, report, reportRatio } from "./measure.ts";
import { addNodeModules, populate } from "./population.ts";

const ROUNDS = 7;

async function heavyUser(desk, scale) {
  const github = new Github(desk);
  const population = populate(desk, github, scale);
  const rows = await desk.json(["sweep"]);
  assert.equal(rows.filter(({ safe }) => safe).length, population.safe);
  return { ...population, github, sweep: () => desk.steward(["sweep", "--json"]) };
}

export async function benchSweep() {
  await using desk = new Desk();
  const { repos, worktrees, github, sweep } = await heavyUser(desk, 1);

  const baseline = ["run", "-A", "--no-config", join(PROJECT, "test", "bench", "plain_status.ts")];
  const plain = () => desk.spawn(Deno.execPath(), baseline).finished;
  reportRatio("sweep, 480 records and 120 worktrees", await race(ROUNDS, sweep, plain), 1.2);

  // Starting gh costs 0.1 s of processor time for each repository.
  const noGh = join(desk.root, "no-gh");
  Deno.chmodSync(write(join(noGh, "gh"), "#!/bin/sh\necho []\n"), 0o755);
  const env = { PATH: `${noGh}:${desk.env.PATH}` };
  const instantGh = () => desk.steward(["sweep", "--json"], { env });
  reportRatio("  with a gh that answers at once", await race(ROUNDS, instantGh, plain), 1);

  const answer = github.handlers.PullRequestList;
  const delayed = (milliseconds) => ({
    run: sweep,
    before() {
      const server = `${milliseconds ? `sleep ${milliseconds / 1000}; ` : ""}git-upload-pack`;
      for (const { path } of repos) desk.git(path, "config", "remote.origin.uploadpack", server);
      github.handlers.PullRequestList = (call) =>
        new Promise((resolve) => setTimeout(() => resolve(answer(call)), milliseconds));
    },
  });
  const [slow, quick] = await race(ROUNDS, delayed(150), delayed(0));
  report("  with 150 ms per remote connection", [slow, quick], slow - quick, "s more", 0.5);

  const installed = worktrees.slice(0, 20).map((path, index) => {
    addNodeModules(path);
    return [join(path, "node_modules"), join(desk.root, `aside${index}`)];
  });
  const moved = (from, to) => ({
    run: sweep,
    before: () => installed.forEach((paths) => Deno.renameSync(paths[from], paths[to])),
  });
  const [without, withModules] = await race(ROUNDS, moved(0, 1), moved(1, 0));
  reportRatio("  with node_modules in 20 worktrees", [withModules, without], 1.5);
}

export async function benchTenfold() {
  await using usual = new Desk();
  await using tenfold = new Desk();
  const [large, small] = [await heavyUser(tenfold, 10), await heavyUser(usual, 1)];
  reportRatio("sweep, ten times the population", await race(3, large.sweep, small.sweep), 11);
  const command = [join(PROJECT, "scripts", "steward.ts"), "sweep", "--json"];
  report("  its peak memory", [], await peakMemory(tenfold, command), "MB", 400);
  const statuses = [tenfold, usual].map((desk) => () => desk.steward(["status", "--offline"]));
  reportRatio("status, ten times the population", await race(3, ...statuses), 11);
}
