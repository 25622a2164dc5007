# guard.sh for Windows: the away-team executable if this machine has one, and otherwise the same guard as a script.
$env:BUN_OPTIONS = $env:BUN_BE_BUN = $env:NODE_OPTIONS = $null

$data = if ($env:XDG_DATA_HOME) { $env:XDG_DATA_HOME } else { "$env:LOCALAPPDATA" }
$installed = "$data/away-team/bin/away-team.exe"
$script = Join-Path $PSScriptRoot 'guard.mjs'

if (Test-Path -LiteralPath $installed) { & $installed guard @args; exit $LASTEXITCODE }
if (Get-Command away-team -CommandType Application -ErrorAction Ignore) { & away-team guard @args; if ($LASTEXITCODE -eq 0) { exit 0 } }
if ((Test-Path -LiteralPath $script) -and (Get-Command node -ErrorAction Ignore)) { & node $script @args; exit $LASTEXITCODE }

# Nothing can check the call. Other agents carry on; a crew agent's tool calls are refused, with the reason.
$payload = [Console]::In.ReadToEnd()
if ($payload -notmatch '"PreToolUse"|"toolArgs"' -or $payload -match '"SubagentHandback"|"toolResult"') { exit 0 }
if ($payload -notmatch '"agent_?type": ?"away-team' -and $args -notcontains '--agent') { exit 0 }
$reason = 'Denied: the away-team guard cannot run here. Return Blocked: the user must install away-team or Node 20.'
$denial = @{ permissionDecision = 'deny'; permissionDecisionReason = $reason }
if ($payload -notmatch '"toolArgs"') { $denial = @{ hookSpecificOutput = $denial + @{ hookEventName = 'PreToolUse' } } }
$denial | ConvertTo-Json -Compress
