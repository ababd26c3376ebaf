/** The paths that commits touch. */

import { inputLines, nulFields, readGit } from "../read.ts";

/** For each tip, the paths of the commits that it reaches and `bases` do not. From one process. */
export async function listPathsSince(
  root: string,
  tips: readonly string[],
  bases: readonly string[],
): Promise<Map<string, string[]>> {
  const { stdout } = await readGit(root, "log", {
    // No path begins with a slash, so that marks a commit.
    flags: ["--format=/%H %P", "--name-only", "--no-renames", "--cc", "--root", "-z", "--stdin"],
    input: inputLines([...tips, ...bases.map((id) => `^${id}`)]),
  });
  const commits = new Map<string, { parents: string[]; paths: string[] }>();
  let paths: string[] = [];
  for (const field of nulFields(stdout).map((one) => one.replace(/^\n/, "")).filter(Boolean)) {
    if (field.startsWith("/")) {
      const [id = "", ...parents] = field.slice(1).split(" ");
      commits.set(id, { parents, paths: paths = [] });
    } else paths.push(field);
  }
  return new Map(tips.map((tip) => {
    const reached = new Set([tip]);
    for (const id of reached) commits.get(id)?.parents.forEach((parent) => reached.add(parent));
    return [tip, [...reached].flatMap((id) => commits.get(id)?.paths ?? [])];
  }));
}
