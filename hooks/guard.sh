#!/bin/sh
# Starts the away-team guard where a hook cannot name an absolute path: in a repository's own hooks, and in plugins.
# It uses the executable if this machine has one, and otherwise the same guard as a script.
unset BUN_OPTIONS BUN_BE_BUN NODE_OPTIONS

installed="${XDG_DATA_HOME:-$HOME/.local/share}/away-team/bin/away-team"
script="${0%/*}/guard.mjs"

[ -x "$installed" ] && exec "$installed" guard "$@"
# What has that name on PATH may be a shim that cannot start here. It counts only if it works.
if command -v away-team >/dev/null && verdict=$(away-team guard "$@"); then
  printf '%s' "$verdict"
  exit 0
fi
if [ -f "$script" ]; then
  command -v node >/dev/null && exec node "$script" "$@"
  command -v bun >/dev/null && exec bun --config=/dev/null --no-env-file "$script" "$@"
fi

# Nothing can check the call. Other agents carry on; a crew agent's tool calls are refused, with the reason.
payload=$(cat)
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
