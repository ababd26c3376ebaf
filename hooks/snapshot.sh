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
  for tool in Bash PowerShell Edit MultiEdit Write NotebookEdit apply_patch Agent Task mcp__; do
    case $payload in *'"tool_name":"'$tool*) return 0 ;; esac
  done
  return 1
}

# Whether a folder of the store has a file for this session. Sets $found to it.
has_own_file() {
  for found in "$store/$1"/*@*; do
    [ -e "$found" ] || continue
    owner=${found##*/}
    case $payload in *\""${owner%@*}"\"*) return 0 ;; esac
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
  printf '%s' "$payload" | exec_granted snapshot "$root/hooks/snapshot.ts" "$@"
)

# Detached, and not one of the client's own background hooks, which it kills when it exits.
take_in_background() {
  (trap '' HUP && take_step background) </dev/null >/dev/null 2>&1 &
}

# Starts the snapshot of a turn's start. Until it is taken, a file in pending/ has the taker's pid.
begin_turn() {
  session=${payload#*\"session_id\"} && session=${session#*\"} && session=${session%%\"*}
  case $session in '' | *[!A-Za-z0-9_-]*) return 0 ;; esac
  pending=$store/pending/$session@$$
  umask 077
  if ! { { [ -d "$store/pending" ] || mkdir -p "$store/pending"; } && true >"$pending"; } 2>/dev/null; then
    take_in_background
    return
  fi
  (
    trap '' HUP
    take_step background "$session@$$"
    rm -f "$pending"
  ) </dev/null >/dev/null 2>&1 &
  [ ! -e "$pending" ] || echo $! >>"$pending"
}

# Holds a call back until that snapshot is taken, or its taker has died, or 20 seconds have passed.
wait_for_turn_start() {
  waits=0
  while has_own_file pending; do
    taker=
    { read -r taker <"$found"; } 2>/dev/null
    if [ $((waits += 1)) -le 1000 ] && kill -0 "${taker:-$$}" 2>/dev/null; then
      sleep 0.02
    else rm -f "$found" || return 0; fi
  done
}

# Usage: snapshot_at MOMENT
snapshot_at() {
  payload=$(cat)
  find_store
  case $1 in
    write) wait_for_turn_start ;;
    call)
      wait_for_turn_start
      case $payload in *'"tool_name":"ExitWorktree"'*) ;; *) may_discard || return 0 ;; esac
      take_step before
      ;;
    prompt)
      if has_own_file due || has_own_file rewound || has_lost_worktree; then take_step tell; fi
      case $payload in *'"UserPromptSubmit"'*) begin_turn ;; *) take_in_background ;; esac
      ;;
    tool | batch)
      # Claude Code goes on to report the whole batch. Codex has no such event.
      case $1$payload in tool*\""${CLAUDE_CODE_SESSION_ID:-no such session}"\"*) return 0 ;; esac
      if has_own_file due; then take_step tell; fi
      case $payload in
        # The turn goes on in another checkout, and so begins there too.
        *'"tool_name":"EnterWorktree"'*) begin_turn ;;
        *) if may_have_written; then take_in_background; fi ;;
      esac
      ;;
    stop) take_in_background ;;
  esac
}
