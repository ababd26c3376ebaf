#!/bin/sh
# Usage: run.sh HOOK [REFUSAL], run.sh snapshot MOMENT, or run.sh session_end
# Starts hooks/HOOK.ts with its own grants. This is shell because it must also answer when Deno
# cannot. REFUSAL is for the guard: `deny` or `ask`, its answer when it could not look.

hook=$1
refusal=$2
root=$CLAUDE_PLUGIN_ROOT

# The words of the payload's shell command, in lower case, with spaces on each side of each.
command_words() {
  printf '%s\n' "$payload" | LC_ALL=C tr A-Z a-z | LC_ALL=C sed -E \
    -e 's/.*"command": ?"(([^"\]|\\.)*)".*/ \1 /' -e 's/\\./  /g' -e 's/[^a-z0-9_-]+/  /g'
}

# Whether $words may delete or discard files. A false positive only costs a start of Deno.
may_destroy() {
  case $words in
    *" rm "* | *" unlink "* | *" -delete "* | *" worktree "*" remove "*) ;;
    *" remove-item "* | *" ri "* | *" del "* | *" erase "* | *" rd "* | *" rmdir "*) ;;
    *" git "*" clean "* | *" git "*" --hard "* | *" git "*" checkout "*) ;;
    *" git "*" restore "* | *" git "*" switch "* | *" git "*" stash "*) ;;
    *) return 1 ;;
  esac
}

# Whether $words may remove whole folders. Only such a command is stopped when the guard cannot run.
may_remove_folders() {
  case $words in
    *" worktree "*" remove "* | *" git "*" clean "*) ;;
    *" rm "*" -r"* | *" rm "*" -"[dfiv]r* | *" rm "*" --recursive "*) ;;
    *" remove-item "*" -r"* | *" -recurse "*) ;;
    *) return 1 ;;
  esac
}

# Leaves the user's project, so that nothing in it is read as configuration or left behind.
enter_config() {
  if [ "$OS" = Windows_NT ]; then home=$USERPROFILE; else home=$HOME; fi
  # Somebody who has only Codex has no such folder yet.
  [ -n "$CLAUDE_CONFIG_DIR" ] || [ -d "$home/.claude" ] || mkdir -m 700 "$home/.claude" 2>/dev/null
  cd "${CLAUDE_CONFIG_DIR:-$home/.claude}" >/dev/null || return
  config=$PWD
  # Deno splits a grant at a comma, and Git Bash spells paths its own way. `.` has neither fault.
  case $OS$PWD in Windows_NT* | *,*) cd -P . && config=. ;; esac
  find_store
  export CLAUDE_CONFIG_DIR="$PWD" STEWARD_HOME="$store"
  case $OS:$store in
    Windows_NT:*,*) store=$(relative_to_here "$(cygpath -u "$store")") ;;
    *,*) store=$(relative_to_here "$store") ;;
    Windows_NT:/*) store=$(cygpath -m "$store") ;;
  esac
}

# Sets $store, by the same rules as lib/base/places.ts.
find_store() {
  if [ "$OS" = Windows_NT ]; then home=$USERPROFILE; else home=$HOME; fi
  case $STEWARD_HOME in
    /* | \\\\* | ?:*) store=$STEWARD_HOME ;;
    \~) store=$home ;;
    ?*) store=$home/${STEWARD_HOME#\~[/\\]} ;;
    *) case $OS:$XDG_DATA_HOME in
      *:/* | *:\\\\* | *:?:*) store=$XDG_DATA_HOME/steward ;;
      Windows_NT:*) store=${LOCALAPPDATA:-$home/AppData/Local}/steward ;;
      *) store=$home/.local/share/steward ;;
    esac ;;
  esac
}

relative_to_here() {
  above=$PWD steps=.
  while [ -n "$above" ] && [ "${1#"$above"/}" = "$1" ]; do above=${above%/*} steps=$steps/..; done
  printf '%s\n' "$steps${1#"$above"}"
}

# Hides from git the folders that no write has hidden yet, as an earlier release left them. No one
# hook is granted them all. Run in the config folder; lib/base/records/own_folders.ts has the list.
ignore_own_folders() (
  umask 077
  for found in steward/ handoffs/ steward-plugin/ sessions/*/events.jsonl; do
    rules=${found%/*}/.gitignore
    [ ! -e "$found" ] || [ -s "$rules" ] || [ -L "$rules" ] || echo '*' >"$rules"
  done 2>/dev/null
  return 0
)

start() {
  exec_granted "$hook" "$root/hooks/$hook.ts"
}

# Whether the payload is Codex's, by the same signs as in lib/model/session/client.ts.
is_codex() {
  transcript=${payload#*'"transcript_path":"'}
  [ "$transcript" = "$payload" ] && case $payload in *'"turn_id":'*) return 0 ;; *) return 1 ;; esac
  transcript=${transcript%%\"*}
  case ${transcript##*[/\\]} in rollout-*) ;; *) return 1 ;; esac
}

refuse() {
  [ -z "$words" ] || may_remove_folders || exit 0
  # Codex runs a command whose hook answers `ask`.
  is_codex && refusal=deny && set -- "$1 To go ahead, the user can run it in a terminal of their own."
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
  case $("$deno" --version) in "deno "[01].* | "deno 2."[0-8].*) tell ;; *) return 1 ;; esac
}

tell_once() {
  [ "$CLAUDE_CODE_SESSION_ATTENDED" != 0 ] || return 0
  umask 077
  mkdir -p steward && mkdir steward/told-deno-missing 2>/dev/null || return 0
  ignore_own_folders
  tell
}

# A client clears its screen as it exits, so after `sds exit` the summary goes to its terminal.
show_summary() {
  summary=steward/shutdown/$CLAUDE_CODE_SESSION_ID.summary
  [ -f "$summary" ] || return 0
  terminal=/dev/$(ps -o tty= -p "$CLAUDE_PID" | tr -d ' ')
  case $payload in *'"reason":"other"'*) [ ! -c "$terminal" ] || cat "$summary" >"$terminal" ;; esac
  rm -f "$summary"
} 2>/dev/null

if [ "$hook" = snapshot ]; then
  . "$root/hooks/snapshot.sh"
  snapshot_at "$2"
  exit
fi

if [ "$hook" = guard ]; then
  payload=$(cat) words=
  case $refusal$payload in
    ask*'"tool_name":"Bash"'* | ask*'"tool_name":"PowerShell"'*)
      if words=$(command_words); then may_destroy || exit 0; fi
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
    ignore_own_folders
    if has_deno; then (start) || tell_if_old; else tell_once; fi
    ;;
  session_end)
    payload=$(cat) hook=observe
    has_deno && enter_config || exit 0
    show_summary
    printf '%s' "$payload" | start
    ;;
  *) if has_deno && enter_config; then start; fi ;;
esac
