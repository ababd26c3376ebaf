// Shell commands that the guard must notice, and ones that it must leave alone. They run in a
// primary checkout that has `.claude/worktrees/{one,two}`.

const ONE = ".claude/worktrees/one";

/** Each command, with the worktrees that it removes. */
export const REMOVING = [
  [`git worktree remove ${ONE}`, ["one"]],
  ["git worktree remove --force one", ["one"]],
  [`git  worktree\tremove -f -- "${ONE}/"`, ["one"]],
  [`git "worktree" 'remove' ${ONE}`, ["one"]],
  [`git worktree \\\n  remove ${ONE}`, ["one"]],
  ["git -C .claude -c a.b=c worktree remove worktrees/two", ["two"]],
  ["cd .claude/worktrees && git worktree remove ./one; git worktree remove two", ["one", "two"]],
  [`(cd src); git worktree remove ./${ONE} 2>&1 | tail -1`, ["one"]],
  [`git status\nw=${ONE}\ngit worktree remove "$w"`, ["one"]],
  ['for n in one two; do git worktree remove ".claude/worktrees/$n"; done', ["one", "two"]],
  [`sh -c "git worktree remove ~/code/app/${ONE}"`, ["one"]],
  ["function tidy { git worktree remove two; }; tidy", ["two"]],
  [`rm -rf ${ONE}`, ["one"]],
  [`true\nrm -rf ${ONE}/*`, ["one"]],
  [`/bin/rm --recursive "$PWD/${ONE}"`, ["one"]],
  ["rm -rf .claude/worktrees/t*", ["two"]],
  ["rm -fR .claude/worktrees/{one,two}", ["one", "two"]],
  ["rm -rf .claude/worktrees", ["one", "two"]],
  ["rm -rf .claude", ["one", "two"]],
  ["cd .claude/worktrees && rm -rf two", ["two"]],
  ['for d in .claude/worktrees/*; do rm -rf "$d"; done', ["one", "two"]],
];

/** Commands that remove worktrees which only a run could name. */
export const UNCLEAR = [
  'git worktree remove "$UNSET"',
  'git worktree remove "$(cat list)"',
  "git worktree list | cut -d' ' -f1 | xargs -n1 git worktree remove",
  'cd "$UNSET" && git worktree remove one',
  'rm -rf "$UNSET/.claude/worktrees/one"',
  'rm -rf "$WORKTREE"',
  "find .claude/worktrees -maxdepth 1 -exec rm -rf {} +",
];

/** Commands that read like a removal, and are none. */
export const LOOK_ALIKES = [
  `echo git worktree remove ${ONE}`,
  `git commit -m "Never git worktree remove one"`,
  `cat <<EOF\nrm -rf ${ONE}\nEOF`,
  `rm -rf ${ONE}/node_modules`,
  `rm ${ONE}/README.md`,
  'rm -rf "$TMPDIR/x"; git worktree list',
  "git worktree remove nonesuch",
];

/** Commands for which Deno must not even start. */
export const UNRELATED = [
  "ls",
  "git worktree list",
  `cd ${ONE} && npm test`,
  "rm -rf node_modules",
  "git remote remove origin",
  "git worktree add ../form && terraform plan",
  "docker run --rm -v .claude/worktrees/one:/w image",
  "cat .claude/settings.json",
];
