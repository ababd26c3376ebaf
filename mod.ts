/**
 * Steward looks after the life of Claude Code sessions, and never loses work.
 *
 * @module
 */

export { StewardError } from "./lib/system/errors.ts";
export { findPlaces, type Places } from "./lib/system/places.ts";
