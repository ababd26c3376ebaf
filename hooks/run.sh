#!/bin/sh
# Usage: run.sh HOOK [REFUSAL], or run.sh snapshot MOMENT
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

# A payload's field, with its escapes undone and forward slashes for backslashes.
text_of() {
  printf '%s\n' "$2" | LC_ALL=C sed -E \
    -e 's/.*"'"$1"'":"(([^"\]|\\.)*)".*/\1/' -e 's/\\\\ / /g' -e 's/\\\\\\n/ /g' -e 's/\\\\/\//g' \
    -e 's/\\[nr]/;/g' -e 's/\\t/ /g' -e 's/\\"/"/g'
}

# Sets $path to the word $1 as seen from the folder $2.
resolve() {
  case $1 in
    "~" | "~/"*) path=$HOME${1#?} ;;
    "@top"*) path=$top${1#@top} ;;
    /* | ?:/*) path=$1 ;;
    *) path=$2/$1 ;;
  esac
}

# Whether a path or pattern is a checkout, its .git, a folder of checkouts, or above this one.
holds_checkout() {
  for each in "$1" ${1%/\*}; do
    case $each in */.git | */.git/) return 0 ;; esac
    [ -d "$each" ] || continue
    for marker in "$each"/.git "$each"/*/.git; do [ -e "$marker" ] && return 0; done
    above=$top
    while [ "$above" != "${above%/*}" ]; do
      above=${above%/*}
      [ "$each" -ef "$above/" ] && return 0
    done
  done
  return 1
}

# Whether a word that is given to rm, a loop or a variable leads to a checkout on disk.
names_checkout() (
  cwd=$(text_of cwd "$1") here=$cwd top=$cwd IFS=' ' role= one= two= three=
  until [ -e "$top/.git" ] || [ "$top" = "${top%/*}" ]; do top=${top%/*}; done
  # Splits the command into words. A variable or braces within a path may be any name.
  set -f
  set -- $(text_of command "$1" | LC_ALL=C sed -E -e "s/[\"']//g" \
    -e 's/\$\{?(HOME|env:USERPROFILE)\}?/~/g' -e 's/\$\{?PWD\}?|\$\(pwd\)|`pwd`/./g' \
    -e 's/\$\(git rev-parse --show-toplevel\)/@top/g' \
    -e 's/\/\$\{?[A-Za-z_][A-Za-z0-9_]*\}?|\/\{[^ }]*,[^ }]*\}\*?/\/*/g' \
    -e '/ \{[^ }]*,/s/[{},]/ /g' -e 's/[;&|()`]/ ; /g' -e 's/=/ = /g')
  set +f
  IFS=
  for word; do
    case $word in
      rm | */rm | [Rr]emove-[Ii]tem | in | =) role=target ;;
      cd | pushd | [Ss]et-[Ll]ocation) role=folder from=$here ;;
      ";") role= ;;
      -*) ;;
      *)
        # The quotes are gone, so a path with spaces is tried as this word with those before it.
        four=${three:+$three $word} three=${two:+$two $word} two=${one:+$one $word} one=$word
        for name in "$one" "$two" "$three" "$four"; do
          [ -n "$role" ] && [ -n "$name" ] || continue
          if [ "$role" = folder ]; then
            resolve "$name" "$from"
            [ -d "$path" ] && here=$path
          else
            resolve "$name" "$here" && holds_checkout "$path" && return 0
            # The cd may have ended with a subshell. `cd build && rm -rf *` is too common to count.
            case $name in . | ./* | \**) continue ;; esac
            resolve "$name" "$cwd" && holds_checkout "$path" && return 0
          fi
        done
        ;;
    esac
  done
  return 1
)

# Whether a payload's shell command may remove a checkout. lib/guard/removals.ts has the last word.
may_remove_checkout() {
  case $1 in *'"tool_input"'*remove* | *'"tool_input"'*rm* | *[Rr]emove-[Ii]tem*) ;; *) return 1 ;; esac
  words=$(words_of command "$1") || return 0
  case $words in
    *" worktree remove "*) return 0 ;;
    *" rm -r "* | *" rm "*" -r "*) ;;
    *) return 1 ;;
  esac
  case $words in *worktree* | *" .claude "*) return 0 ;; esac
  names_checkout "$1" && return 0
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
  # Somebody who has only Codex has no such folder yet.
  [ -n "$CLAUDE_CONFIG_DIR" ] || [ -d "$home/.claude" ] || mkdir -m 700 "$home/.claude" 2>/dev/null
  cd "${CLAUDE_CONFIG_DIR:-$home/.claude}" >/dev/null || return
  config=$PWD
  # Deno splits a grant at a comma, and Git Bash spells paths its own way. `.` has neither fault.
  case $OS$PWD in Windows_NT* | *,*) cd -P . && config=. ;; esac
  export CLAUDE_CONFIG_DIR="$PWD"
}

start() {
  exec_granted "$hook" "$root/hooks/$hook.ts"
}

# Whether the payload is Codex's, by the same signs as in lib/session/client.ts.
is_codex() {
  transcript=${payload#*'"transcript_path":"'}
  [ "$transcript" = "$payload" ] && case $payload in *'"turn_id":'*) return 0 ;; *) return 1 ;; esac
  transcript=${transcript%%\"*}
  case ${transcript##*[/\\]} in rollout-*) ;; *) return 1 ;; esac
}

refuse() {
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
  tell
}

if [ "$hook" = snapshot ]; then
  . "$root/hooks/snapshot.sh"
  snapshot_at "$2"
  exit
fi

if [ "$hook" = guard ]; then
  payload=$(cat)
  case $refusal$payload in
    ask*'"tool_name":"Bash"'* | ask*'"tool_name":"PowerShell"'*)
      may_remove_checkout "$payload" || exit 0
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
