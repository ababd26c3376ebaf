import { dropEnv, readEnv } from "../env.ts";
import { StewardError } from "../errors.ts";
import { askSecret, canAsk } from "./prompts.ts";

/** From `STEWARD_PASSPHRASE`, or else from the terminal, where a new one is typed twice. */
export async function readPassphrase({ isNew }: { isNew: boolean }): Promise<string> {
  const given = readEnv("STEWARD_PASSPHRASE");
  dropEnv(/^STEWARD_PASSPHRASE$/);
  if (given !== undefined) return given;
  if (!canAsk()) {
    throw new StewardError("there is no terminal to ask for the passphrase", {
      fix: `Set STEWARD_PASSPHRASE${isNew ? ", or give an age public key with --recipient" : ""}.`,
    });
  }
  const typed = await askSecret("Passphrase for the file");
  if (!isNew || typed === await askSecret("The same again")) return typed;
  throw new StewardError("the two passphrases differ", { fix: "Run this again." });
}
