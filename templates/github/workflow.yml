name: council

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions:
  contents: read
  pull-requests: write # the comment
  actions: read # the previous push's record

# Runs take turns, so a reply that has been paid for is never cancelled.
concurrency: council-${{ github.event.pull_request.number }}

jobs:
  council:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: COUNCIL_ACTION
        env: # one key is enough; each further one adds a vendor to the panel
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
