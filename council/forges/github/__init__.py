"""The GitHub Action: turns a workflow event into a request, and the result into a comment."""
