# Previews both stacks on each pull request, and posts a summary of each. The job can read the stacks' state, and has no cluster credentials.
name: Preview

on: pull_request

permissions:
  contents: read
  pull-requests: write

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
        id: preview
        env:
          HELMCHAIN_REPORT_DIR: report
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          STACK: ${{ matrix.stack }}
        run: |
          # A relative path would start in the program's folder, which `main` in Pulumi.yaml can move.
          HELMCHAIN_REPORT_DIR=$PWD/$HELMCHAIN_REPORT_DIR
          pulumi config set --stack "$STACK" helmchain:previewMode offline
          pulumi preview --stack "$STACK" --diff
          # Pulumi lets no preview fail for a Chart that has left the program, so a refusal to delete its data is only in the report.
          if grep -sqx '### Errors' "$HELMCHAIN_REPORT_DIR/summary.md"; then exit 1; fi

      # Each push replaces the stack's comment. A fork's pull request can't comment, and has the job's summary alone.
      - name: Post the summary
        if: ${{ !cancelled() && steps.preview.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          IS_FORK: ${{ github.event.pull_request.head.repo.fork }}
          NUMBER: ${{ github.event.pull_request.number }}
          OUTCOME: ${{ steps.preview.outcome }}
          STACK: ${{ matrix.stack }}
        run: |
          mark="<!-- preview of $STACK -->"
          comment=$RUNNER_TEMP/comment.md
          {
            echo "$mark"
            # The report can't know of a failure in the program, in a policy or in another provider.
            [ "$OUTCOME" = success ] || printf '**The preview of %s failed.** See the log of its job.\n\n' "$STACK"
            cat report/summary.md || echo "The preview of $STACK came to no Chart."
          } >"$comment"
          cat "$comment" >>"$GITHUB_STEP_SUMMARY"
          [ "$IS_FORK" != true ] || exit 0

          issues=repos/$GITHUB_REPOSITORY/issues
          earlier=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq ".[] | select(.user.type == \"Bot\" and (.body | startswith(\"$mark\"))) | .id" | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$comment"
          else
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$comment"
          fi
