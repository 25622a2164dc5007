# Installs the away-team executable for this user. It needs no administrator, and leaves PATH as it is.
param(
  # A release's version. The default is the latest.
  [string]$Version,
  # The URL or the folder that holds the archives and SHA256SUMS.
  [string]$From = $env:AWAY_TEAM_FROM,
  # Where the executable goes.
  [string]$To = (Join-Path $env:LOCALAPPDATA 'Programs/away-team')
)

# The release build fills this in.
$repository = ''

# A block of its own keeps these settings out of a session that pipes this into iex. Cut off, it does not parse.
& {
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue'
  if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') {
    throw 'PowerShell is constrained here, so this script cannot run. Unpack away-team.exe from the archive into any folder.'
  }
  $Version = $Version.TrimStart('v')
  if (-not $From) {
    if (-not $repository) { throw 'This script knows no release address. Name one with -From URL or -From FOLDER.' }
    $From = if ($Version) { "$repository/releases/download/v$Version" } else { "$repository/releases/latest/download" }
  }
  $cpu = if ('ARM64' -in $env:PROCESSOR_ARCHITECTURE, $env:PROCESSOR_ARCHITEW6432) { 'arm64' } else { 'x64' }
  $archive = "away-team-windows-$cpu.zip"
  $To = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($To)
  $stage = Join-Path ([IO.Path]::GetTempPath()) "away-team-$([guid]::NewGuid())"
  $null = [IO.Directory]::CreateDirectory($stage)

  function Get-ReleaseFile([string]$name) {
    $file = Join-Path $stage $name
    if ($From -match '^https?://') { Invoke-WebRequest -UseBasicParsing -Uri "$($From.TrimEnd('/'))/$name" -OutFile $file }
    else { Copy-Item -LiteralPath (Join-Path $From $name) -Destination $file }
    $file
  }

  try {
    $line = Get-Content -LiteralPath (Get-ReleaseFile 'SHA256SUMS') | Where-Object { ($_.Trim() -split '[\s*]+')[1] -eq $archive } | Select-Object -First 1
    if (-not $line) { throw "SHA256SUMS does not list $archive. Nothing was installed." }
    $zip = Get-ReleaseFile $archive
    if ((Get-FileHash -LiteralPath $zip -Algorithm SHA256).Hash -ne $line.Trim().Substring(0, 64)) {
      throw "The checksum of $archive is wrong. Nothing was installed."
    }
    Expand-Archive -LiteralPath $zip -DestinationPath $stage
    $fresh = Join-Path $stage 'away-team.exe'
    if ($Version -and ($found = & $fresh --version) -ne $Version) { throw "That release is $found, not $Version. Nothing was installed." }

    $null = [IO.Directory]::CreateDirectory($To)
    $target = Join-Path $To 'away-team.exe'
    # Windows cannot replace a running program, but it can rename one.
    if (Test-Path -LiteralPath $target) { Move-Item -LiteralPath $target -Destination "$target.old" -Force }
    [IO.File]::Move($fresh, $target)
    Remove-Item -LiteralPath "$target.old" -ErrorAction Ignore
  } finally {
    Remove-Item -LiteralPath $stage -Recurse -Force
  }

  "Installed away-team in $To"
  if ($To -notin ($env:PATH -split ';')) { 'That folder is not on your PATH. Add it.' }
  'Next, run: away-team install'
}
