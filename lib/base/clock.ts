/** Durations, in milliseconds. Every time in Steward is milliseconds since the epoch. */
export const SECOND = 1000;
export const MINUTE: number = 60 * SECOND;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

/** A duration in its largest whole unit, such as `3m` or `20d`. */
export function formatDuration(duration: number): string {
  if (duration >= DAY) return `${Math.floor(duration / DAY)}d`;
  if (duration >= HOUR) return `${Math.floor(duration / HOUR)}h`;
  if (duration >= MINUTE) return `${Math.floor(duration / MINUTE)}m`;
  return `${Math.max(0, Math.floor(duration / SECOND))}s`;
}

/** Reads `36h`, `7d`, `2 weeks` and the like. `m` is refused, since it may mean months. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?(h|hours?|d|days?|w|weeks?)$/
    .exec(text.trim().toLowerCase()) ?? [];
  const size = { h: HOUR, d: DAY, w: 7 * DAY }[unit.charAt(0)];
  return size && Number(amount) * size;
}

/** `YYYYMMDDTHHMMSSZ`: sorts by time, and is a valid file name everywhere. */
export function fileStamp(time: number): string {
  return new Date(time).toISOString().replace(/[-:]|\.\d+/g, "");
}

/** A time as git takes it: whole seconds, and not before the epoch. */
export function inSeconds(time: number): number {
  return Math.max(0, Math.floor(time / SECOND));
}

/** The time in an ISO 8601 string, or undefined for anything else. */
export function parseTime(value: unknown): number | undefined {
  const time = typeof value === "string" ? Date.parse(value) : NaN;
  return Number.isNaN(time) ? undefined : time;
}

/** The latest of some times, any of which may be unknown. */
export function latest(times: Iterable<number | undefined>): number | undefined {
  let newest: number | undefined;
  for (const time of times) {
    if (time !== undefined && (newest === undefined || time > newest)) newest = time;
  }
  return newest;
}
