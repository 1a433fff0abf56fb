"""One module for each coding agent. docs/providers.md says how each was verified."""
