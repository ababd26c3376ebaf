/** The forge that Steward asks. */

import type { Forge } from "../../interfaces/forge.ts";
import { GITHUB } from "./github/forge.ts";

export const FORGE: Forge = GITHUB;
