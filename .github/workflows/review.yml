# Runs a pull request's code, so it gets a read-only token and no secret. comment.yml posts what it leaves.
name: Review

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: review-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  review:
    runs-on: ubuntu-latest
    # Debian, as .ci/run expects: Ubuntu has Chromium only as a snap.
    container: python:3.14-trixie
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          # For a pull request, HEAD is its merge into the base branch, and the first parent is that branch's tip.
          fetch-depth: 2
          persist-credentials: false

      - name: Install
        id: install
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          make install

      - name: Check dvc.lock, and compare params and metrics
        run: .venv/bin/qhealth review HEAD^ 2>&1 | tee "$RUNNER_TEMP/review.txt"

      - name: Keep the comparison for the comment
        if: ${{ !cancelled() && steps.install.outcome == 'success' && github.event_name == 'pull_request' }}
        uses: actions/upload-artifact@v4
        with:
          name: review
          path: ${{ runner.temp }}/review.txt
          overwrite: true
          retention-days: 7

      - name: Lint and test
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: .ci/run
