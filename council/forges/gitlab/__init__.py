"""The GitLab CI job: turns a pipeline into a request, and the result into a note."""
