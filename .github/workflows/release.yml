# Makes a GitHub release of a tag such as v1.2.3. See "Releasing" in docs/contributing.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  # This job runs the code of our dependencies, so it can't write to the repository.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          # Nothing that another run has left may get into a release.
          cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
          package-manager-cache: false
      - run: .ci/release build
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: .ci/release publish
        env:
          GH_TOKEN: ${{ github.token }}
