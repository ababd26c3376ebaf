import { outputLines, readGit } from "./read.ts";

/** The full names of the local branches whose history has the commit. */
export async function listBranchesContaining(root: string, commit: string): Promise<string[]> {
  const { stdout } = await readGit(root, "for-each-ref", {
    flags: ["--format=%(refname)", `--contains=${commit}`],
    names: ["refs/heads"],
  });
  return outputLines(stdout);
}
