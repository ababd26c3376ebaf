/** Reading and replacing a record's file, which the app may write at any moment. */

import { MAX_RECORD_BYTES } from "../../adapters/desktop/record.ts";
import { StewardError } from "../../base/errors.ts";
import { lstat, readBytes } from "../../base/files/read.ts";
import { replaceFile } from "../../base/files/write.ts";

/** The app wrote the record after Steward had read it. */
export class RecordChangedError extends StewardError {
  constructor() {
    super("it changed since it was read");
  }
}

/** A record's bytes. */
export function readRecordBytes(path: string): Uint8Array {
  if (lstat(path)?.isSymlink) throw new StewardError("its file is a link");
  const bytes = readBytes(path, MAX_RECORD_BYTES);
  if (!bytes) throw new StewardError("its file is gone");
  return bytes;
}

/** Replaces a record in one step, keeping its mode, if it still holds `expected`. */
export function replaceRecord(path: string, expected: Uint8Array, bytes: Uint8Array): void {
  replaceFile(path, bytes, {
    mode: (lstat(path)?.mode ?? 0o600) & 0o777,
    beforeReplace() {
      const current = readRecordBytes(path);
      const same = current.length === expected.length &&
        current.every((byte, at) => byte === expected[at]);
      if (!same) throw new RecordChangedError();
    },
  });
}
