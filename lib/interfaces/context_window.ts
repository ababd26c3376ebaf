/** The size of context that counts as full, and the evidence for it. */

/** A compaction that the client began by itself. */
export interface AutoCompaction {
  /** The size of the context that set it off. */
  tokens: number;
  model?: string;
}

/** The size of context that counts as 100%, and how that is known. */
export interface Window {
  tokens: number;
  source: "flag" | "settings" | "compaction" | "hook" | "transcript" | "assumed";
}

/** All that may be known about a session's window. */
export interface WindowEvidence {
  /** `--window`. */
  given?: number;
  /** In context now. */
  tokens: number;
  model?: string;
  /** What the transcript itself gives as the window. Claude Code's never does. */
  window?: number;
  /** What a hook was last told. */
  observed?: { model?: string; modelWindow?: number };
  compaction?: AutoCompaction;
}

/** Chooses a session's window. It reads no file. */
export type WindowRule = (evidence: WindowEvidence) => Window;
