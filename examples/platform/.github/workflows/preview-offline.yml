# Use this in place of preview.yml where CI can't reach the clusters. It reads the stacks' state alone, and so checks less.
name: Preview offline

on: pull_request

permissions:
  contents: read
  pull-requests: write

# A push cancels the run before it, whose summary could otherwise replace the newer one.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  preview:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        stack: [dev, prod]
    steps:
      - uses: actions/checkout@v5
        with:
          # The program and its packages have no use for a token that can comment.
          persist-credentials: false
      - uses: ./.github/actions/preview
        with:
          stack: ${{ matrix.stack }}
          mode: offline
          pulumi-access-token: ${{ secrets.PULUMI_ACCESS_TOKEN }}
