/**
 * Sharing a long list of jobs with one more thread. Each takes the next that is left. On one thread
 * the find benchmark takes a fifth longer and the sweep a tenth, for a little less processor time.
 */

interface SharedWork<Input> {
  inputs: readonly Input[];
  /** The index of the next input that no thread has taken. */
  next: Int32Array;
}

/**
 * Makes a function that does a job for each of some inputs, on two threads if there are at least
 * `fewest`. Inputs and outputs must be plain data, and the job must only read.
 *
 * Call it once, at the top of the module whose `import.meta.url` is given. The second thread loads
 * that same module, since packing and compiling follow imports and would miss another.
 */
export function onTwoThreads<Input, Output>(
  module: string,
  fewest: number,
  job: (input: Input) => Output,
): (inputs: readonly Input[]) => Promise<Output[]> {
  const doShare = ({ inputs, next }: SharedWork<Input>): Map<number, Output> => {
    const done = new Map<number, Output>();
    for (let index; (index = Atomics.add(next, 0, 1)) < inputs.length;) {
      done.set(index, job(inputs[index] as Input));
    }
    return done;
  };
  if (self.name === module) {
    const thread = self as unknown as Worker;
    thread.onmessage = ({ data }) => thread.postMessage(doShare(data));
  }

  return async (inputs) => {
    if (inputs.length < fewest) return inputs.map(job);
    const work = { inputs, next: new Int32Array(new SharedArrayBuffer(4)) };
    using helper = startHelper<Map<number, Output>>(module, work);
    const own = doShare(work);
    const done = new Map([...own, ...own.size < inputs.length && await helper.answer || []]);
    // If the helper failed, what it had taken is done here.
    return inputs.map((input, index) => done.has(index) ? done.get(index) as Output : job(input));
  };
}

/** The answer is undefined if the thread fails. */
function startHelper<Answer>(
  module: string,
  message: unknown,
): Disposable & { answer: Promise<Answer | undefined> } {
  const thread = new Worker(module, { type: "module", name: module });
  const { promise: answer, resolve } = Promise.withResolvers<Answer | undefined>();
  thread.onmessage = ({ data }) => resolve(data);
  thread.onerror = (event) => {
    event.preventDefault();
    resolve(undefined);
  };
  thread.postMessage(message);
  return { answer, [Symbol.dispose]: () => thread.terminate() };
}
