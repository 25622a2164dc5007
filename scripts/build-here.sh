#!/bin/sh
# One job of the release workflow: builds PLATFORM, which is this machine's, and tries its hooks in a scratch home.
set -eu
npm run release -- --repository "$REPOSITORY" --platform "$PLATFORM"
executable="$PWD/dist/release/bin/$PLATFORM/away-team"
case "$PLATFORM" in
  darwin-*)
    codesign --force --sign - "$executable"
    codesign --verify --strict "$executable"
    ;;
esac
HOME=$(mktemp -d)
cd "$HOME"
"$executable" install --target claude --yes
"$executable" doctor
