# Previews both stacks against their clusters on each pull request, and posts a summary of each.
# The secrets PREVIEW_KUBECONFIG_DEV and PREVIEW_KUBECONFIG_PROD hold the credentials of rbac/preview.yaml, which only read.
name: Preview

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
          mode: cluster
          kubeconfig: ${{ secrets[format('PREVIEW_KUBECONFIG_{0}', matrix.stack)] }}
          pulumi-access-token: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          helmchain-git-url: ${{ vars.HELMCHAIN_GIT_URL }}
