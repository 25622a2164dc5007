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

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm run release -- --repository "$REPOSITORY"
      - uses: actions/upload-artifact@v4
        with:
          name: executables
          path: dist/release/bin

  launch:
    needs: build
    strategy:
      matrix:
        include:
          - { platform: darwin-arm64, os: macos-latest }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: windows-x64, os: windows-latest }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
        working-directory: ${{ matrix.platform }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: executables
      - if: runner.os == 'macOS'
        name: Sign, with no identity
        run: chmod +x away-team && codesign --force --sign - away-team && codesign --verify --strict away-team
      - name: Install a crew, and try its hooks
        run: ./away-team install --target claude --yes && ./away-team doctor
      - uses: actions/upload-artifact@v4
        with:
          name: launched-${{ matrix.platform }}
          path: ${{ matrix.platform }}

  publish:
    needs: [test, launch]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: artifacts
      - name: Pack, with the signed builds
        run: |
          mkdir -p dist/release
          mv artifacts/executables dist/release/bin
          for platform in darwin-arm64 darwin-x64; do cp "artifacts/launched-$platform/away-team" "dist/release/bin/$platform/"; done
          npm run release -- --repository "$REPOSITORY" --pack-only
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/release/away-team* dist/release/install.* dist/release/SHA256SUMS
