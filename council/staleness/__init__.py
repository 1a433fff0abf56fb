"""Checks decisions against the code and its history, with no model. See `rules` for the reasons."""
