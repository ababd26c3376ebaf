/**
 * Reading the usual index directly, which spares the sweep a process for each worktree. Asking
 * `git ls-files` instead makes the sweep's benchmark take about a fifth longer.
 */

const HEADER_BYTES = 12;
const SHA1_BYTES = 20;
// See gitformat-index(5): ten 32-bit fields, the object id, 16 bits of flags, and the path.
const MODE_AT = 24;
const FLAGS_AT = 40 + SHA1_BYTES;
const PATH_AT = FLAGS_AT + 2;
const NAME_LENGTH = 0x0fff;
const SUBMODULE = 0o160000;

/**
 * The paths in a SHA-1 index that has nothing to hide: version 2, in one file, with no flag on any
 * entry and no submodule. For any other it gives undefined, and git must be asked.
 */
export function plainIndexPaths(index: Uint8Array): string[] | undefined {
  const view = new DataView(index.buffer, index.byteOffset, index.byteLength);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const text = (start: number, length: number): string =>
    decoder.decode(index.subarray(start, start + length));
  const end = index.length - SHA1_BYTES;
  if (end < HEADER_BYTES || text(0, 4) !== "DIRC" || view.getUint32(4) !== 2) return undefined;

  const paths: string[] = [];
  let at = HEADER_BYTES;
  for (let left = view.getUint32(8); left > 0; left--) {
    if (at + PATH_AT > end) return undefined;
    // With no flag set, the field is just the length.
    const length = view.getUint16(at + FLAGS_AT);
    if (length >= NAME_LENGTH || view.getUint32(at + MODE_AT) === SUBMODULE) return undefined;
    paths.push(text(at + PATH_AT, length));
    at += (PATH_AT + length + 8) & ~7;
  }
  // An extension that does not begin with a capital changes what the entries mean.
  for (; at + 8 <= end; at += 8 + view.getUint32(at + 4)) {
    if (!/^[A-Z]/.test(text(at, 1))) return undefined;
  }
  return at === end ? paths : undefined;
}
