/** Which branch a stash was made on. Only its message tells. Pure. */

/** The branch that a stash's message names, or undefined for one made on a detached HEAD. */
export function stashBranchIn(message: string): string | undefined {
  return /^(?:WIP on|On) (\S+):/.exec(message)?.[1];
}

/**
 * Whether a stash that names `named` may be from `branch`. Older git, such as 2.34, writes only the
 * last part of a name with slashes.
 */
export function mayBeStashOf(named: string | undefined, branch: string | undefined): boolean {
  return named === branch || (named !== undefined && branch?.endsWith(`/${named}`) === true);
}
