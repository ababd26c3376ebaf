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
  ['cd "$(git rev-parse --show-toplevel)/.claude/worktrees" && rm -rf one', ["one"]],
  ['cd "$(git rev-parse --show-toplevel)" && rm -rf .claude', ["one", "two"]],
  [`rm ${ONE} -rf`, ["one"]],
  [`rm -f ${ONE} --recursive`, ["one"]],
  [`w=${ONE}; rm -v -r "\${w:?}"`, ["one"]],
  [`n=$((1<<20))\nrm -rf ${ONE}`, ["one"]],
  [`bash <<EOF\nrm -rf ${ONE}\nEOF`, ["one"]],
  [`w=${ONE}; sudo bash -euo pipefail <<-EOF\n\trm -rf "$w"\n\tEOF`, ["one"]],
  [`bash <<EOF\nw=${ONE}\nrm -rf "\\$w"\nEOF`, ["one"]],
  [`export w=${ONE}; sh -s a <<'EOF'\nrm -rf "$w"\nEOF`, ["one"]],
  [`zsh <<< 'rm -rf ${ONE}'`, ["one"]],
  [`cat <<EOF | sh\nrm -rf ${ONE}\nEOF`, ["one"]],
  [`echo "rm -rf ${ONE}" | bash`, ["one"]],
  [`eval "$(cat <<EOF\nrm -rf ${ONE}\nEOF\n)"`, ["one"]],
  [`trap 'rm -rf ${ONE}' EXIT`, ["one"]],
  [`rm -rf ${ONE}/{.,}*`, ["one"]],
  [`rm -rf ${ONE}/{*,.*}`, ["one"]],
  [`case a in a) rm -rf ${ONE};; esac`, ["one"]],
];

/** Each folder, a command that starts there, and the worktrees that it removes. */
export const REMOVING_FROM = [
  [".claude/worktrees", "rm -rf one", ["one"]],
  [".claude", "rm -rf w*", ["one", "two"]],
  [ONE, "rm -rf ../two", ["two"]],
  [ONE, "cd .. && rm two -r", ["two"]],
  [ONE, 'rm -rf "$(pwd)"', ["one"]],
  [ONE, "rm -rf *", ["one"]],
  [`${ONE}/src`, 'rm -rf "$(git rev-parse --show-toplevel)"', ["one"]],
];

/** Tidying inside a worktree. */
export const TIDYING = [
  "rm -rf node_modules",
  "rm -rf dist/* *.log",
  'rm -rf "$tmp"',
  `tmp=$(mktemp -d); trap 'rm -rf "$tmp"' EXIT`,
  "rm -rf dist/{.,}*",
  'tmp=$(mktemp -d); rm -rf "${tmp:?}"',
  "find . -name __pycache__ -exec rm -rf {} +",
  "find . -type d -empty | xargs rm -rf",
  'ls build | while read f; do rm -rf "build/$f"; done',
];

/** Commands that remove worktrees which only a run could name. */
export const UNCLEAR = [
  'git worktree remove "$UNSET"',
  'git worktree remove "$(cat list)"',
  "git worktree list | cut -d' ' -f1 | xargs -n1 git worktree remove",
  'cd "$UNSET" && git worktree remove one',
  'rm -rf "$UNSET/.claude/worktrees/one"',
  'rm -rf "$WORKTREE"',
  "rm -rf .claude/worktrees/{$a,b}",
  "for d in .claude/worktrees/*; do echo $d; done | xargs rm -rf",
  "find .claude/worktrees -maxdepth 1 -exec rm -rf {} +",
  'cd "$UNSET/.claude/worktrees" && rm -rf other',
  'cd "$UNSET" && rm -rf .claude',
  'cd "$WORKTREE" && rm -rf *',
  "cd .claude/work* && rm -rf one",
  "for n in one two; do (cd .claude/worktrees/$n && rm -rf *); done",
  'all=(.claude/worktrees/*); rm -rf "${all[@]}"',
  'rm -rf "$CLAUDE_PROJECT_DIR/.claude"',
  'rm -rf "$WORKTREE_ROOT/one"',
  'rm -rf ".claude/$UNSET"',
  'ls -d .claude/worktrees/* | while read d; do rm -rf "$d"; done',
  'ls -d .claude/worktrees/* | sort | while read d; do rm -rf "$(realpath "$d")"; done',
  'while read -r d; do rm -rf "$d"; done < <(git worktree list)',
  'for d in .claude/worktrees/*/; do rm -rf "${d%/}"; done',
  "rm -rf $(git worktree list | cut -d' ' -f1)",
  "cd .claude/worktrees && ls | xargs rm -rf",
  "cd .claude/worktrees; for d in $(ls); do rm -rf $d; done",
  "cd .claude/worktrees && find . -maxdepth 1 -mtime +7 -exec rm -rf {} +",
  "find .claude/worktrees -name 'o*' -exec sh -c 'rm -rf \"$1\"' _ {} \\;",
  "find .claude/worktrees -mindepth 1 ! -name two | xargs rm -rf",
  `cd ${ONE} && ls .. | xargs -I % rm -rf ../%`,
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
  ...TIDYING,
  ...TIDYING.map((command) => `cd ${ONE} && ${command}`),
  'cd "$WORKTREE" && rm -rf node_modules',
  "for n in one two; do (cd .claude/worktrees/$n && rm -rf dist); done",
  'tmp=$(mktemp -d); rm -rf "$tmp/.claude"',
  'rm -rf ".claude/cache-$UNSET" ".claude/worktrees/$UNSET.log"',
  'rm -rf "$UNSET/.claude/cache"',
  'git worktree list; rm -rf "$tmp"',
  "git worktree list; ls build | xargs rm -rf",
  'ls -d .claude/worktrees/* | while read d; do rm -rf "$d/node_modules"; done',
  "find .claude/worktrees -name node_modules -prune -exec rm -rf {} +",
  'cd .claude/worktrees; tmp=$(mktemp -d); rm -rf "$tmp"',
];

/** Commands that discard files, but no folder. */
export const DISCARDING = [
  "rm x",
  "rm -f a.txt b.txt",
  "unlink x",
  "find . -name '*.bin' -delete",
  "git reset --hard",
  "git -C src checkout -- .",
  "git restore .",
  "git switch -f main",
  "git stash drop",
  "Remove-Item -Force x",
  "del x",
];

/** Commands for which Deno must not even start. */
export const UNRELATED = [
  "ls",
  "git worktree list",
  `cd ${ONE} && npm test`,
  "git status && git commit -m Tidy",
  "git remote remove origin",
  "git worktree add ../form && terraform plan",
  "docker run --rm -v .claude/worktrees/one:/w image",
  "cat .claude/settings.json",
];
