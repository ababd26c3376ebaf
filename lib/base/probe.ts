import { messageOf } from "./errors.ts";

/** The answer to a question that may have failed. A failure never reads as zero or as clean. */
export type Probe<T> = { ok: true; value: T } | { ok: false; reason: string };

/** Asks, and turns a throw into a value. */
export async function probe<T>(ask: () => Promise<T>): Promise<Probe<T>> {
  try {
    return { ok: true, value: await ask() };
  } catch (error) {
    return { ok: false, reason: messageOf(error) };
  }
}

/** {@linkcode probe} for a question that needs no waiting. */
export function probeSync<T>(ask: () => T): Probe<T> {
  try {
    return { ok: true, value: ask() };
  } catch (error) {
    return { ok: false, reason: messageOf(error) };
  }
}

/** A file or folder that could not be read. */
export interface Unreadable {
  path: string;
  reason: string;
}
