import { readChunks } from "./read.ts";

/** The SHA-256 of some text or bytes, in hex. */
export async function sha256(content: string | Uint8Array): Promise<string> {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content.slice();
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
}

/** The SHA-256 of a file of any size, in hex. */
export async function sha256OfFile(path: string): Promise<string> {
  // Only node:crypto hashes a stream, and loading it takes longer than starting Deno.
  const hash = (await import("node:crypto")).createHash("sha256");
  using file = Deno.openSync(path);
  for (const chunk of readChunks(file)) hash.update(chunk);
  return hash.digest("hex");
}

/** Random hex digits, for a name that must not clash. */
export function randomToken(length = 8): string {
  return crypto.getRandomValues(new Uint8Array(length)).toHex().slice(0, length);
}

/** 53 bits of some text, in hex. Quick to load and to run, and no defence against a forger. */
export function quickHash(text: string): string {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ low, 0x85ebca6b);
    high ^= high >>> 15;
    low ^= high >>> 9;
  }
  return ((high >>> 11) * 2 ** 32 + (low >>> 0)).toString(16);
}
