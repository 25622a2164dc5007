#!/bin/sh
# Installs the away-team executable for this user. It needs no root, and changes no shell profile.
set -eu

# The release build fills this in.
repository=''

usage() {
  cat <<'EOF'
Usage: install.sh [--version VERSION] [--from URL|FOLDER] [--to FOLDER]

  --version  A release's version (default: the latest)
  --from     Where the archives and SHA256SUMS are (or set AWAY_TEAM_FROM)
  --to       Where the executable goes (default: ~/.local/bin)
EOF
}

fail() {
  printf 'error: %s\n' "$1" >&2
  exit "${2:-1}"
}

has() { command -v "$1" >/dev/null; }

platform() {
  case "$(uname -m)" in
    x86_64 | amd64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) fail "No release is built for $(uname -m)." ;;
  esac
  case "$(uname -s)" in
    # Under Rosetta, uname names the wrong processor.
    Darwin) if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then echo darwin-arm64; else echo "darwin-$cpu"; fi ;;
    Linux) if ldd --version 2>&1 | grep -qi musl; then echo "linux-$cpu-musl"; else echo "linux-$cpu"; fi ;;
    *) fail "No release is built for $(uname -s). On Windows, use install.ps1." ;;
  esac
}

get() {
  case "$from" in
    http://* | https://*)
      if has curl; then
        curl -fsSL "$from/$1" -o "$stage/$1"
      elif has wget; then
        wget -q "$from/$1" -O "$stage/$1"
      else
        fail "This needs curl or wget, or --from FOLDER."
      fi
      ;;
    *) cp -- "${from#file://}/$1" "$stage/$1" ;;
  esac || fail "Could not get $1. Nothing was installed."
}

checksum() {
  if has sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

clean_up() {
  rm -rf -- "$stage"
  # Only the folders that this run made, and only if they are still empty.
  while [ "$made" != "$existing" ] && rmdir -- "$made" 2>/dev/null; do made=$(dirname -- "$made"); done
}

main() {
  version='' from=${AWAY_TEAM_FROM:-} to=${HOME:+$HOME/.local/bin}
  while [ $# -gt 0 ]; do
    case "$1" in
      -h | --help) usage && exit ;;
      --version=* | --from=* | --to=*) flag=${1%%=*} value=${1#*=} ;;
      --version | --from | --to)
        [ $# -gt 1 ] || fail "$1 needs a value." 2
        flag=$1 value=$2
        shift
        ;;
      *) fail "Unknown argument $1. See --help." 2 ;;
    esac
    shift
    case "$flag" in
      --version) version=${value#v} ;;
      --from) from=$value ;;
      --to) to=$value ;;
    esac
  done
  if [ -z "$from" ]; then
    [ -n "$repository" ] || fail "This script knows no release address. Name one with --from URL or --from FOLDER."
    if [ -n "$version" ]; then from="$repository/releases/download/v$version"; else from="$repository/releases/latest/download"; fi
  fi
  [ -n "$to" ] || fail "HOME is not set. Name a folder with --to." 2
  # A shell leaves the tilde in --to=~/bin as it is.
  case "$to" in "~" | "~"/*) to=${HOME:?}${to#"~"} ;; esac
  [ "$to" = / ] || to=${to%/}
  from=${from%/}
  archive="away-team-$(platform).tar.gz"
  [ ! -d "$to/away-team" ] || fail "$to/away-team is a folder."

  made=$to existing=$to
  while [ ! -d "$existing" ]; do existing=$(dirname -- "$existing"); done
  stage="$to/.away-team-$$"
  trap clean_up EXIT
  trap 'exit 130' HUP INT TERM
  mkdir -p -- "$stage"

  get SHA256SUMS
  expected=$(tr -d '\r*' <"$stage/SHA256SUMS" | awk -v name="$archive" '$2 == name { print tolower(substr($1, length($1) - 63)); exit }')
  [ -n "$expected" ] || fail "SHA256SUMS does not list $archive. Nothing was installed."
  get "$archive"
  [ "$(checksum "$stage/$archive")" = "$expected" ] || fail "The checksum of $archive is wrong. Nothing was installed."
  (cd -- "$stage" && tar -xzf "$archive" away-team)
  found=$("$stage/away-team" --version) || fail "The executable does not start here. It needs an x64 processor with SSE4.2 or an arm64 one, and on musl libstdc++. Nothing was installed."
  [ -z "$version" ] || [ "$found" = "$version" ] || fail "That release is $found, not $version. Nothing was installed."
  mv -f -- "$stage/away-team" "$to/away-team"

  printf 'Installed away-team %s in %s\n' "$found" "$to"
  case ":$PATH:" in
    *":$to:"*) ;;
    *) echo "That folder is not on your PATH. Add it." ;;
  esac
  # An older copy may stand first on PATH, so the new one is named in full.
  if [ "$(command -v away-team)" = "$to/away-team" ]; then new=away-team; else new=$to/away-team; fi
  printf 'Next, run: %s install\n' "$new"
}

# Nothing runs unless the whole script has arrived.
{ main "$@"; }
