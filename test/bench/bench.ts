// `deno task bench [NAME...]`: builds its own inputs, and times whole processes side by side.
// It needs npm, gh, rg, tmux, sshd, /usr/bin/time and 6 GB of temporary space. A missed target is printed and is no failure.

import { benchFind } from "./find.ts";
import { benchPark } from "./park.ts";
import { benchRewind, benchShow } from "./rewind.ts";
import { benchLargeSend, benchSend } from "./send.ts";
import { benchHealth, benchHooks, benchSessionStart } from "./sessions.ts";
import { benchLargeCheckout, benchManySnapshots, benchMonth, benchSnapshots } from "./snapshots.ts";
import { benchLauncher, benchTurn } from "./start.ts";
import { benchSweep, benchTenfold } from "./sweep.ts";
import { benchWatch } from "./watch.ts";

const BENCHMARKS = {
  sweep: benchSweep,
  tenfold: benchTenfold,
  watch: benchWatch,
  park: () => benchPark(20_000),
  bigpark: () => benchPark(100_000),
  send: benchSend,
  bigsend: benchLargeSend,
  health: benchHealth,
  find: benchFind,
  show: benchShow,
  rewind: benchRewind,
  hooks: benchHooks,
  start: benchSessionStart,
  launcher: benchLauncher,
  turn: benchTurn,
  snapshots: benchSnapshots,
  month: benchMonth,
  manysnapshots: benchManySnapshots,
  bigsnapshots: benchLargeCheckout,
};

for (const name of Deno.args.length > 0 ? Deno.args : Object.keys(BENCHMARKS)) {
  if (!(name in BENCHMARKS)) throw new Error(`Name any of: ${Object.keys(BENCHMARKS).join(", ")}`);
  Deno.test(name, BENCHMARKS[name]);
}
