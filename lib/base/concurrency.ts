/** Runs a task when one of a fixed number of places is free. */
export type Limiter = <T>(task: () => Promise<T>) => Promise<T>;

/** A {@linkcode Limiter} with `size` places, served in order of arrival. */
export function createLimiter(size: number): Limiter {
  const waiting: (() => void)[] = [];
  let free = size;
  return async (task) => {
    if (free > 0) free--;
    else await new Promise<void>((proceed) => waiting.push(proceed));
    try {
      return await task();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}

/** Remembers the answer for each key, so that a question asked twice is put once. */
export function memoize<Key, Value>(answer: (key: Key) => Value): (key: Key) => Value {
  const answers = new Map<Key, Value>();
  return (key) => {
    if (!answers.has(key)) answers.set(key, answer(key));
    return answers.get(key) as Value;
  };
}
