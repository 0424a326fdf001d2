# Posts the output of review.yml. GitHub runs this file from the default branch, with a token that can write even when
# the pull request comes from a fork. So it checks nothing out, and treats the output as a stranger's text.
name: Comment

on:
  workflow_run:
    workflows: [Review]
    types: [completed]

permissions: {}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: read
      pull-requests: write
    steps:
      - name: Post the comparison, or update it
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          RUN: ${{ github.event.workflow_run.id }}
          RUN_URL: ${{ github.event.workflow_run.html_url }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
          HEAD_LABEL: ${{ github.event.workflow_run.head_repository.owner.login }}:${{ github.event.workflow_run.head_branch }}
        run: |
          mkdir download
          gh run download "$RUN" --name review --dir download || true
          {
            echo "### \`qhealth review\` of $HEAD_SHA"
            echo '```diff'
            if [ -s download/review.txt ] && [ ! -L download/review.txt ]; then
              # Without a backtick, the text cannot close its block. A comment holds 65,536 characters.
              head --bytes=60000 download/review.txt | tr '`' "'"
            else
              echo 'The run ended before it could compare anything.'
            fi
            printf '\n%s\n' '```'
            echo "[The whole output, and the tests]($RUN_URL)"
          } > comment.md

          # The event names no pull request for a fork, and a number in the artifact could name someone else's.
          gh api --method GET "repos/$GH_REPO/pulls" --raw-field "head=$HEAD_LABEL" \
            --jq '.[] | select(.head.sha == env.HEAD_SHA) | .number' > numbers
          xargs -I NUMBER gh pr comment NUMBER --body-file comment.md --edit-last --create-if-none < numbers
