# Previews both stacks against their clusters on each pull request, and posts a summary of each.
# The secrets PREVIEW_KUBECONFIG_DEV and PREVIEW_KUBECONFIG_PROD hold the credentials of rbac/preview.yaml, which only read.
# A branch's code runs with them and with the state, before any review. Where not everyone who can push may see the stack's
# secrets, keep them in an `environment` of the job that has required reviewers.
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
          mode: cluster
          kubeconfig: ${{ secrets[format('PREVIEW_KUBECONFIG_{0}', matrix.stack)] }}
          pulumi-access-token: ${{ secrets.PULUMI_ACCESS_TOKEN }}
