# When snapshot.ts is started, and whether the session waits for it. Sourced by run.sh.

# Whether the payload's shell command can discard work. A yes too many costs one look.
may_discard() {
  text='([^"\\]|\\.)*' arguments='(([^;&|"\\]|\\.)* )?' end='([^a-z0-9_.-]|$)'
  programs='rm|rmdir|unlink|shred|truncate|mv|cp|rsync|dd|tee|rimraf|del|-delete|(ba|z)?sh|pwsh'
  programs="$programs|trash|patch|unzip|tar -?[a-z]*x[a-z]*|ln -[a-z]*f[a-z]*|env pull|rd|erase"
  programs="$programs|(remove|move|copy)-item|(set|clear)-content|out-file|gh (pr merge|pr checkout|repo sync)"
  programs="$programs|(make|run|just|task|npm|pnpm|yarn|bun) [a-z:-]*(clean|reset)[a-z:-]*"
  git='reset|clean|restore|checkout(-index)?|switch|stash|rebase|merge|pull|revert|cherry-pick|am'
  git="$git|apply|gc|prune|update-ref|read-tree|submodule|sparse-checkout|filter-(branch|repo)"
  git="$git|worktree (remove|prune)|reflog (expire|delete)|branch $arguments-(-delete|-force|[a-z]*[dfmc])"
  word="($text([^a-z0-9_.\"\\\\-]|\\\\[nt\"\\\\]))?($programs|git(\\.exe)? $arguments($git))$end"
  start="($text([;&|(]|\\\\n))? *(([a-z_]+=[^ \"]*|sudo|env|time|then|do|uv run|npx) +)*"
  runners='python[0-9.]*|node|ruby|perl|php|tsx|bun|deno run|source'
  script="$start([a-z0-9_.~\$-]*/[a-z_.]|($runners) +(-([a-z]*[ceiu]|A)? |--allow|[^ -]))"
  overwrite="($text[^>=2\"-])?>[|]? *([^ &>=/]|/[^d]|/d[^e])"
  printf '%s\n' "$payload" | LC_ALL=C grep -Eiq "\"command\": ?\"($word|$script|$overwrite)"
}

# Whether the payload's batch of tools has one that can write.
may_have_written() {
  for tool in Bash PowerShell Edit MultiEdit Write NotebookEdit apply_patch Agent Task EnterW mcp__; do
    case $payload in *'"tool_name":"'$tool*) return 0 ;; esac
  done
  return 1
}

# Whether a call of this session's is to be looked into, or a background run has left a word for it.
has_check_due() {
  for check in "$store"/due/*@*; do
    [ -e "$check" ] || continue
    check=${check##*/}
    case $payload in *\""${check%@*}"\"*) return 0 ;; esac
  done
  return 1
}

# A payload's field, with its escapes undone and forward slashes for backslashes.
text_of() {
  printf '%s\n' "$2" | LC_ALL=C sed -E \
    -e 's/.*"'"$1"'":"(([^"\]|\\.)*)".*/\1/' -e 's/\\\\ / /g' -e 's/\\\\\\n/ /g' -e 's/\\\\/\//g' \
    -e 's/\\[nr]/;/g' -e 's/\\t/ /g' -e 's/\\"/"/g'
}

# Whether a checkout of this session's repository has gone since its last snapshot.
has_lost_worktree() {
  cwd=
  for watch in "$store"/checkouts/*/watch; do
    [ -f "$watch" ] || continue
    { IFS= read -r checkout && IFS= read -r primary; } <"$watch"
    [ -e "$checkout/.git" ] && continue
    above=${cwd:=$(text_of cwd "$payload")}
    until [ "$above" = "${above%/*}" ]; do
      [ "$above" -ef "$primary" ] && return 0
      above=${above%/*}
    done
  done
  return 1
}

take_step() (
  . "$root/hooks/grants.sh"
  has_deno && enter_config || exit 0
  [ "$1" != background ] || ignore_own_folders
  printf '%s' "$payload" | exec_granted snapshot "$root/hooks/snapshot.ts" "$1"
)

# Detached, and not one of the client's own background hooks, which it kills when it exits.
take_in_background() {
  (trap '' HUP && take_step background) </dev/null >/dev/null 2>&1 &
}

# Usage: snapshot_at MOMENT
snapshot_at() {
  payload=$(cat)
  find_store
  case $1 in
    call)
      case $payload in *'"tool_name":"ExitWorktree"'*) ;; *) may_discard || return 0 ;; esac
      take_step before
      ;;
    prompt)
      if has_check_due || has_lost_worktree; then take_step tell; fi
      take_in_background
      ;;
    tool | batch)
      # Claude Code goes on to report the whole batch. Codex has no such event.
      case $1$payload in tool*\""${CLAUDE_CODE_SESSION_ID:-no such session}"\"*) return 0 ;; esac
      if has_check_due; then take_step tell; fi
      if may_have_written; then take_in_background; fi
      ;;
    stop) take_in_background ;;
  esac
}
