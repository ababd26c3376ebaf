import { COMMANDS } from "../../lib/base/grants/table.ts";
import { both, recorded } from "./recording.ts";

/** A command's name, and then each of its subcommands as it is typed. */
async function withSubcommands(name) {
  const command = (await import(`../../scripts/${name}.ts`)).program();
  const subcommands = command.createHelp().visibleCommands(command);
  return [name, ...subcommands.map((subcommand) => `${name} ${subcommand.name()}`)];
}

const ALL = (await Promise.all(Object.keys(COMMANDS).map(withSubcommands))).flat();

recorded("help", (recording) =>
  recording.table([
    "--help",
    ...ALL.map((command) => `${command} --help`),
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
