import { both, recorded } from "./recording.ts";

const COMMANDS = {
  status: [],
  find: [],
  show: [],
  resume: [],
  rewind: [],
  clean: [],
  sweep: [],
  unarchive: [],
  park: [],
  restore: [],
  snapshot: [],
  recover: [],
  mailbox: ["write", "list", "show", "consume", "reinit", "prune"],
  end: ["evidence", "check", "write", "amend"],
  pickup: [],
  health: ["mark", "reset"],
  budget: [],
  sds: ["plan", "run", "exit"],
  siblings: [],
  learn: ["log", "search", "list", "verify"],
  startup: [],
  setup: [],
  doctor: [],
  completions: [],
};

recorded("help", (recording) =>
  recording.table([
    "--help",
    ...Object.entries(COMMANDS).flatMap(([name, subcommands]) =>
      ["", ...subcommands].map((subcommand) => `${name} ${subcommand} --help`)
    ),
    "nosuch",
    "sweep --nosuch",
    "mailbox nosuch",
  ]));

recorded(
  "completions",
  (recording) =>
    recording.table(["bash", "zsh", "fish", "nosuch"].map((shell) => `completions ${shell}`)),
);

recorded("doctor", async (recording, world) => {
  recording.mask(/(?<=\b(?:deno|git|gh)\b[^\d$]{1,60})\d+\.\d+\.\d+/g, "<version>");
  await recording.run("doctor", { env: { SESSION_SWEEP_OWNER: "" } });
  world.record();
  world.transcript({ cwd: world.home });
  await recording.table(both("doctor"));
});
