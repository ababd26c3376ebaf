import { outputLines, readGit } from "../read.ts";

/** The full names of the branches under these prefixes whose history has the commit. */
export async function listBranchesContaining(
  root: string,
  commit: string,
  prefixes: readonly string[] = ["refs/heads"],
): Promise<string[]> {
  const { stdout } = await readGit(root, "for-each-ref", {
    flags: ["--format=%(refname)", `--contains=${commit}`],
    names: prefixes,
  });
  return outputLines(stdout);
}
