name: council

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, closed]
  issue_comment:
    types: [created]
  schedule:
    - cron: "17 6 * * 1"

permissions:
  contents: write # the record, after a merge
  pull-requests: write
  issues: write
  actions: read

jobs:
  council:
    if: github.event_name != 'issue_comment' || startsWith(github.event.comment.body, '/council')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    concurrency: council-${{ github.event.pull_request.number || github.event.issue.number }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      # The Action as it is on the default branch, so that no pull request reviews itself.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: .council-action
          persist-credentials: false
      - uses: ./.council-action
        with:
          record: merge
          inline: true
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
