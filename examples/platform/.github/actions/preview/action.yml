# A fork's pull request gets no secrets, and so neither the state nor a cluster, and it can't comment.
# It is previewed offline as a first install, and has the job's summary alone.
# Dependabot's pull requests get only Dependabot's secrets, so store each secret there too.
name: Preview a stack
description: Previews one stack, and posts its summary on the pull request.

inputs:
  stack: {required: true, description: The stack's name.}
  mode: {required: true, description: "The previewMode, which is cluster or offline."}
  kubeconfig: {description: "The text of a kubeconfig, for an online preview."}
  pulumi-access-token: {description: A token that may read the stack's state.}
  helmchain-version: {description: The version of helmchain., default: 0.3.0}
  helmchain-url:
    description: The folder that holds that version's files. It is a mirror, or https://github.com/OWNER/REPOSITORY/releases/download/vVERSION.
    # Fill this in. A repository's variable won't do, since a fork's pull request gets none.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.13"
    # With no command, this only installs the CLI.
    - uses: pulumi/actions@v6

    - name: Install helmchain
      shell: bash
      env:
        URL: ${{ inputs.helmchain-url }}
        VERSION: ${{ inputs.helmchain-version }}
      run: |
        pulumi plugin install resource helmchain "$VERSION" --server "${URL:?fill in helmchain-url in .github/actions/preview/action.yml}"
        python -m venv .venv
        .venv/bin/pip install "$URL/pulumi_helmchain-$VERSION-py3-none-any.whl"

    - name: Preview
      id: preview
      shell: bash
      env:
        HELMCHAIN_REPORT_DIR: report
        IS_FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
        KUBECONFIG_TEXT: ${{ inputs.kubeconfig }}
        MODE: ${{ inputs.mode }}
        PULUMI_ACCESS_TOKEN: ${{ inputs.pulumi-access-token }}
        STACK: ${{ inputs.stack }}
      run: |
        if [ "$IS_FORK" = true ]; then
          MODE=offline
          export PULUMI_BACKEND_URL=file://$RUNNER_TEMP PULUMI_CONFIG_PASSPHRASE=
          # Nothing here can decrypt the stack's secrets, so a stand-in takes the place of each.
          config=Pulumi.$STACK.yaml
          mv "$config" "$RUNNER_TEMP/config.yaml"
          pulumi stack init "$STACK"
          pulumi config set --stack "$STACK" --secret any stand-in
          salt=$(grep '^encryptionsalt:' "$config")
          standIn=$(grep -o 'secure: .*' "$config")
          sed -E "/^(encryptedkey|encryptionsalt|secretsprovider):/d; s|\bsecure: .*|$standIn|" "$RUNNER_TEMP/config.yaml" >"$config"
          printf '\n%s\n' "$salt" >>"$config"
        elif [ "$MODE" = cluster ]; then
          # This is where the stack's helmchain:kubeconfig points.
          mkdir -p kubeconfigs
          echo "${KUBECONFIG_TEXT:?set the secret PREVIEW_KUBECONFIG_${STACK^^}}" >"kubeconfigs/$STACK.yaml"
        fi
        # A relative path would start in the program's folder, which `main` in Pulumi.yaml can move.
        HELMCHAIN_REPORT_DIR=$PWD/$HELMCHAIN_REPORT_DIR
        # By default, a cluster that doesn't answer would lead to an offline preview, and that may pass.
        pulumi config set --stack "$STACK" helmchain:previewMode "$MODE"
        pulumi preview --stack "$STACK" --diff
        # Pulumi lets no preview fail for a Chart that has left the program, so a refusal to delete its data is only in the report.
        if grep -sqx '### Errors' "$HELMCHAIN_REPORT_DIR/summary.md"; then exit 1; fi

    # Each push replaces the stack's comment.
    - name: Post the summary
      if: ${{ !cancelled() && steps.preview.outcome != 'skipped' }}
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        IS_FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
        MODE: ${{ inputs.mode }}
        NUMBER: ${{ github.event.pull_request.number }}
        OUTCOME: ${{ steps.preview.outcome }}
        STACK: ${{ inputs.stack }}
      run: |
        mark="<!-- $MODE preview of $STACK -->"
        comment=$RUNNER_TEMP/comment.md
        {
          echo "$mark"
          # The report can't know of a failure in the program, in a policy or in another provider.
          [ "$OUTCOME" = success ] || printf '**The preview of %s failed.** See the log of its job.\n\n' "$STACK"
          [ "$IS_FORK" != true ] || printf '**A fork is previewed as a first install, with no state and no cluster.** %s\n\n' \
            "To see what it does to $STACK, push it to a branch of this repository."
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
