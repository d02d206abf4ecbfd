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
    strategy:
      fail-fast: false
      matrix:
        stack: [dev, prod]
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/preview
        with:
          stack: ${{ matrix.stack }}
          mode: offline
          pulumi-access-token: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          helmchain-git-url: ${{ vars.HELMCHAIN_GIT_URL }}
