/** Changing things on the forge. No read-only command may import this. */

import type { ForgeWriter } from "../../interfaces/forge.ts";
import { closeIssue, commentOnIssue } from "./github/write.ts";

export const FORGE_WRITER: ForgeWriter = { commentOnIssue, closeIssue };
