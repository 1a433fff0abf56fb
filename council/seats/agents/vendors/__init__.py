"""One module for each coding agent. docs/cli-seats.md says how each was verified."""
