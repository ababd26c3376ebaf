/** Reading hundreds of records on two threads. On one, that is a quarter of a sweep's time. */

import { type DesktopRecord, readDesktopRecord } from "./record.ts";

/** With fewer, a second thread would start too late to help. */
const FEWEST_TO_SHARE = 100;
const HELPER = "steward-records";

type RecordPath = Pick<DesktopRecord, "path" | "workspace">;

interface SharedWork {
  files: readonly RecordPath[];
  /** The index of the next file that no thread has taken. */
  next: Int32Array;
}

/** By index. A file that has gone has no record. */
type RecordsRead = Map<number, DesktopRecord | undefined>;

/** Reads the records, in the order given. */
export async function readDesktopRecords(files: readonly RecordPath[]): Promise<DesktopRecord[]> {
  const shared = files.length < FEWEST_TO_SHARE ? undefined : await readWithHelper(files);
  // If the helper failed, what it had taken is read here.
  return files.flatMap(({ path, workspace }, index) =>
    shared?.get(index) ?? readDesktopRecord(path, workspace) ?? []
  );
}

async function readWithHelper(files: readonly RecordPath[]): Promise<RecordsRead> {
  const work: SharedWork = { files, next: new Int32Array(new SharedArrayBuffer(4)) };
  // This very module, since packing and compiling follow imports and would miss another.
  const helper = new Worker(import.meta.url, { type: "module", name: HELPER });
  const answer = Promise.withResolvers<RecordsRead>();
  helper.onmessage = ({ data }) => answer.resolve(data);
  helper.onerror = (event) => {
    event.preventDefault();
    answer.resolve(new Map());
  };
  helper.postMessage(work);
  const own = readShare(work);
  const theirs = own.size < files.length ? await answer.promise : [];
  helper.terminate();
  return new Map([...own, ...theirs]);
}

function readShare({ files, next }: SharedWork): RecordsRead {
  const read: RecordsRead = new Map();
  for (;;) {
    const index = Atomics.add(next, 0, 1);
    const file = files[index];
    if (!file) return read;
    read.set(index, readDesktopRecord(file.path, file.workspace));
  }
}

if (self.name === HELPER) {
  const thread = self as unknown as Worker;
  thread.onmessage = ({ data }) => thread.postMessage(readShare(data));
}
