"""Ranks the files that bear on a change or a question, from history and from their words."""
