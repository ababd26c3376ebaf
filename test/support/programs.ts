// The commands' own parsers, for checking a command line without running it.

import { COMMANDS } from "../../lib/base/grants/table.ts";

/** Parses the words after `steward`, and throws if they are wrong usage. No action runs. */
export async function parseCommandLine([name, ...args]) {
  if (!Object.hasOwn(COMMANDS, name)) throw new Error(`there is no command "${name}"`);
  const { program } = await import(`../../scripts/${name}.ts`);
  const parsed = new Error("parsed");
  const command = program().configureOutput({ writeErr() {} }).hook("preAction", () => {
    throw parsed;
  });
  try {
    await command.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error !== parsed) throw error;
  }
}
