# A tag such as v0.1.0 makes a draft release, for a person to publish. A run by hand only builds and tests.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo test --locked --no-fail-fast
      - run: python packaging/build.py
      - run: python tests/install/check.py target/packages
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/packages/pressmark-*
          if-no-files-found: error

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: docker build --file packaging/Dockerfile --tag pressmark .
      - name: Serve the sample
        run: |
          docker run --detach --name pressmark --publish 127.0.0.1:8080:8080 --volume "$PWD/corpus:/docs:ro" pressmark
          curl --fail --retry 10 --retry-all-errors http://127.0.0.1:8080/readyz
          docker exec pressmark pressmark search /docs "I was charged twice" --user omar | grep "cite: policy://"

  draft:
    if: github.event_name == 'push'
    needs: [packages, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: packages
          merge-multiple: true
      - name: Write server.json for all the bundles
        run: python3 packaging/build.py --only-server-json --out packages --repository "$GITHUB_REPOSITORY"
      - name: Check it against the tag and its schema
        working-directory: packages
        run: |
          if [ "v$(jq -r .version server.json)" != "$GITHUB_REF_NAME" ]; then
            echo "The tag is not v followed by the version in Cargo.toml." >&2
            exit 1
          fi
          pipx run check-jsonschema==0.39.0 --schemafile "$(jq -r '.["\u0024schema"]' server.json)" server.json
      - name: Make the draft
        working-directory: packages
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum pressmark-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." ./*
