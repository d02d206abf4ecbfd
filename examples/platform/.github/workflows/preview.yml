# Previews both stacks on each pull request. The job can read the stacks' state, and has no cluster credentials.
name: Preview

on: pull_request

permissions:
  contents: read

jobs:
  preview:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        stack: [dev, prod]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # With no command, this only installs the CLI.
      - uses: pulumi/actions@v6

      - name: Install helmchain
        env:
          HELMCHAIN_GIT_URL: ${{ vars.HELMCHAIN_GIT_URL }}
        run: |
          git clone --depth 1 "$HELMCHAIN_GIT_URL" "$RUNNER_TEMP/helmchain"
          make -C "$RUNNER_TEMP/helmchain" install
          python -m venv .venv
          .venv/bin/pip install "$RUNNER_TEMP/helmchain/sdk/python"

      - name: Preview
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          STACK: ${{ matrix.stack }}
        run: |
          pulumi config set --stack "$STACK" helmchain:previewMode offline
          pulumi preview --stack "$STACK" --diff
