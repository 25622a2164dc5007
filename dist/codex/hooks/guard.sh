#!/bin/sh
# Starts the away-team guard where a hook cannot name an absolute path: in a repository's own hooks, and in plugins.
# It uses the executable if this machine has one, and otherwise the same guard as a script.
unset BUN_OPTIONS BUN_BE_BUN NODE_OPTIONS

installed="${XDG_DATA_HOME:-$HOME/.local/share}/away-team/bin/away-team"
script="${0%/*}/guard.mjs"

[ -x "$installed" ] && exec "$installed" guard "$@"
payload=$(cat)

# A call is ours if it, its hook or its run names a crew, or if a crew has been at work in its conversation.
may_be_ours() {
  case "$*" in *--agent*) return ;; esac
  [ -z "$AWAY_TEAM_RUN" ] || return 0
  case "$payload" in *'"away-team'* | *'"prompt"'*away-team* | '') return ;; esac
  # A shell call that names no crew agent can only be that of a lead, which leaves a mark.
  case "$payload" in *'"tool_name":"Bash"'*) mark=lead ;; *) mark=. ;; esac
  for conversation in "${XDG_STATE_HOME:-$HOME/.local/state}"/away-team/sessions/*; do
    case "$payload" in *"${conversation##*/}\""*) [ -e "$conversation/$mark" ] && return ;; esac
  done
  return 1
}
may_be_ours "$@" || exit 0

given() { printf '%s' "$payload"; }
# What has that name on PATH may be a shim that cannot start here. It counts only if it works.
if command -v away-team >/dev/null && verdict=$(given | away-team guard "$@"); then
  printf '%s' "$verdict"
  exit 0
fi
if [ -f "$script" ] && command -v node >/dev/null; then
  given | node "$script" "$@"
  exit
fi
if [ -f "$script" ] && command -v bun >/dev/null; then
  given | bun --config=/dev/null --no-env-file "$script" "$@"
  exit
fi

# Nothing can check the call. Other agents carry on; a crew agent's tool calls are refused, with the reason.
case "$payload" in
  *'"PreToolUse"'* | *'"toolArgs"'*) ;;
  *) exit 0 ;;
esac
case "$payload" in
  *'"SubagentHandback"'* | *'"toolResult"'*) exit 0 ;;
  *'"agent_type":"away-team'* | *'"agent_type": "away-team'* | *'"agentType":"away-team'* | *'"agentType": "away-team'*) ;;
  *) case "$*" in *--agent*) ;; *) exit 0 ;; esac ;;
esac
reason='Denied: the away-team guard cannot run here. Return Blocked: the user must install away-team or Node 20.'
case "$payload" in
  *'"toolArgs"'*) printf '{"permissionDecision":"deny","permissionDecisionReason":"%s"}\n' "$reason" ;;
  *) printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"%s"}}\n' "$reason" ;;
esac
