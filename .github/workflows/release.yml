name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
env:
  REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
jobs:
  test:
    uses: ./.github/workflows/test.yml

  # Bun compiles ahead of time only for the machine that it runs on.
  build:
    strategy:
      matrix:
        include:
          - { platform: linux-x64, os: ubuntu-latest }
          - { platform: linux-arm64, os: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, os: ubuntu-latest, image: "node:20-alpine" }
          - { platform: linux-arm64-musl, os: ubuntu-24.04-arm, image: "node:20-alpine" }
          - { platform: darwin-arm64, os: macos-latest }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: windows-x64, os: windows-latest }
          - { platform: windows-arm64, os: windows-11-arm }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      IMAGE: ${{ matrix.image }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - if: ${{ !matrix.image }}
        run: sh scripts/build-here.sh
      - if: ${{ matrix.image }}
        run: docker run --rm -e PLATFORM -e REPOSITORY -v "$PWD:/src" -w /src "$IMAGE" sh -c 'apk add -q git && sh scripts/build-here.sh'
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: dist/release/bin/${{ matrix.platform }}

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: dist/release/bin
      - run: npm run release -- --repository "$REPOSITORY" --pack-only
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/release/away-team* dist/release/install.* dist/release/SHA256SUMS
