# How the plugin finds and starts Deno. Sourced by run.sh and bin/steward.

GET_DENO='Steward needs Deno 2.9 or newer. Get it from https://deno.com or with npm install -g deno, then restart Claude Code.'

has_deno() {
  command -v deno >/dev/null && return
  # Deno's installer puts it here, and a client started before that has the old PATH.
  PATH=$PATH:$HOME/.deno/bin
  command -v deno >/dev/null
}

# Usage: exec_granted NAME FILE [ARG...]
# Becomes Deno, with NAME's grants. Needs $root and, for a hook, $config.
exec_granted() {
  name=$1
  shift
  case $name:$OS in
    # generated:start (deno task generate)
    steward:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-run=deno" "$@" ;;
    steward:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-run=deno" "$@" ;;
    session_start:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-write=$config/handoffs" "--allow-run=git" "$@" ;;
    session_start:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-write=$config/handoffs" "--allow-run=git" "$@" ;;
    budget:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-write=$config/steward" "$@" ;;
    budget:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-write=$config/steward" "$@" ;;
    observe:Windows_NT) set -- --no-prompt "--allow-read=$config" "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-write=$config/steward" "$@" ;;
    observe:*) set -- --no-prompt "--allow-read=$config" "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-write=$config/steward" "$@" ;;
    guard:Windows_NT) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*,USERPROFILE,APPDATA,LOCALAPPDATA" --ignore-env "--allow-run=git,gh,tasklist" "$@" ;;
    guard:*) set -- --no-prompt --allow-read "--allow-env=HOME,CLAUDE_*,STEWARD_*,SESSION_SWEEP_*,XDG_CONFIG_HOME,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_*" --ignore-env "--allow-run=git,gh,ps" "$@" ;;
    # generated:end
  esac
  export DENO_NO_UPDATE_CHECK=1
  exec deno run -q --config "$root/deno.json" "$@"
}
