# How the plugin finds and starts Deno. Sourced by run.sh and bin/steward.

GET_DENO='Steward needs Deno 2.9 or newer. Get it from https://deno.com or with npm install -g deno, then restart Claude Code.'

# Sets $deno, from $root. Also adds the installers' usual folders to the end of PATH, for Deno and
# gh: the desktop app's PATH may lack them, as does that of a client started before they came.
has_deno() {
  set -- "$HOME/.deno/bin" "${HOMEBREW_PREFIX:-/opt/homebrew}/bin" "$HOME/.local/bin" \
    "$HOME/.local/share/mise/shims" "$HOME/.asdf/shims" "$HOME/.volta/bin" "$HOME/.nix-profile/bin"
  # On macOS these two are missing from an app's PATH as well.
  [ -d /System/Library ] && set -- "$@" /usr/local/bin /opt/local/bin
  for folder; do
    case :$PATH: in *:"$folder":*) ;; *) [ -d "$folder" ] && PATH=$PATH:$folder ;; esac
  done
  # The one that steward setup ran on, or the binary that npm put in or beside the package.
  set -- "$setup_deno" "$root"/node_modules/@deno/*/deno*
  case $root in */node_modules/*) set -- "$@" "${root%/node_modules/*}"/node_modules/@deno/*/deno* ;; esac
  for deno; do [ -x "$deno" ] && break; deno=deno; done
  # Deno splits a grant at a comma, so such a path is granted by its name.
  case $deno in *,*) PATH=${deno%/*}:$PATH deno=deno ;; esac
  command -v "$deno" >/dev/null
}

# Usage: exec_granted NAME FILE [ARG...]
# Becomes Deno, with NAME's grants. Needs $root, $deno and, for a hook, $config and $store.
exec_granted() {
  name=$1 file=$2
  shift 2
  # Git Bash would turn /c/code into C:/code by itself, but not if MSYS_NO_PATHCONV is set.
  if [ "$OS" = Windows_NT ]; then
    case $root in /*) root=$(cygpath -m "$root") file=$(cygpath -m "$file") ;; esac
    case $deno in /*) deno=$(cygpath -m "$deno") ;; esac
  fi
  [ "$name" != steward ] || export STEWARD_DENO="$deno"
  if [ -f "$root/deno.json" ]; then
    set -- --config "$root/deno.json" "$file" "$@"
  else
    # The npm package has JavaScript, since Deno refuses TypeScript below node_modules.
    set -- --no-config --node-modules-dir=manual "${file%.ts}.js" "$@"
  fi
  case $name:$OS in
    # generated:start (deno task generate)
    steward:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-run=$deno,git,gh,tasklist" "$@" ;;
    steward:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-run=$deno,git,gh,ps,lsof,lslocks" "$@" ;;
    session_start:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-write=$config/handoffs" "--allow-run=git" "$@" ;;
    session_start:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-write=$config/handoffs" "--allow-run=git" "$@" ;;
    budget:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-write=$config/steward" "$@" ;;
    budget:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-write=$config/steward" "$@" ;;
    observe:Windows_NT) set -- --no-prompt "--allow-read=$config" "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-write=$config/steward" "$@" ;;
    observe:*) set -- --no-prompt "--allow-read=$config" "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-write=$config/steward" "$@" ;;
    guard:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-run=git,gh,tasklist" "$@" ;;
    guard:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-run=git,gh,ps,lsof,lslocks" "$@" ;;
    snapshot:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-write=$store,$config/steward" "--allow-sys=statfs" "--allow-run=git" "$@" ;;
    snapshot:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,CODEX_HOME,CODEX_THREAD_ID,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,XDG_DATA_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-write=$store,$config/steward" "--allow-sys=statfs" "--allow-run=git" "$@" ;;
    # generated:end
  esac
  export DENO_NO_UPDATE_CHECK=1
  exec "$deno" run -q "$@"
}
