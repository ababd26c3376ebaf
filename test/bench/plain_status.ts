// The baseline: read each record, and run one plain `git status` in each worktree, in turn.

const store = Deno.env.get("SESSION_SWEEP_STORE");
const below = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => `${folder}/${name}`);

for (const file of below(store).flatMap(below).flatMap(below)) {
  const { worktreePath: cwd } = JSON.parse(Deno.readTextFileSync(file));
  if (cwd) new Deno.Command("git", { args: ["status", "--porcelain"], cwd }).outputSync();
}
