#!/bin/sh
# Usage: run.sh HOOK [REFUSAL]
# Starts hooks/HOOK.ts with its own grants. This is shell because it must also answer when Deno
# cannot. REFUSAL is for the guard: `deny` or `ask`, its answer when it could not look.

hook=$1
refusal=$2
root=$CLAUDE_PLUGIN_ROOT

# The words of a payload's field, in lower case, with a space on each side. Any flag that may
# mean "recursive" becomes -r, and a * that stands for all of the current folder becomes pwd.
words_of() {
  export LC_ALL=C
  printf '%s\n' "$2" | tr A-Z a-z | sed -E \
    -e 's/.*"'"$1"'":"(([^"\]|\\.)*)".*/ \1 /' -e 's/\\\\/\//g' -e 's/\\[nt]/ /g' \
    -e 's/ (\.\/)?\*[ ;&|)]/ pwd /g' -e 's/[^a-z0-9._-]+/ /g' \
    -e 's/remove-item/rm/g' -e 's/ -(-|[a-z]*)r[a-z]* / -r /g'
}

# Whether a payload's shell command may remove a worktree. lib/guard/removals.ts has the last word.
may_remove_worktree() {
  case $1 in *'"tool_input"'*remove* | *'"tool_input"'*rm* | *Remove-Item*) ;; *) return 1 ;; esac
  words=$(words_of command "$1") || return 0
  case $words in
    *" worktree remove "*) return 0 ;;
    *" rm -r "* | *" rm "*" -r "*) ;;
    *) return 1 ;;
  esac
  case $words in *worktree* | *" .claude "*) return 0 ;; esac
  folder=$(words_of cwd "$1") || return 0
  case $folder in
    *"worktrees " | *" .claude ") return 0 ;;
    *"worktrees "*) ;;
    *) return 1 ;;
  esac
  # Inside a worktree, only a path that leads to its top or out of it matters.
  case $words in *" .. "* | *" pwd "* | *" --show-toplevel "*) ;; *) return 1 ;; esac
}

# Leaves the user's project, so that nothing in it is read as configuration or left behind.
enter_config() {
  if [ "$OS" = Windows_NT ]; then home=$USERPROFILE; else home=$HOME; fi
  cd "${CLAUDE_CONFIG_DIR:-$home/.claude}" >/dev/null || return
  config=$PWD
  # Deno splits a grant at a comma, and Git Bash spells paths its own way. `.` has neither fault.
  case $OS$PWD in Windows_NT* | *,*) cd -P . && config=. ;; esac
  export CLAUDE_CONFIG_DIR="$PWD"
}

start() {
  exec_granted "$hook" "$root/hooks/$hook.ts"
}

refuse() {
  printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"%s","permissionDecisionReason":"Steward cannot tell whether this would lose work: %s"}}\n' "$refusal" "$1"
  exit 0
}

# The client lets a call through when its hook crashes or runs out of time, so neither may happen.
guard() {
  has_deno || refuse "Deno is missing. $GET_DENO"
  printf '%s' "$payload" | start &
  checker=$!
  (
    # In short sleeps, since the one under way outlives this subshell.
    waited=0
    while [ $((waited += 1)) -le 100 ]; do sleep 1; done
    kill "$checker" && sleep 2 && kill -9 "$checker"
  ) >/dev/null 2>&1 &
  watchdog=$!
  wait "$checker"
  status=$?
  kill "$watchdog" 2>/dev/null
  [ "$status" -eq 0 ] || refuse "its check failed or took too long. Run steward doctor."
}

# Puts `steward` on the Bash tool's PATH, so that allow rules can name it across plugin versions.
offer_command() {
  [ -n "$CLAUDE_ENV_FILE" ] || return 0
  folder=$(cd "$root/hooks/bin" && pwd)
  case $folder in *\'*) folder=$(printf '%s' "$folder" | sed "s/'/'\\\\''/g") ;; esac
  printf "export PATH='%s':\"\$PATH\"\n" "$folder" >>"$CLAUDE_ENV_FILE"
}

tell() {
  printf '{"systemMessage":"%s"}\n' "$GET_DENO"
}

# An old Deno complains only of a flag that it does not know.
tell_if_old() {
  case $(deno --version) in "deno "[01].* | "deno 2."[0-8].*) tell ;; *) return 1 ;; esac
}

tell_once() {
  [ "$CLAUDE_CODE_SESSION_ATTENDED" != 0 ] || return 0
  umask 077
  mkdir -p steward && mkdir steward/told-deno-missing 2>/dev/null || return 0
  tell
}

if [ "$hook" = guard ]; then
  payload=$(cat)
  case $refusal$payload in
    ask*'"tool_name":"Bash"'* | ask*'"tool_name":"PowerShell"'*)
      may_remove_worktree "$payload" || exit 0
      ;;
  esac
fi

. "$root/hooks/grants.sh"

case $hook in
  guard)
    enter_config || refuse "the configuration folder of Claude Code is missing."
    guard
    ;;
  session_start)
    offer_command
    enter_config || exit 1
    if has_deno; then (start) || tell_if_old; else tell_once; fi
    ;;
  *) if has_deno && enter_config; then start; fi ;;
esac
