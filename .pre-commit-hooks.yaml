- id: council-check
  name: council check
  description: Names the decisions that the staged change touches, and fails if it trips a tripwire.
  entry: council check --staged --gate
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"  # the first to know this name for the stage
