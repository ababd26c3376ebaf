/** A failure that the user can act on. The message reads action, colon, state. */
export class StewardError extends Error {
  override readonly name: string = "StewardError";
  /** 1: refused or failed. 2: wrong usage, or nothing could be read. */
  readonly exitCode: 1 | 2;
  /** What to do about it. */
  readonly fix: string | undefined;

  constructor(message: string, options: { fix?: string; exitCode?: 1 | 2; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.exitCode = options.exitCode ?? 1;
    this.fix = options.fix;
  }
}

/** The command was called wrongly, or its input could not be read at all. */
export class UsageError extends StewardError {
  override readonly name: string = "UsageError";

  constructor(message: string, fix?: string) {
    super(message, { fix, exitCode: 2 });
  }
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Has a failure begin with what was being done, such as `Cannot send refunds`. */
export async function withAction<T>(action: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const fix = error instanceof StewardError ? error.fix : undefined;
    throw new StewardError(`${action}: ${messageOf(error)}`, { fix, cause: error });
  }
}
