import { harmless } from "../text/escape.ts";
import { emit, screenOf } from "./output.ts";
import { truncate } from "./table.ts";

const REDRAW_EVERY = 80;
const CLEAR_LINE = "\r\x1b[2K";

/** A line on stderr that shows how far work has come, and vanishes when disposed of. */
export interface Progress extends Disposable {
  update(text: string): void;
}

/** Starts a {@linkcode Progress}. Off a terminal it shows nothing. */
export function startProgress(): Progress {
  const { width } = screenOf(Deno.stderr);
  let drawnAt: number | undefined;
  return {
    update(text) {
      const now = performance.now();
      if (width === Infinity || (drawnAt !== undefined && now - drawnAt < REDRAW_EVERY)) return;
      drawnAt = now;
      emit(Deno.stderr, CLEAR_LINE + truncate(text, width - 1));
    },
    [Symbol.dispose]() {
      if (drawnAt !== undefined) emit(Deno.stderr, CLEAR_LINE);
    },
  };
}

/** Shows the steps that `work` reports, for as long as it runs. */
export async function withProgress<T>(
  work: (onStep: (step: string) => void) => Promise<T>,
): Promise<T> {
  using progress = startProgress();
  return await work((step) => progress.update(harmless(step)));
}
