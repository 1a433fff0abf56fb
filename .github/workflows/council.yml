name: council

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited, closed]
  merge_group:
  # Only people who may write can give commands, and no pull request's code is run.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
  schedule:
    - cron: "17 6 * * 1"

permissions: {}

jobs:
  council:
    if: github.event_name != 'issue_comment' || startsWith(github.event.comment.body, '/council')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write # the record, after a merge
      pull-requests: write
      issues: write
      actions: read
    concurrency:
      group: council-${{ github.event.pull_request.number || github.event.issue.number || github.ref }}
      queue: max
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      # The Action as it is on the default branch, so that no pull request reviews itself.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: .council-action
          persist-credentials: false
      - uses: ./.council-action # zizmor: ignore[self-repository]
        with:
          record: merge
          inline: true
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
